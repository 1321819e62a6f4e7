//! Where each header and pair stands in a TOML text, and the splices that add or remove one.

use std::ops::Range;

use serde_json::Value;
use toml_edit::{Document, Item, Table, TableLike};

use super::render;
use crate::edit::block::{BOM, append, line_end};

/// A `[header]` or a `key = value` pair.
struct Statement<'a> {
    /// Its keys, from the top of the file.
    keys: Vec<&'a str>,
    /// Where its last key starts.
    name: usize,
    /// The header, or the pair's value.
    span: Range<usize>,
    /// What holds the pair; `None` for a header.
    holder: Option<Holder>,
}

/// The section or inline table in which a pair is written.
#[derive(Clone, Copy, PartialEq)]
struct Holder {
    /// How many of the pair's keys it supplies.
    depth: usize,
    /// Where its `{` is, if it is inline.
    brace: Option<usize>,
}

pub(super) enum Edit {
    Splice(Range<usize>, String),
    /// A section for the end of the file.
    Section(String),
}

pub(super) struct Layout<'a> {
    text: &'a str,
    root: &'a Item,
    /// In the order of their keys.
    statements: Vec<Statement<'a>>,
}

impl<'a> Layout<'a> {
    pub(super) fn new(document: &'a Document<String>) -> Self {
        let mut layout = Self { text: document.raw(), root: document.as_item(), statements: Vec::new() };
        layout.add_entries(document.as_table(), &[], Holder { depth: 0, brace: None });
        layout.statements.sort_by(|one, other| one.keys.cmp(&other.keys));
        layout
    }

