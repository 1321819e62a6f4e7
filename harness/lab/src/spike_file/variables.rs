//! Filling in `$NAME`, so that a value stays one argument, one JSON string or literal text.

use std::collections::BTreeMap;

use pinspike_kit::mistakes::did_you_mean;
use serde_json::Value;

/// A filled-in line may be this long. Each `let` could otherwise double the last.
const MAX_LENGTH: usize = 16 << 20;

#[derive(Debug, Clone, PartialEq)]
pub enum Bound {
    /// By the file's author, who may mean it as a piece of JSON, or as no argument at all.
    Written(String),
    /// From the CLI or the machine, so it may hold anything.
    Captured(Value),
}

impl Bound {
    pub fn text(&self) -> String {
        match self {
            Self::Written(text) | Self::Captured(Value::String(text)) => text.clone(),
            Self::Captured(other) => other.to_string(),
        }
    }
}

#[derive(Debug, Clone, Default)]
pub struct Variables(pub BTreeMap<String, Bound>);

pub fn is_name(text: &str) -> bool {
    !text.is_empty() && name_length(text) == text.len()
}

fn name_length(text: &str) -> usize {
    let length =
        text.find(|letter: char| !letter.is_ascii_alphanumeric() && letter != '_').unwrap_or(text.len());
    if text.starts_with(|first: char| first.is_ascii_digit()) { 0 } else { length }
}

/// The name in `$NAME` or `${NAME}`, if that is all of `text`.
pub fn whole_name(text: &str) -> Option<&str> {
    leading_name(text).filter(|(_, rest)| rest.is_empty()).map(|(name, _)| name)
}

/// The name with which `text` starts, and what follows it.
fn leading_name(text: &str) -> Option<(&str, &str)> {
    let text = text.strip_prefix('$')?;
    let (name, rest) = match text.strip_prefix('{') {
        Some(inner) => (&inner[..name_length(inner)], inner[name_length(inner)..].strip_prefix('}')?),
        None => text.split_at(name_length(text)),
    };
    (!name.is_empty()).then_some((name, rest))
}

/// Each run of literal text, with the name that follows it. `$$NAME` is the literal `$NAME`.
fn pieces(mut text: &str) -> impl Iterator<Item = (&str, Option<&str>)> {
    std::iter::from_fn(move || {
        let whole = Some(text).filter(|text| !text.is_empty())?;
        let found = whole.match_indices('$').find_map(|(at, _)| Some((at, leading_name(&whole[at..])?)));
        let piece;
        (piece, text) = match found {
            Some((at, _)) if whole[..at].ends_with('$') => ((&whole[..at], None), &whole[at + 1..]),
            Some((at, (name, rest))) => ((&whole[..at], Some(name)), rest),
            None => ((whole, None), ""),
        };
        Some(piece)
    })
}

impl Variables {
    pub fn capture(&mut self, name: &str, value: impl Into<Value>) {
        self.0.insert(name.to_owned(), Bound::Captured(value.into()));
    }

    pub fn get(&self, name: &str) -> Result<&Bound, String> {
        self.0.get(name).ok_or_else(|| {
            let hint = did_you_mean(name, self.0.keys());
            format!("`${name}` is not set; set it above with `let {name}=…`, or write `$${name}` for those very characters{hint}")
        })
    }

    /// `template` with each value put in, in the form that `quote` gives it.
    pub fn fill(&self, template: &str, quote: impl Fn(&str) -> String) -> Result<String, String> {
        let mut filled = String::new();
        for (literal, name) in pieces(template) {
            filled += literal;
            filled.extend(name.map(|name| self.get(name)).transpose()?.map(|value| quote(&value.text())));
            ensure_length(&filled)?;
        }
        Ok(filled)
    }

    pub fn text(&self, template: &str) -> Result<String, String> {
        self.fill(template, str::to_owned)
    }

    /// The same for text that may have variables of its own, such as a shell script: all else stays as it is.
    pub fn where_set(&self, mut text: &str) -> Result<String, String> {
        let mut filled = String::new();
        while let Some(at) = text.find('$') {
            filled += &text[..at];
            let value =
                leading_name(&text[at..]).and_then(|(name, rest)| Some((self.0.get(name)?.text(), rest)));
            let (value, rest) = value.unwrap_or(("$".to_owned(), &text[at + 1..]));
            (filled, text) = (filled + &value, rest);
            ensure_length(&filled)?;
        }
        Ok(filled + text)
    }

    /// What a `let` binds. One that holds a captured value counts as captured.
    pub fn bind(&self, template: &str) -> Result<Bound, String> {
        let is_captured = |name| matches!(self.0.get(name), Some(Bound::Captured(_)));
        Ok(match whole_name(template) {
            Some(name) => self.get(name)?.clone(),
            None if pieces(template).filter_map(|(_, name)| name).any(is_captured) => {
                Bound::Captured(self.text(template)?.into())
            }
            None => Bound::Written(self.text(template)?),
        })
    }

    /// The words of a command. It is split before any value is put in.
    pub fn words(&self, command: &str) -> Result<Vec<String>, String> {
        let words = shlex::split(command).ok_or("a quote is not closed")?;
        let is_left_out = |word: &str| {
            whole_name(word).and_then(|name| self.0.get(name)) == Some(&Bound::Written(String::new()))
        };
        words.iter().filter(|word| !is_left_out(word)).map(|word| self.text(word)).collect()
    }

    /// JSON with its values put in: as JSON outside strings and, unless `keep_strings`, as text inside
    /// them. A string that is just one captured value becomes that value, so an id keeps its type.
    pub fn json(&self, template: &str, keep_strings: bool) -> Result<String, String> {
        let (mut filled, mut rest) = (String::new(), template);
        while !rest.is_empty() {
            let (bare, quoted) = rest.split_at(rest.find('"').unwrap_or(rest.len()));
            for (literal, name) in pieces(bare) {
                filled += literal;
                match name.map(|name| self.get(name)).transpose()? {
                    Some(Bound::Captured(value)) => filled += &value.to_string(),
                    written => filled.extend(written.map(Bound::text)),
                }
                ensure_length(&filled)?;
            }
            let string;
            (string, rest) = quoted.split_at(string_length(quoted));
            match whole_name(string.trim_matches('"')).and_then(|name| self.0.get(name)) {
                _ if keep_strings => filled += string,
                Some(Bound::Captured(value)) => filled += &value.to_string(),
                _ => filled += &self.fill(string, escaped_for_json)?,
            }
            ensure_length(&filled)?;
        }
        Ok(filled)
    }
}

fn ensure_length(filled: &str) -> Result<(), String> {
    if filled.len() <= MAX_LENGTH {
        Ok(())
    } else {
        Err(format!("filled in, it is over {} MiB", MAX_LENGTH >> 20))
    }
}

/// The length of the JSON string with which `text` starts, quotes included.
fn string_length(text: &str) -> usize {
    let mut escaped = true;
    let is_end = |byte: u8| {
        let ends = byte == b'"' && !escaped;
        escaped = byte == b'\\' && !escaped;
        ends
    };
    text.bytes().position(is_end).map_or(text.len(), |end| end + 1)
}

fn escaped_for_json(text: &str) -> String {
    let quoted = Value::from(text).to_string();
    quoted[1..quoted.len() - 1].to_owned()
}
