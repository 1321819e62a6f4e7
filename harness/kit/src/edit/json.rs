//! Edits a user's JSON file and keeps every byte that the edit does not own.
//!
//! The text is scanned where it is needed and never held as a tree, which would take many times
//! the memory of a large file.

use std::collections::{HashMap, HashSet};
use std::fmt;
use std::ops::Range;
use std::path::{Path, PathBuf};

use serde::Serialize;
use serde::de::{Deserializer as _, IgnoredAny, MapAccess, SeqAccess, Visitor};
use serde_json::ser::{PrettyFormatter, Serializer};
use serde_json::value::RawValue;
use serde_json::{Value, json};

use super::Step::{self, Index, Key};
use crate::edit::block::{BOM, line_end};
use crate::edit::files::Plan;
use crate::mistakes::json_error;
use crate::surrogates::from_json;
use crate::text::line_at;
use pinspike_contract::{Error, Result};

/// A JSON file whose top is an object.
#[derive(Debug, Clone)]
pub struct JsonFile {
    path: PathBuf,
    text: String,
    line_end: &'static str,
    /// One level of indentation.
    indent: String,
}

/// A member of an object or an element of an array.
struct Entry {
    key: Option<String>,
    start: usize,
    value: Range<usize>,
}

/// New values for entries of one object or array. `None` removes one.
type Changes<'a> = [(Step<'a>, Option<&'a Value>)];

impl JsonFile {
    /// Reads `path`. A missing or blank file is an empty object.
    pub fn read(path: &Path) -> Result<Self> {
        Self::open(&mut Plan::default(), path)
    }

    /// Reads `path` in order to change it in `plan`.
    pub fn open(plan: &mut Plan, path: &Path) -> Result<Self> {
        Self::parse(path, plan.read(path)?.unwrap_or_default())
    }

    /// Parses `text`, naming `path` in any error.
    pub fn parse(path: &Path, mut text: String) -> Result<Self> {
        let line_end = line_end(&text);
        if text.trim_start_matches(BOM).trim_ascii().is_empty() {
            text = format!("{text}{{}}{line_end}");
        }
        let json = text.strip_prefix(BOM).unwrap_or(&text);
        if let Err(error) = serde_json::from_str::<IgnoredAny>(json) {
            // The full parser words its errors better.
            return Err(json_error(path, &from_json::<Value>(json.as_bytes()).err().unwrap_or(error)));
        }
        let is_object = json.trim_ascii_start().starts_with('{');
        let indent =
            text.find('"').map(|first_key| margin(&text, first_key)).filter(|found| !found.is_empty());
        let file = Self { path: path.to_owned(), line_end, indent: indent.unwrap_or("  ").to_owned(), text };
        if is_object { Ok(file) } else { Err(file.fault(&[], "the top level must be an object")) }
    }

    /// The file's text, with the edits so far.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// The same, without a copy.
    pub fn into_text(self) -> String {
        self.text
    }

    /// The value at `place`.
    pub fn get(&self, place: &[Step]) -> Result<Option<Value>> {
        self.span(place)?.map(|span| self.value(&span)).transpose()
    }

    /// An error that names the line of the value at `place`.
    pub fn fault(&self, place: &[Step], cause: impl Into<String>) -> Error {
        let line = self.span(place).ok().flatten().map(|span| line_at(&self.text, span.start));
        Error::invalid(&self.path, line, cause)
    }

    /// Makes `place` hold `value`.
    pub fn set(&mut self, place: &[Step], value: &Value) -> Result<()> {
        let (step, outer) = place.split_last().expect("the top level cannot be set");
        self.update(outer, &[(*step, Some(value))])
    }

    /// Changes entries of the object or array at `place`, all in one pass. An index is the one from
    /// before the changes. What is missing is added at the end, laid out like its neighbours.
    pub fn update(&mut self, place: &[Step], changes: &Changes) -> Result<()> {
        let Some(container) = self.span(place)? else {
            let added = changes.iter().filter_map(|(step, value)| Some((*step, (*value)?.clone())));
            return match added.clone().next() {
                Some((Key(_), _)) => {
                    self.set(place, &added.filter_map(|(step, value)| Some((step.key()?, value))).collect())
                }
                Some((Index(_), _)) => self.set(place, &added.map(|(_, value)| value).collect()),
                None => Ok(()),
            };
        };
        changes.first().map(|(step, _)| self.check_holds(&container, *step)).transpose()?;
        let new = self.rewrite(&container, changes)?;
        self.text.replace_range(container, &new);
        Ok(())
    }

