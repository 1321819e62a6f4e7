//! Results as Markdown, and the escaping that keeps measured text from becoming markup.

use std::fmt::Write;

use pinspike_kit::text::visible;

use super::{brief, change, isolation, tally};
use crate::{Run, Status};

/// `text` as a code span, in which nothing is markup.
pub(super) fn code(text: &str) -> String {
    let text: String = text.chars().map(visible).collect();
    let longest_run = text.split(|character| character != '`').map(str::len).max().unwrap_or(0);
    let fence = "`".repeat(longest_run + 1);
    let padding = if longest_run > 0 || text.is_empty() { " " } else { "" };
    format!("{fence}{padding}{text}{padding}{fence}")
}

/// One row of a table, whose cells are already Markdown.
pub(super) fn row(cells: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    let cells: Vec<_> = cells.into_iter().map(|cell| cell.as_ref().replace('|', "\\|")).collect();
    format!("| {} |\n", cells.join(" | "))
}

/// The head of a table.
pub(super) fn head(titles: &[impl AsRef<str>]) -> String {
    row(titles) + &format!("|{}\n", "---|".repeat(titles.len()))
}

/// A line of an excerpt, `label: text`, with the text as code.
pub(super) fn excerpt_line(line: &str) -> String {
    match line
        .split_once(": ")
        .filter(|(label, _)| label.chars().all(|letter| letter.is_alphanumeric() || " .-".contains(letter)))
    {
        Some((label, text)) => format!("{label}: {}", code(text)),
        None => code(line),
    }
}

/// A run's results, with what needs attention first and the rest folded away.
pub fn markdown(run: &Run) -> String {
    let mut text = format!("## pinspike: {}{}\n\n", tally(&run.results), isolation(run));
    for path in &run.stale {
        let _ = writeln!(
            text,
            "{} is stale; `pinspike record` writes it again.\n",
            code(&path.display().to_string())
        );
    }
    let (troubled, fine): (Vec<_>, Vec<_>) =
        run.results.iter().partition(|verdict| verdict.status > Status::Ok);
    for (verdicts, folded) in
        [(troubled, false), (fine, true)].into_iter().filter(|(verdicts, _)| !verdicts.is_empty())
    {
        if folded {
            let _ = writeln!(text, "<details><summary>{} as on record</summary>\n", verdicts.len());
        }
        text += &head(&["status", "check", "release", "value", "evidence"]);
        for verdict in verdicts {
            let value = match (&verdict.recorded, &verdict.value) {
                (Some(from), Some(to)) if from != to => code(&change(from, to, verdict.inventory)),
                (_, Some(value)) => code(&brief(value, verdict.inventory)),
                (_, None) => String::new(),
            };
            let notes = verdict
                .notes
                .iter()
                .filter(|_| !folded)
                .map(|note| excerpt_line(&format!("{}: {}", note.label, note.text)));
            let release = format!("{} {}", verdict.provider, verdict.release);
            text += &row([
                verdict.status.to_string(),
                code(&verdict.check),
                release,
                value,
                Vec::from_iter(notes).join("<br>"),
            ]);
        }
        text += if folded { "\n</details>\n" } else { "\n" };
    }
    text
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
    }
}
