//! What a condition looks for: text, a regular expression, or the shape of a JSON line.

use std::cell::OnceCell;

use regex::bytes::{Regex, RegexBuilder};
use regex_syntax::hir::{Hir, HirKind};
use serde_json::Value;

use super::variables::{Bound, Variables, whole_name};

/// Names and their values, as a match found them.
pub type Captures = Vec<(String, Value)>;

/// Literal text or, after `~`, a regular expression.
#[derive(Debug)]
pub struct TextPattern {
    source: String,
    pub names: Vec<String>,
    /// Compiled at the first look, since reading a file must be quick and compiling is not.
    regex: OnceCell<Option<Regex>>,
}

impl TextPattern {
    pub fn parse(template: &str, variables: &Variables) -> Result<Self, String> {
        let Some(expression) = template.strip_prefix('~') else {
            return Ok(Self {
                source: regex::escape(&variables.text(template)?),
                names: Vec::new(),
                regex: OnceCell::new(),
            });
        };
        let source = variables.fill(expression.trim_start(), regex::escape)?;
        let parsed = regex_syntax::parse(&source).map_err(|error| {
            let cause = error.to_string();
            format!("the regular expression is wrong: {}", cause.rsplit("error: ").next().unwrap_or_default())
        })?;
        Ok(Self { source, names: group_names(&parsed), regex: OnceCell::new() })
    }

    /// Where it first matches in `text`.
    pub fn find(
        &self,
        text: &[u8],
        captures: &mut Captures,
    ) -> Result<Option<std::ops::Range<usize>>, String> {
        let regex = self
            .regex
            .get_or_init(|| RegexBuilder::new(&self.source).multi_line(true).crlf(true).build().ok());
        let Some(found) = regex.as_ref().ok_or("the pattern is too large")?.captures(text) else {
            return Ok(None);
        };
        let group = |name: &str| {
            String::from_utf8_lossy(found.name(name).map_or(&[], |group| group.as_bytes())).into()
        };
        captures.extend(self.names.iter().map(|name| (name.clone(), group(name))));
        Ok(Some(found.get_match().range()))
    }
}

fn group_names(expression: &Hir) -> Vec<String> {
    let own = if let HirKind::Capture(group) = expression.kind() { group.name.as_deref() } else { None };
    own.map(str::to_owned).into_iter().chain(expression.kind().subs().iter().flat_map(group_names)).collect()
}

/// A JSON value that has at least these keys, elements and values.
#[derive(Debug)]
pub enum JsonPattern {
    Object(Vec<(String, JsonPattern)>),
    /// Each matches some element, in any order.
    Array(Vec<JsonPattern>),
    Equal(Bound),
    Capture(String),
    Regex(TextPattern),
}

impl JsonPattern {
    pub fn parse(template: &str, variables: &Variables) -> Result<Self, String> {
        // A captured value goes back between quotes, so that nothing in it is read as a pattern.
        let mut quoting = variables.clone();
        for (name, bound) in quoting.0.iter_mut().filter(|(_, bound)| matches!(bound, Bound::Captured(_))) {
            *bound = Bound::Written(format!("\"${name}\""));
        }
        let shape = serde_json::from_str(&quoting.json(template, true)?)
            .map_err(|error| format!("the pattern is not JSON ({error}); write it like {{\"id\":1}}"))?;
        Self::of(shape, variables)
    }

    fn of(shape: Value, variables: &Variables) -> Result<Self, String> {
        Ok(match shape {
            Value::Object(fields) => {
                let field =
                    |(key, shape): (String, Value)| Ok((variables.text(&key)?, Self::of(shape, variables)?));
                Self::Object(fields.into_iter().map(field).collect::<Result<_, String>>()?)
            }
            Value::Array(items) => Self::Array(
                items.into_iter().map(|item| Self::of(item, variables)).collect::<Result<_, _>>()?,
            ),
            Value::String(text) if text.starts_with('~') => {
                Self::Regex(TextPattern::parse(&text, variables)?)
            }
            Value::String(text) => match whole_name(&text) {
                Some(name) => variables
                    .0
                    .get(name)
                    .map_or(Self::Capture(name.to_owned()), |bound| Self::Equal(bound.clone())),
                None => Self::Equal(Bound::Captured(variables.text(&text)?.into())),
            },
            other => Self::Equal(Bound::Captured(other)),
        })
    }

    /// The names that a match sets.
    pub fn names(&self) -> Vec<String> {
        match self {
            Self::Object(fields) => fields.iter().flat_map(|(_, pattern)| pattern.names()).collect(),
            Self::Array(items) => items.iter().flat_map(Self::names).collect(),
            Self::Equal(_) => Vec::new(),
            Self::Capture(name) => vec![name.clone()],
            Self::Regex(pattern) => pattern.names.clone(),
        }
    }

    /// The part of `value` that the pattern names, if it matches.
    pub fn find(&self, value: &Value, captures: &mut Captures) -> Option<Value> {
        self.find_in(value, 1, captures)
    }

    /// Sets each name to a list of all that it matches in `lines`, with a value that repeats at once given
    /// once. Returns how many lines match.
    pub fn list(&self, lines: impl Iterator<Item = Value>, captures: &mut Captures) -> usize {
        let mut all = Captures::new();
        let count = lines.filter_map(|line| self.find_in(&line, usize::MAX, &mut all)).count();
        for name in self.names().into_iter().filter(|_| count > 0) {
            let own = all.iter().filter(|(known, _)| *known == name);
            let mut texts = Vec::from_iter(own.map(|(_, value)| Bound::Captured(value.clone()).text()));
            texts.dedup();
            captures.push((name, texts.join(", ").into()));
        }
        count
    }

    /// A pattern in an array captures from the first `elements` that match it.
    fn find_in(&self, value: &Value, elements: usize, captures: &mut Captures) -> Option<Value> {
        let (kept, text) = (captures.len(), || Bound::Captured(value.clone()).text());
        let part = match self {
            Self::Object(fields) => value.as_object().and_then(|object| {
                fields
                    .iter()
                    .map(|(key, pattern)| {
                        Some((key.clone(), pattern.find_in(object.get(key)?, elements, captures)?))
                    })
                    .collect()
            }),
            Self::Array(patterns) => value.as_array().and_then(|items| {
                patterns
                    .iter()
                    .map(|pattern| {
                        let found = items.iter().filter_map(|item| pattern.find_in(item, elements, captures));
                        found.take(elements).last()
                    })
                    .collect()
            }),
            Self::Equal(Bound::Captured(wanted)) => (value == wanted).then(|| value.clone()),
            Self::Equal(Bound::Written(wanted)) => (text() == *wanted).then(|| value.clone()),
            Self::Capture(name) => {
                captures.push((name.clone(), value.clone()));
                Some(value.clone())
            }
            Self::Regex(pattern) => {
                pattern.find(text().as_bytes(), captures).ok().flatten().map(|_| value.clone())
            }
        };
        captures.truncate(if part.is_some() { captures.len() } else { kept });
        part
    }
}
