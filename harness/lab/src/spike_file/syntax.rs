//! Splitting a file into its header, its lines and its sections.

/// One step, as it was written.
#[derive(Debug, Clone)]
pub struct Line {
    pub number: usize,
    pub verb: String,
    pub rest: String,
}

/// A file within the file.
#[derive(Debug, Clone)]
pub struct Section {
    /// The line that names it.
    pub number: usize,
    pub name: String,
    pub content: String,
}

#[derive(Debug, Clone, Default)]
pub struct Syntax {
    /// The first run of comment lines, without their `#`.
    pub header: Vec<String>,
    pub lines: Vec<Line>,
    pub sections: Vec<Section>,
}

impl std::fmt::Display for Line {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.write_str(format!("{} {}", self.verb, self.rest).trim_end())
    }
}

/// The first word of `text`, and what follows it.
pub fn first_word(text: &str) -> (&str, &str) {
    text.split_once([' ', '\t']).map_or((text, ""), |(word, rest)| (word, rest.trim_start()))
}

pub fn split(text: &str) -> Syntax {
    let mut syntax = Syntax::default();
    let mut in_header = true;
    for (line, number) in text.trim_start_matches('\u{feff}').lines().zip(1..) {
        let trimmed = line.trim();
        in_header &= trimmed.starts_with('#') || (trimmed.is_empty() && syntax.header.is_empty());
        if let Some(name) = line.trim_end().strip_prefix("-- ").and_then(|rest| rest.strip_suffix(" --")) {
            syntax.sections.push(Section { number, name: name.trim().to_owned(), content: String::new() });
        } else if let Some(section) = syntax.sections.last_mut() {
            section.content.extend([line, "\n"]);
        } else if let Some(comment) = trimmed.strip_prefix('#') {
            syntax
                .header
                .extend(Some(comment.trim().to_owned()).filter(|text| in_header && !text.is_empty()));
        } else if !trimmed.is_empty() {
            let (verb, rest) = first_word(trimmed);
            syntax.lines.push(Line { number, verb: verb.to_owned(), rest: rest.to_owned() });
        }
    }
    // Blank lines before the next section are layout.
    for Section { content, .. } in &mut syntax.sections {
        let end = content.trim_end_matches('\n').len();
        content.truncate(if end == 0 { 0 } else { end + 1 });
    }
    syntax
}
