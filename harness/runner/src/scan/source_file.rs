//! A file of the user's source, read as plain text so that any language will do.

use std::fs;
use std::ops::Range;
use std::path::Path;

use pinspike_contract::Error;

/// A larger file, or a longer line, is data or a bundle.
const MAX_BYTES: u64 = 1 << 20;
const MAX_LINE: usize = 1000;

const NOT_SOURCE: [&str; 14] = [
    "md", "mdx", "rst", "txt", "adoc", "jsonl", "ndjson", "log", "snap", "lock", "svg", "csv", "map", "patch",
];
const TEST_WORDS: [&str; 7] = ["test", "tests", "testdata", "spec", "fixtures", "mock", "mocks"];
const COMMENT_STARTS: [&str; 7] = ["//", "/*", "* ", "# ", "-- ", "<!--", ";;"];
const QUOTES: [char; 3] = ['"', '\'', '`'];

pub(super) struct SourceFile<'a> {
    pub text: String,
    /// Its path below the scanned folder, in lowercase.
    path: String,
    command: &'a str,
}

/// Where a term was found.
pub(super) struct Place<'a> {
    file: &'a SourceFile<'a>,
    term: Range<usize>,
    line: Range<usize>,
}

impl<'a> SourceFile<'a> {
    /// `None` for prose, data, binaries, tests and generated code, none of which is a use.
    pub fn read(path: &Path, folder: &Path, command: &'a str) -> Result<Option<Self>, Error> {
        let is_source =
            path.extension().is_none_or(|ending| !NOT_SOURCE.iter().any(|other| ending == *other));
        if !is_source || path.metadata().map_err(Error::io("read", path))?.len() > MAX_BYTES {
            return Ok(None);
        }
        let text = String::from_utf8_lossy(&fs::read(path).map_err(Error::io("read", path))?).into_owned();
        let head = text[..text.floor_char_boundary(600)].to_lowercase();
        let is_generated = head.contains("@generated")
            || head.contains("json-schema.org/")
            || (head.contains("generated") && head.contains("do not "));
        let below = path.strip_prefix(folder).ok().filter(|below| *below != Path::new(""));
        let path = below.unwrap_or(path).to_string_lossy().to_lowercase();
        // Tests mostly play the CLI's part themselves, so no release can break them.
        let is_test =
            path.split(|letter: char| !letter.is_alphanumeric()).any(|word| TEST_WORDS.contains(&word));
        Ok((!is_generated && !is_test && !text.contains('\0')).then_some(Self { text, path, command }))
    }

    /// `None` within a longer name or a comment.
    pub fn place(&self, term: Range<usize>) -> Option<Place<'_>> {
        let bytes = self.text.as_bytes();
        let start = bytes[..term.start].iter().rev().take(MAX_LINE).position(|byte| *byte == b'\n');
        let end = bytes[term.end..].iter().take(MAX_LINE).position(|byte| *byte == b'\n');
        let start = start.map(|back| term.start - back).or((term.start < MAX_LINE).then_some(0))?;
        let end = end
            .map(|ahead| term.end + ahead)
            .or((bytes.len() - term.end < MAX_LINE).then_some(bytes.len()))?;
        let place = Place { file: self, term, line: start..end };
        let joins = |letter: char| letter.is_alphanumeric() || "_-".contains(letter);
        let is_part = place.before().ends_with(joins) || place.after().starts_with(joins);
        let is_remark =
            is_comment(place.line()) || [" // ", " # "].iter().any(|mark| place.before().contains(mark));
        (!is_part && !is_remark).then_some(place)
    }
}

fn is_comment(line: &str) -> bool {
    COMMENT_STARTS.iter().any(|start| line.trim_start_matches(['\u{feff}', ' ', '\t']).starts_with(start))
}

impl Place<'_> {
    pub fn line(&self) -> &str {
        self.file.text[self.line.clone()].trim_start_matches('\u{feff}')
    }

    pub fn line_number(&self) -> usize {
        self.file.text[..self.line.start].matches('\n').count() + 1
    }

    pub fn before(&self) -> &str {
        &self.file.text[self.line.start..self.term.start]
    }

    pub fn after(&self) -> &str {
        &self.file.text[self.term.end..self.line.end]
    }

    /// Whether the term is a whole string.
    pub fn is_quoted(&self) -> bool {
        QUOTES.iter().any(|&quote| {
            self.before().ends_with(quote) && self.after().trim_start_matches('\\').starts_with(quote)
        })
    }

    /// The code within `lines` of here, in lowercase.
    fn near(&self, lines: usize) -> impl Iterator<Item = String> {
        let (above, below) = self.file.text.split_at(self.line.start);
        let near = above.lines().rev().take(lines).chain(below.lines().take(lines + 1));
        near.filter(|line| !is_comment(line)).map(str::to_lowercase)
    }

    /// Whether that code has the name, in any case and with any separators.
    pub fn is_near(&self, name: &str, lines: usize) -> bool {
        let name = name.to_lowercase().replace(['_', '-'], "");
        self.near(lines).any(|line| line.replace(['_', '-'], "").contains(&name))
    }

    /// Whether the file's path names the CLI, or that code does, other than after a model's number.
    pub fn is_about_the_cli(&self, lines: usize) -> bool {
        let command = self.file.command;
        let names_it = |line: String| {
            line.match_indices(command)
                .any(|(at, _)| !line[..at].trim_end_matches([' ', '-']).ends_with(char::is_numeric))
        };
        self.file.path.contains(command) || self.near(lines).any(names_it)
    }

    /// Whether the line only brings the name into scope.
    pub fn is_import(&self) -> bool {
        let is_alone = self.before().trim().is_empty()
            && self.after().starts_with([',', ' '])
            && self.after().trim_end().ends_with(',');
        is_alone
            || ["import ", "use ", "from "].iter().any(|start| self.line().trim_start().starts_with(start))
    }

    /// Whether this line runs the CLI, as a shell would write it.
    pub fn is_on_the_command_line(&self) -> bool {
        self.before().contains(&format!("{} ", self.file.command))
    }

    /// Whether the term is the first argument that the CLI is given here.
    pub fn follows_the_command(&self) -> bool {
        let above = &self.file.text[..self.term.start];
        above
            .trim_end_matches(|letter: char| !letter.is_alphanumeric() && !"/.:_-".contains(letter))
            .ends_with(self.file.command)
    }
}