    /// The text of `container` after `changes`.
    fn rewrite(&self, container: &Range<usize>, changes: &Changes) -> Result<String> {
        let (text, end, entries) = (&self.text, self.line_end, self.entries(container));
        let (open, close) = (container.start + 1, container.end - 1);
        let spread = entries.last().is_none_or(|last| text[open..last.start].contains('\n'));
        let (wanted, mut found) = (HashMap::<_, _>::from_iter(changes.iter().copied()), HashSet::new());
        let (mut body, mut previous_end) = (String::new(), open);
        for (index, entry) in entries.iter().enumerate() {
            let step = entry.key.as_deref().map_or(Index(index), Key);
            let gap = &text[std::mem::replace(&mut previous_end, entry.value.end)..entry.start];
            let new = match wanted.get(&step) {
                Some(_) if !found.insert(step) => return Err(self.given_twice(entry)),
                Some(None) => continue,
                Some(Some(value)) => Some(self.revise(&entry.value, value, spread)?),
                None => None,
            };
            body += if body.is_empty() { "" } else { gap };
            body += &text[entry.start..entry.value.start];
            body += new.as_deref().unwrap_or(&text[entry.value.clone()]);
        }

        let outside = margin(text, container.start);
        let inside = entries
            .last()
            .map_or(format!("{outside}{}", self.indent), |last| margin(text, last.start).into());
        let (newline, colon) = if spread { (format!("{end}{inside}"), ": ") } else { (String::new(), ":") };
        for (step, value) in changes.iter().filter(|(step, _)| !found.contains(step)) {
            let Some(value) = value else { continue };
            let comma = if body.is_empty() { String::new() } else { format!(",{newline}") };
            let label = step.key().map(|key| format!("{}{colon}", json!(key))).unwrap_or_default();
            body.extend([comma, label, self.render(value, spread.then_some(&inside))]);
        }
        let (before, after) = match entries.first() {
            None if body.is_empty() => (text[open..close].to_owned(), String::new()),
            None => (newline, format!("{end}{outside}")),
            Some(_) if body.is_empty() => Default::default(),
            Some(first) => (text[open..first.start].to_owned(), text[previous_end..close].to_owned()),
        };
        body.insert_str(0, &[&text[container.start..open], &before].concat());
        Ok(body + &after + &text[close..container.end])
    }

    /// The text for `new` in place of the value at `span`. Of an object, only what differs is touched.
    fn revise(&self, span: &Range<usize>, new: &Value, spread: bool) -> Result<String> {
        match (&self.value(span)?, new) {
            (old, _) if old == new => Ok(self.text[span.clone()].to_owned()),
            (Value::Object(old), Value::Object(new)) => {
                let keys = new.keys().chain(old.keys().filter(|key| !new.contains_key(*key)));
                let differing = keys.filter(|key| old.get(*key) != new.get(*key));
                self.rewrite(span, &Vec::from_iter(differing.map(|key| (Key(key), new.get(key)))))
            }
            _ => Ok(self.render(new, spread.then(|| margin(&self.text, span.start)))),
        }
    }

    fn value(&self, span: &Range<usize>) -> Result<Value> {
        from_json(self.text[span.clone()].as_bytes()).map_err(|_| {
            self.fault_at(span.start, "this value is nested too deeply, or has too large a number")
        })
    }

    /// Where the value at `place` is.
    fn span(&self, place: &[Step]) -> Result<Option<Range<usize>>> {
        let start = self.text.len() - self.text.trim_start_matches(BOM).trim_ascii_start().len();
        let mut span = start..self.text.trim_ascii_end().len();
        for step in place {
            self.check_holds(&span, *step)?;
            let mut named = self
                .entries(&span)
                .into_iter()
                .enumerate()
                .filter(|(index, entry)| entry.key.as_deref().map_or(Index(*index), Key) == *step);
            match (named.next(), named.next()) {
                (_, Some((_, again))) => return Err(self.given_twice(&again)),
                (Some((_, entry)), None) => span = entry.value,
                (None, None) => return Ok(None),
            }
        }
        Ok(Some(span))
    }

    fn check_holds(&self, span: &Range<usize>, step: Step) -> Result<()> {
        match (step, self.text.as_bytes()[span.start]) {
            (Key(_), b'{') | (Index(_), b'[') => Ok(()),
            (Key(key), _) => Err(self.fault_at(span.start, format!("expected an object, to hold {key:?}"))),
            (Index(_), _) => Err(self.fault_at(span.start, "expected an array")),
        }
    }

    /// Readers differ on which of the two counts.
    fn given_twice(&self, again: &Entry) -> Error {
        self.fault_at(again.start, format!("{} is given twice", json!(again.key)))
    }

    fn fault_at(&self, offset: usize, cause: impl Into<String>) -> Error {
        Error::invalid(&self.path, Some(line_at(&self.text, offset)), cause)
    }

    fn entries(&self, container: &Range<usize>) -> Vec<Entry> {
        let start = |raw: &RawValue| raw.get().as_ptr().addr() - self.text.as_ptr().addr();
        let entry = |(key, value): (Option<&RawValue>, &RawValue)| Entry {
            key: key.map(|key| from_json(key.get().as_bytes()).expect("a key is a string")),
            start: start(key.unwrap_or(value)),
            value: start(value)..start(value) + value.get().len(),
        };
        let children =
            serde_json::Deserializer::from_str(&self.text[container.clone()]).deserialize_any(Children);
        children.expect("the text has been parsed").into_iter().map(entry).collect()
    }

