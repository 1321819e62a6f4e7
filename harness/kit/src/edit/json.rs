//! Edits a user's JSON file and keeps every byte that the edit does not own.

use std::fmt;
use std::ops::Range;
use std::path::{Path, PathBuf};

use serde::Serialize;
use serde::de::{Deserializer as _, MapAccess, SeqAccess, Visitor};
use serde_json::ser::{PrettyFormatter, Serializer};
use serde_json::value::RawValue;
use serde_json::{Value, json};

use super::Step::{self, Index, Key};
use crate::edit::block::{BOM, line_end};
use crate::edit::files;
use crate::mistakes::json_error;
use crate::surrogates::mended;
use crate::text;
use pinspike_contract::{Error, Result};

/// A JSON file whose top is an object.
#[derive(Debug, Clone)]
pub struct JsonFile {
    path: PathBuf,
    text: String,
    data: Value,
}

/// A member of an object or an element of an array.
struct Entry {
    key: Option<String>,
    start: usize,
    value: Range<usize>,
}

impl JsonFile {
    /// Reads `path`. A missing or blank file is an empty object.
    pub fn read(path: &Path) -> Result<Self> {
        Self::parse(path, files::read(path)?.unwrap_or_default())
    }

    /// Parses `text`, naming `path` in any error.
    pub fn parse(path: &Path, mut text: String) -> Result<Self> {
        if text.trim_start_matches(BOM).trim_ascii().is_empty() {
            text = format!("{text}{{}}{}", line_end(&text));
        }
        let data = serde_json::from_slice(&mended(text.strip_prefix(BOM).unwrap_or(&text).as_bytes()))
            .map_err(|error| json_error(path, &error))?;
        let file = Self { path: path.to_owned(), text, data };
        if file.data.is_object() { Ok(file) } else { Err(file.fault(&[], "the top level must be an object")) }
    }

    /// The file's text, with the edits so far.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// The value at `place`.
    pub fn get(&self, place: &[Step]) -> Option<&Value> {
        place.iter().try_fold(&self.data, |outer, step| match step {
            Key(key) => outer.get(key),
            Index(index) => outer.get(index),
        })
    }

    /// An error that names the line of the value at `place`.
    pub fn fault(&self, place: &[Step], cause: impl Into<String>) -> Error {
        let line = self.span(place).ok().flatten().map(|span| text::line_at(&self.text, span.start));
        Error::invalid(&self.path, line, cause)
    }

    /// Makes `place` hold `value`, laid out like its neighbours. What is missing is added at the
    /// end of its object or array.
    pub fn set(&mut self, place: &[Step], value: &Value) -> Result<()> {
        if let Some(span) = self.span(place)? {
            if self.get(place) == Some(value) {
                return Ok(());
            }
            let spread = self.text.trim_end().contains('\n');
            let new = if spread { self.render(value, self.margin(span.start)) } else { value.to_string() };
            return self.splice(span, &new);
        }
        let (step, outer) = place.split_last().expect("the top level is always there");
        let Some(container) = self.span(outer)? else {
            return match *step {
                Key(key) => self.set(outer, &json!({ key: value })),
                Index(_) => self.set(outer, &json!([value])),
            };
        };
        let label = |colon: &str| match *step {
            Key(key) => format!("{}{colon}", json!(key)),
            Index(_) => String::new(),
        };
        let end = line_end(&self.text);
        match self.entries(&container).last() {
            Some(last) if self.text[container.start..last.start].contains('\n') => {
                let margin = self.margin(last.start);
                let entry = format!(",{end}{margin}{}{}", label(": "), self.render(value, margin));
                self.splice(last.value.end..last.value.end, &entry)
            }
            Some(last) => self.splice(last.value.end..last.value.end, &format!(",{}{value}", label(":"))),
            None => {
                let outside = self.margin(container.start);
                let inside = format!("{outside}{}", self.indent());
                let entry =
                    format!("{end}{inside}{}{}{end}{outside}", label(": "), self.render(value, &inside));
                self.splice(container.start + 1..container.end - 1, &entry)
            }
        }
    }