    fn add_entries(&mut self, table: &'a dyn TableLike, outer: &[&'a str], holder: Holder) {
        for (key, item) in table.iter() {
            let keys = [outer, &[key]].concat();
            match item {
                _ if item.as_table_like().is_some_and(TableLike::is_dotted) => {
                    self.add_entries(item.as_table_like().expect("just seen"), &keys, holder);
                }
                Item::Table(table) => self.add_section(table, &keys),
                Item::ArrayOfTables(tables) => tables.iter().for_each(|table| self.add_section(table, &keys)),
                _ => {
                    let span = item.span().expect("a parsed value has a span");
                    if let Some(inner) = item.as_inline_table() {
                        self.add_entries(inner, &keys, Holder { depth: keys.len(), brace: Some(span.start) });
                    }
                    let name =
                        table.key(key).and_then(|key| key.span()).map_or(span.start, |name| name.start);
                    self.statements.push(Statement { keys, name, span, holder: Some(holder) });
                }
            }
        }
    }

    fn add_section(&mut self, table: &'a Table, keys: &[&'a str]) {
        if let Some(span) = table.span().filter(|_| !table.is_implicit()) {
            self.statements.push(Statement { keys: keys.to_vec(), name: span.start, span, holder: None });
        }
        self.add_entries(table, keys, Holder { depth: keys.len(), brace: None });
    }

    /// In the order of the text.
    fn under(&self, keys: &[&str]) -> impl DoubleEndedIterator<Item = &Statement<'a>> {
        let from =
            &self.statements[self.statements.partition_point(|statement| statement.keys[..] < *keys)..];
        let mut found = Vec::from_iter(from.iter().take_while(|statement| statement.keys.starts_with(keys)));
        found.sort_by_key(|statement| statement.span.start);
        found.into_iter()
    }

    pub(super) fn first_mention(&self, keys: &[&str]) -> Option<usize> {
        self.under(keys).next().map(|statement| statement.name)
    }

    /// The text after `edits`, unless two of them overlap.
    pub(super) fn edited(&self, mut edits: Vec<Edit>) -> Option<String> {
        edits.sort_by_key(
            |edit| if let Edit::Splice(span, _) = edit { (span.start, span.end) } else { (0, 0) },
        );
        let (mut text, mut copied, mut sections) = (String::new(), 0, Vec::new());
        for edit in edits {
            match edit {
                Edit::Section(section) => sections.push(section),
                Edit::Splice(span, new) => {
                    text.extend([self.text.get(copied..span.start)?, &new]);
                    copied = span.end;
                }
            }
        }
        text += &self.text[copied..];
        Some(if sections.is_empty() { text } else { append(&text, &sections.join(line_end(&text))) })
    }

    /// Gives the pair for `keys` another value, or adds one beside their nearest relatives.
    pub(super) fn put(&self, keys: &[&str], value: &Value) -> Edit {
        if let Some(pair) = self.under(keys).find(|found| found.keys == keys && found.holder.is_some()) {
            return splice(pair.span.clone(), &render::inline(value));
        }
        let ancestors = keys.iter().scan(self.root, |item, key| {
            *item = item.get(key)?;
            Some(*item)
        });
        let (depth, nearest) = (1..).zip(ancestors).last().unwrap_or((0, self.root));
        if let Item::Table(table) = nearest
            && !table.is_dotted()
            && (table.is_implicit() || keys.len() > depth + 1 || (value.is_object() && depth < 2))
        {
            return self.append_section(keys, value);
        }
        let sibling = self.under(&keys[..depth]).rev().find_map(|found| {
            found.holder.filter(|holder| holder.depth <= depth && found.keys.len() > depth).zip(Some(found))
        });
        let pair = |depth: usize| render::pair(&keys[depth..], value);
        match (sibling, nearest.span()) {
            (Some((Holder { depth, brace: Some(_) }, last)), _) => {
                splice(last.span.end..last.span.end, &format!(", {}", pair(depth)))
            }
            (Some((holder, last)), _) => self.add_line_after(last.span.end, &pair(holder.depth)),
            (None, Some(braces)) if nearest.is_inline_table() => {
                splice(braces.start + 1..braces.start + 1, &format!(" {} ", pair(depth)))
            }
            (None, Some(header)) if depth > 0 => self.add_line_after(header.end, &pair(depth)),
            (None, _) => {
                let top = self.line_start(0);
                splice(top..top, &(pair(0) + line_end(self.text)))
            }
        }
    }

    fn append_section(&self, keys: &[&str], value: &Value) -> Edit {
        let (header, pairs) = match (value, keys) {
            (Value::Object(table), _) => {
                (keys, table.iter().map(|(key, value)| render::pair(&[key], value)).collect())
            }
            (_, [outer @ .., key]) => (outer, vec![render::pair(&[key], value)]),
            (_, []) => (keys, Vec::new()),
        };
        let end = line_end(self.text);
        let lines: String = pairs.iter().flat_map(|pair| [pair, end]).collect();
        Edit::Section(format!("[{}]{end}{lines}", render::keys(header)))
    }

    fn add_line_after(&self, offset: usize, line: &str) -> Edit {
        let end = line_end(self.text);
        match self.text[offset..].find('\n').map(|found| offset + found + 1) {
            Some(next) => splice(next..next, &format!("{line}{end}")),
            None => splice(self.text.len()..self.text.len(), &format!("{end}{line}")),
        }
    }

    /// Removes each statement under `keys`. Taken from the last, each edit leaves a valid text: a
    /// header goes only after its pairs.
    pub(super) fn removals(&self, keys: &[&str]) -> Vec<Edit> {
        let outermost = |found: &&Statement| {
            found.holder.is_none_or(|holder| holder.brace.is_none() || holder.depth < keys.len())
        };
        let remove = |statement: &Statement| match statement.holder.and_then(|holder| holder.brace) {
            Some(brace) => self.remove_inline(statement, brace),
            None => self.remove_line(statement),
        };
        self.under(keys).filter(outermost).map(remove).collect()
    }

    fn remove_line(&self, statement: &Statement) -> Edit {
        let mut start = self.line_start(statement.name);
        let rest = self.text[statement.span.end..].trim_start_matches([' ', '\t', '\r']);
        if statement.holder.is_none() && !rest.starts_with('#') {
            // The blank line that sets a section off goes with it.
            let above = &self.text[..start];
            start -=
                ["\n\r\n", "\n\n"].iter().find(|gap| above.ends_with(*gap)).map_or(0, |gap| gap.len() - 1);
        }
        splice(start..self.text.len() - rest.strip_prefix('\n').unwrap_or(rest).len(), "")
    }

    fn remove_inline(&self, pair: &Statement, brace: usize) -> Edit {
        let before = self
            .under(&pair.keys[..pair.holder.map_or(0, |holder| holder.depth)])
            .rfind(|other| other.holder == pair.holder && other.name < pair.name);
        let comma_before = before.map(|other| self.skip_trivia(other.span.end));
        let start = self.skip_trivia(comma_before.unwrap_or(brace) + 1);
        let next = self.skip_trivia(pair.span.end);
        let text = self.text;
        match comma_before {
            _ if text[next..].starts_with(',') => {
                let end = text.len() - text[next + 1..].trim_start_matches(' ').len();
                splice(start..end, &text[pair.span.end..next])
            }
            Some(comma) => splice(comma..pair.span.end, text[comma + 1..start].trim_end_matches(' ')),
            None => splice(start..pair.span.end, ""),
        }
    }

    /// The first offset from `offset` that is neither white space nor a comment.
    fn skip_trivia(&self, offset: usize) -> usize {
        let mut rest = self.text[offset..].trim_ascii_start();
        while rest.starts_with('#') {
            rest = rest.split_once('\n').map_or("", |(_, below)| below).trim_ascii_start();
        }
        self.text.len() - rest.len()
    }

    fn line_start(&self, offset: usize) -> usize {
        let top = if self.text.starts_with(BOM) { BOM.len() } else { 0 };
        self.text[..offset].rfind('\n').map_or(top, |found| found + 1)
    }
}

fn splice(span: Range<usize>, new: &str) -> Edit {
    Edit::Splice(span, new.to_owned())
}
