//! A block of our lines, between two marker lines, in a text file that belongs to the user.

use std::ops::Range;
use std::path::Path;

use crate::text::line_at;
use pinspike_contract::{Error, Refusal, Result};

/// The byte order mark with which some editors start a file.
pub const BOM: &str = "\u{feff}";

/// The line end to use in `text`: that of its first line.
pub fn line_end(text: &str) -> &'static str {
    if text.split_once('\n').is_some_and(|(first, _)| first.ends_with('\r')) { "\r\n" } else { "\n" }
}

/// The two lines that guard a block.
#[derive(Debug, Clone, Copy)]
pub struct Block {
    /// The line that opens it.
    pub begin: &'static str,
    /// The line that closes it.
    pub end: &'static str,
}

impl Block {
    /// Where the block is in `text`, with its markers and its last line end. Markers that do not
    /// make one pair are an error naming `path`, since what is ours can no longer be told.
    pub fn find(&self, path: &Path, text: &str) -> Result<Option<Range<usize>>> {
        let unpaired = |offset| {
            let cause = format!("`{}` and `{}` must appear once each, in that order", self.begin, self.end);
            Error::invalid(path, Some(line_at(text, offset)), cause)
        };
        let body = text.strip_prefix(BOM).unwrap_or(text);
        let mut offset = text.len() - body.len();
        let (mut start, mut end) = (None, None);
        for line in body.split_inclusive('\n') {
            match (line.trim(), start, end) {
                (marker, None, _) if marker == self.begin => start = Some(offset),
                (marker, Some(_), None) if marker == self.end => end = Some(offset + line.len()),
                (marker, ..) if marker == self.begin || marker == self.end => return Err(unpaired(offset)),
                _ => {}
            }
            offset += line.len();
        }
        start.map(|start| Ok(start..end.ok_or_else(|| unpaired(start))?)).transpose()
    }

    /// `text` with `body` as the block: in its place if there is one, or else at the end.
    pub fn put(&self, path: &Path, text: &str, body: &str) -> Result<String> {
        if body.lines().any(|line| [self.begin, self.end].contains(&line.trim())) {
            let message =
                format!("the text for {} holds a marker line like `{}`; remove it", path.display(), self.end);
            return Err(Error::refused(Refusal::UnsafeText, message));
        }
        let end = line_end(text);
        let lines = || [self.begin].into_iter().chain(body.lines()).chain([self.end]);
        let block: String = lines().flat_map(|line| [line, end]).collect();
        Ok(match self.find(path, text)? {
            Some(span) if text[span.clone()].lines().eq(lines()) => text.to_owned(),
            Some(span) => [&text[..span.start], &block, &text[span.end..]].concat(),
            None => append(text, &block),
        })
    }
}

/// `text`, a blank line unless it is empty, then `paragraph`.
pub fn append(text: &str, paragraph: &str) -> String {
    let gap = match text.trim_start_matches(BOM) {
        "" => 0,
        lines if lines.ends_with('\n') => 1,
        _ => 2,
    };
    [text, &line_end(text).repeat(gap), paragraph].concat()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn put(text: &str) -> Result<String> {
        Block { begin: "<a>", end: "</a>" }.put(Path::new("notes"), text, "new")
    }

    #[test]
    fn appends_or_replaces_and_then_changes_nothing() {
        for (before, after) in [
            ("", "<a>\nnew\n</a>\n"),
            ("mine <a>", "mine <a>\n\n<a>\nnew\n</a>\n"),
            ("mine\r\n", "mine\r\n\r\n<a>\r\nnew\r\n</a>\r\n"),
            ("\u{feff}<a>\nold\n</a>\nmine", "\u{feff}<a>\nnew\n</a>\nmine"),
            ("mine\n<a>\r\nnew\r\n</a>", "mine\n<a>\r\nnew\r\n</a>"),
        ] {
            assert_eq!(put(before).unwrap(), after);
            assert_eq!(put(after).unwrap(), after);
        }
    }

    #[test]
    fn unpaired_markers_are_named_by_line() {
        for (text, line) in [("x\n<a>\nmine\n", 2), ("</a>\n", 1), ("<a>\n</a>\n<a>\n</a>\n", 3)] {
            assert!(put(text).unwrap_err().to_string().starts_with(&format!("notes:{line}: ")));
        }
    }
}