    /// Removes the value at `place`, with its key and its comma.
    pub fn remove(&mut self, place: &[Step]) -> Result<()> {
        let (Some(span), [outer @ .., _]) = (self.span(place)?, place) else { return Ok(()) };
        let container = self.span(outer)?.expect("it holds the value");
        let entries = self.entries(&container);
        let index = entries.iter().position(|entry| entry.value == span).expect("it holds the value");
        let gone = match (entries[..index].last(), entries.get(index + 1)) {
            (Some(before), _) => before.value.end..span.end,
            (None, Some(after)) => entries[index].start..after.start,
            (None, None) => container.start + 1..container.end - 1,
        };
        self.splice(gone, "")
    }

    /// Where the value at `place` is. A key on the way that is given twice is an error, since
    /// readers differ on which one counts.
    fn span(&self, place: &[Step]) -> Result<Option<Range<usize>>> {
        let mut span = self.text.len() - self.text.trim_start_matches(BOM).trim_ascii_start().len()
            ..self.text.trim_ascii_end().len();
        for step in place {
            let fault = |offset, cause: String| {
                Error::invalid(&self.path, Some(text::line_at(&self.text, offset)), cause)
            };
            let entry = match (*step, self.text.as_bytes()[span.start]) {
                (Key(key), b'{') => {
                    let mut named =
                        self.entries(&span).into_iter().filter(|entry| entry.key.as_deref() == Some(key));
                    match (named.next(), named.next()) {
                        (_, Some(again)) => {
                            return Err(fault(again.start, format!("{key:?} is given twice")));
                        }
                        (only, None) => only,
                    }
                }
                (Index(index), b'[') => self.entries(&span).into_iter().nth(index),
                (Key(key), _) => {
                    return Err(fault(span.start, format!("expected an object, to hold {key:?}")));
                }
                (Index(_), _) => return Err(fault(span.start, "expected an array".into())),
            };
            let Some(entry) = entry else { return Ok(None) };
            span = entry.value;
        }
        Ok(Some(span))
    }

    fn entries(&self, container: &Range<usize>) -> Vec<Entry> {
        let json = mended(&self.text.as_bytes()[container.clone()]);
        let mut parser = serde_json::Deserializer::from_slice(&json);
        let mut after = container.start + 1;
        let entry = |(key, raw): (Option<String>, &RawValue)| {
            let gap = self.text[after..]
                .find(|character| !" \t\r\n,".contains(character))
                .expect("an entry follows");
            let value = container.start + (raw.get().as_ptr().addr() - json.as_ptr().addr());
            let entry = Entry { key, start: after + gap, value: value..value + raw.get().len() };
            after = entry.value.end;
            entry
        };
        parser.deserialize_any(Children).expect("the text has been parsed").into_iter().map(entry).collect()
    }

    /// The indentation of the line that holds `offset`.
    fn margin(&self, offset: usize) -> &str {
        let line = self.text[..offset].rsplit('\n').next().unwrap_or_default();
        &line[..line.len() - line.trim_start_matches([' ', '\t']).len()]
    }

    /// One level of this file's indentation.
    fn indent(&self) -> &str {
        let margin = self.text.find('"').map(|first_key| self.margin(first_key));
        margin.filter(|margin| !margin.is_empty()).unwrap_or("  ")
    }

    fn render(&self, value: &Value, margin: &str) -> String {
        let mut pretty =
            Serializer::with_formatter(Vec::new(), PrettyFormatter::with_indent(self.indent().as_bytes()));
        value.serialize(&mut pretty).expect("any value can be written to memory");
        String::from_utf8_lossy(&pretty.into_inner())
            .replace('\n', &format!("{}{margin}", line_end(&self.text)))
    }

    fn splice(&mut self, span: Range<usize>, replacement: &str) -> Result<()> {
        *self = Self::parse(
            &self.path,
            [&self.text[..span.start], replacement, &self.text[span.end..]].concat(),
        )?;
        Ok(())
    }
}

/// Collects a container's children as slices of the text.
struct Children;

impl<'a> Visitor<'a> for Children {
    type Value = Vec<(Option<String>, &'a RawValue)>;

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
            file.remove(&PLACE).unwrap();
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
        file.remove(&[Key("a")]).unwrap();
        assert_eq!(file.text(), "{\n  \"b\": 2\n}\n");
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
