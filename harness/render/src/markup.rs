//! Writing Markdown, so that text from a CLI or from a user's file stays text.

use pinspike_kit::text::{printable, visible};

/// `text` as a code span, in which nothing is markup.
pub fn code(text: &str) -> String {
    let text: String = text.chars().map(visible).collect();
    let longest_run = longest_run(&text);
    let fence = "`".repeat(longest_run + 1);
    let padding = if longest_run > 0 || text.is_empty() { " " } else { "" };
    format!("{fence}{padding}{text}{padding}{fence}")
}

/// One row of a table, whose cells are already Markdown.
pub fn row(cells: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    let cells: Vec<_> = cells.into_iter().map(|cell| cell.as_ref().replace('|', "\\|")).collect();
    format!("| {} |\n", cells.join(" | "))
}

/// The head of a table.
pub fn head(titles: &[impl AsRef<str>]) -> String {
    row(titles) + &format!("|{}\n", "---|".repeat(titles.len()))
}

/// A line of an excerpt, `label: text`, with the text as code.
pub fn excerpt_line(line: &str) -> String {
    match line
        .split_once(": ")
        .filter(|(label, _)| label.chars().all(|letter| letter.is_alphanumeric() || " .-".contains(letter)))
    {
        Some((label, text)) => format!("{label}: {}", code(text)),
        None => code(line),
    }
}

/// A sentence in which only `code spans` are markup.
pub fn prose(text: &str) -> String {
    let parts = Vec::from_iter(text.split('`'));
    let written = |(index, part): (usize, &&str)| {
        let escape = |letter| {
            format!("{}{}", if "\\<>[]*_~&#$!".contains(letter) { "\\" } else { "" }, visible(letter))
        };
        match (index % 2 == 1, index + 1 < parts.len() && !part.is_empty()) {
            (true, true) => code(part),
            (is_opened, _) => {
                if is_opened { "\\`" } else { "" }.to_owned() + &String::from_iter(part.chars().map(escape))
            }
        }
    };
    parts.iter().enumerate().map(written).collect()
}

/// `text` as a block of code, whatever fences it holds.
pub fn code_block(text: &str) -> String {
    let fence = "`".repeat(longest_run(text).max(2) + 1);
    let lines = Vec::from_iter(text.trim_start_matches('\u{feff}').trim_end().lines());
    format!("{fence}\n{}\n{fence}\n", printable(&lines.join("\n")))
}

fn longest_run(text: &str) -> usize {
    text.split(|character| character != '`').map(str::len).max().unwrap_or(0)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn measured_text_stays_text() {
        assert_eq!(code("<b>*x*</b>"), "`<b>*x*</b>`");
        assert_eq!(code("a ``b`` c\n# d\x1b"), "``` a ``b`` c␊# d␛ ```");
        assert_eq!(row([code("a|b")]), "| `a\\|b` |\n");
        assert_eq!(excerpt_line("screen: <i>"), "screen: `<i>`");
        assert_eq!(excerpt_line("<i>: x"), "`<i>: x`");
        assert_eq!(prose("Is `<a>` *not* <b>, or `c?"), "Is `<a>` \\*not\\* \\<b\\>, or \\`c?");
        assert_eq!(code_block("a\r\n```\r\n"), "````\na\n```\n````\n");
    }
}
