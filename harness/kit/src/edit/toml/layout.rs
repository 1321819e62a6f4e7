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

pub(super) struct Layout<'a> {
    text: &'a str,
    root: &'a Item,
    /// In the order of the text.
    statements: Vec<Statement<'a>>,
}

impl<'a> Layout<'a> {
    pub(super) fn new(document: &'a Document<String>) -> Self {
        let mut layout = Self { text: document.raw(), root: document.as_item(), statements: Vec::new() };
        layout.add_entries(document.as_table(), &[], Holder { depth: 0, brace: None });
        layout.statements.sort_by_key(|statement| statement.span.start);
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

    fn under(&self, keys: &[&str]) -> impl DoubleEndedIterator<Item = &Statement<'a>> {
        self.statements.iter().filter(move |statement| statement.keys.starts_with(keys))
    }

    pub(super) fn first_mention(&self, keys: &[&str]) -> Option<usize> {
        self.under(keys).next().map(|statement| statement.name)
    }

    /// The text with another value in the pair for `keys`, if there is such a pair.
    pub(super) fn replace(&self, keys: &[&str], value: &Value) -> Option<String> {
        let pair = self.under(keys).find(|found| found.keys == keys && found.holder.is_some())?;
        Some(self.splice(pair.span.clone(), &render::inline(value)))
    }

    /// The text with `keys`, which it lacks, added beside their nearest relatives.
    pub(super) fn insert(&self, keys: &[&str], value: &Value) -> String {
        let ancestors = keys.iter().scan(self.root, |item, key| {
            *item = item.get(key)?;
            Some(*item)
        });
        let (depth, nearest) = (1..).zip(ancestors).last().unwrap_or((0, self.root));
        let sibling = self.under(&keys[..depth]).rev().find_map(|found| {
            found.holder.filter(|holder| holder.depth <= depth && found.keys.len() > depth).zip(Some(found))
        });
        if let Item::Table(table) = nearest
            && !table.is_dotted()
            && (table.is_implicit() || keys.len() > depth + 1 || (value.is_object() && depth < 2))
        {
            return self.append_section(keys, value);
        }
        let pair = |depth: usize| render::pair(&keys[depth..], value);
        match (sibling, nearest.span()) {
            (Some((Holder { depth, brace: Some(_) }, last)), _) => {
                self.splice(last.span.end..last.span.end, &format!(", {}", pair(depth)))
            }
            (Some((holder, last)), _) => self.add_line_after(last.span.end, &pair(holder.depth)),
            (None, Some(braces)) if nearest.is_inline_table() => {
                self.splice(braces.start + 1..braces.start + 1, &format!(" {} ", pair(depth)))
            }
            (None, Some(header)) if depth > 0 => self.add_line_after(header.end, &pair(depth)),
            (None, _) => {
                let top = self.line_start(0);
                self.splice(top..top, &(pair(0) + line_end(self.text)))
            }
        }
    }

    fn append_section(&self, keys: &[&str], value: &Value) -> String {
        let (header, pairs) = match (value, keys) {
            (Value::Object(table), _) => {
                (keys, table.iter().map(|(key, value)| render::pair(&[key], value)).collect())
            }
            (_, [outer @ .., key]) => (outer, vec![render::pair(&[key], value)]),
            (_, []) => (keys, Vec::new()),
        };
        let end = line_end(self.text);
        let lines: String = pairs.iter().flat_map(|pair| [pair, end]).collect();
        append(self.text, &format!("[{}]{end}{lines}", render::keys(header)))
    }

    fn add_line_after(&self, offset: usize, line: &str) -> String {
        let end = line_end(self.text);
        match self.text[offset..].find('\n').map(|found| offset + found + 1) {
            Some(next) => self.splice(next..next, &format!("{line}{end}")),
            None => format!("{}{end}{line}", self.text),
        }
    }

    /// The text less the last statement under `keys`. Going backwards keeps each step valid: a
    /// header goes only after its pairs.
    pub(super) fn remove_last(&self, keys: &[&str]) -> Option<String> {
        let outermost = |found: &&Statement| {
            found.holder.is_none_or(|holder| holder.brace.is_none() || holder.depth < keys.len())
        };
        let statement = self.under(keys).rfind(outermost)?;
        Some(match statement.holder.and_then(|holder| holder.brace) {
            Some(brace) => self.remove_inline(statement, brace),
            None => self.remove_line(statement),
        })
    }

    fn remove_line(&self, statement: &Statement) -> String {
        let mut start = self.line_start(statement.name);
        let rest = self.text[statement.span.end..].trim_start_matches([' ', '\t', '\r']);
        if statement.holder.is_none() && !rest.starts_with('#') {
            // The blank line that sets a section off goes with it.
            let above = &self.text[..start];
            start -=
                ["\n\r\n", "\n\n"].iter().find(|gap| above.ends_with(*gap)).map_or(0, |gap| gap.len() - 1);
        }
        self.splice(start..self.text.len() - rest.strip_prefix('\n').unwrap_or(rest).len(), "")
    }

    fn remove_inline(&self, pair: &Statement, brace: usize) -> String {
        let before =
            self.statements.iter().rfind(|other| other.holder == pair.holder && other.name < pair.name);
        let comma_before = before.map(|other| self.skip_trivia(other.span.end));
        let start = self.skip_trivia(comma_before.unwrap_or(brace) + 1);
        let next = self.skip_trivia(pair.span.end);
        let text = self.text;
        match comma_before {
            _ if text[next..].starts_with(',') => {
                [&text[..start], &text[pair.span.end..next], text[next + 1..].trim_start_matches(' ')]
                    .concat()
            }
            Some(comma) => {
                [&text[..comma], text[comma + 1..start].trim_end_matches(' '), &text[pair.span.end..]]
                    .concat()
            }
            None => self.splice(start..pair.span.end, ""),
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

    fn splice(&self, span: Range<usize>, new: &str) -> String {
        [&self.text[..span.start], new, &self.text[span.end..]].concat()
    }
}