    /// `value` over several lines that start at `margin`, or else on one.
    fn render(&self, value: &Value, margin: Option<&str>) -> String {
        let Some(margin) = margin else { return value.to_string() };
        let mut pretty =
            Serializer::with_formatter(Vec::new(), PrettyFormatter::with_indent(self.indent.as_bytes()));
        value.serialize(&mut pretty).expect("any value can be written to memory");
        String::from_utf8_lossy(&pretty.into_inner()).replace('\n', &format!("{}{margin}", self.line_end))
    }
}

/// The indentation of the line that holds `offset`.
fn margin(text: &str, offset: usize) -> &str {
    let line = text[..offset].rsplit('\n').next().unwrap_or_default();
    &line[..line.len() - line.trim_start_matches([' ', '\t']).len()]
}

/// Collects a container's children as slices of the text.
struct Children;

impl<'a> Visitor<'a> for Children {
    type Value = Vec<(Option<&'a RawValue>, &'a RawValue)>;

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("an object or an array")
    }

    fn visit_map<A: MapAccess<'a>>(self, mut object: A) -> Result<Self::Value, A::Error> {
        std::iter::from_fn(|| object.next_entry().transpose()).collect()
    }

    fn visit_seq<A: SeqAccess<'a>>(self, mut array: A) -> Result<Self::Value, A::Error> {
        std::iter::from_fn(|| array.next_element().transpose()).map(|element| Ok((None, element?))).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const PLACE: [Step; 2] = [Key("list"), Index(1)];

    fn parse(text: &str) -> Result<JsonFile> {
        JsonFile::parse(Path::new("file"), text.into())
    }

    #[test]
    fn an_addition_follows_the_layout_and_its_removal_restores_every_byte() {
        for (before, after) in [
            (r#"{"n":1.50,"list":["\u00e9"]}"#, r#"{"n":1.50,"list":["\u00e9",{"a":1}]}"#),
            (
                "\u{feff}{\r\n\t\"list\" : [\r\n\t\t0\r\n\t]\r\n}",
                "\u{feff}{\r\n\t\"list\" : [\r\n\t\t0,\r\n\t\t{\r\n\t\t\t\"a\": 1\r\n\t\t}\r\n\t]\r\n}",
            ),
        ] {
            let mut file = parse(before).unwrap();
            file.set(&PLACE, &json!({ "a": 1 })).unwrap();
            assert_eq!(file.text(), after);
            file.update(&PLACE[..1], &[(PLACE[1], None)]).unwrap();
            assert_eq!(file.text(), before);
        }
    }

    #[test]
    fn creates_what_is_missing_and_replaces_in_place() {
        let mut file = parse("").unwrap();
        file.set(&[Key("a"), Index(0)], &json!(1)).unwrap();
        file.set(&[Key("b")], &json!(2)).unwrap();
        file.set(&[Key("a"), Index(0)], &json!([3])).unwrap();
        assert_eq!(file.text(), "{\n  \"a\": [\n    [\n      3\n    ]\n  ],\n  \"b\": 2\n}\n");
        file.update(&[], &[(Key("a"), None)]).unwrap();
        assert_eq!(file.text(), "{\n  \"b\": 2\n}\n");
    }

    #[test]
    fn a_file_with_half_an_emoji_is_edited_and_keeps_it() {
        let mut file = parse(r#"{"\ud83d":"\ude42"}"#).unwrap();
        file.set(&[Key("new")], &json!(1)).unwrap();
        assert_eq!(file.text(), r#"{"\ud83d":"\ude42","new":1}"#);
    }

    #[test]
    fn several_changes_touch_only_what_differs() {
        let mut file = parse(r#"{"a":0, "b":{"x":1.50, "y":"\u00e9", "z":1}, "c":1e0, "d":0}"#).unwrap();
        let (b, e) = (json!({ "x": 1.5, "y": "é", "z": 2 }), json!([]));
        let changes = [("a", None), ("b", Some(&b)), ("d", None), ("e", Some(&e)), ("f", None)];
        file.update(&[], &changes.map(|(key, value)| (Key(key), value))).unwrap();
        assert_eq!(file.text(), r#"{"b":{"x":1.50, "y":"\u00e9", "z":2}, "c":1e0,"e":[]}"#);
    }

    #[test]
    fn a_file_that_cannot_take_the_edit_is_named_by_line() {
        for (text, expected) in [
            ("{\n\"list\": [],\n}", "file:3: not valid JSON: trailing comma"),
            ("\n[]", "file:2: the top level must be an object"),
            ("{\n\"list\": \"hunter2\"}", "file:2: expected an array"),
            ("{\"list\": [],\n\"l\\u0069st\": []}", "file:2: \"list\" is given twice"),
        ] {
            let error = parse(text).and_then(|mut file| file.set(&PLACE, &json!(1))).unwrap_err();
            assert_eq!(error.to_string(), expected);
        }
    }
}
