//! The fields of a rollout line that matter here, borrowed from the line in one pass.
//!
//! A field's shape depends on the record's kind, and most records are passed over. So each stays
//! raw until the reader asks for it.

use serde::Deserialize;
use serde_json::value::RawValue;

#[derive(Deserialize)]
#[serde(bound = "'de: 'a")]
pub(crate) struct Record<'a> {
    #[serde(rename = "type")]
    pub kind: &'a str,
    #[serde(default)]
    pub timestamp: Field<'a>,
    pub payload: Payload<'a>,
}

impl<'a> Record<'a> {
    pub fn parse(line: &'a [u8]) -> Option<Self> {
        // One check of the whole line is much cheaper than one of each key and value.
        serde_json::from_str(str::from_utf8(line).ok()?).ok()
    }
}

#[derive(Default, Deserialize)]
#[serde(default, bound = "'de: 'a")]
pub(crate) struct Payload<'a> {
    #[serde(rename = "type")]
    pub kind: &'a str,
    pub item: Option<Item<'a>>,
    pub id: Field<'a>,
    pub cwd: Field<'a>,
    pub message: Field<'a>,
    pub reason: Field<'a>,
    pub error: Field<'a>,
    pub last_agent_message: Field<'a>,
    pub phase: Field<'a>,
    pub role: Field<'a>,
    pub content: Field<'a>,
    pub summary: Field<'a>,
    pub name: Field<'a>,
    pub call_id: Field<'a>,
    pub arguments: Field<'a>,
    pub input: Field<'a>,
    pub action: Field<'a>,
    pub revised_prompt: Field<'a>,
    pub status: Field<'a>,
    pub output: Field<'a>,
    pub tools: Field<'a>,
    pub timestamp: Field<'a>,
    pub source: Field<'a>,
    pub thread_source: Field<'a>,
    pub forked_from_id: Field<'a>,
    pub history_base: Field<'a>,
    pub turn_id: Field<'a>,
    pub response_id: Field<'a>,
    pub model: Field<'a>,
    pub thread_settings: Field<'a>,
    pub service_tier: Field<'a>,
    pub usage: Field<'a>,
    pub info: Field<'a>,
}

/// What an `item_completed` event carries.
#[derive(Default, Deserialize)]
#[serde(default, bound = "'de: 'a")]
pub(crate) struct Item<'a> {
    #[serde(rename = "type")]
    pub kind: &'a str,
    pub content: Field<'a>,
    pub text: Field<'a>,
}

/// A field that may be missing, or of any shape.
#[derive(Clone, Copy, Default, Deserialize)]
#[serde(bound = "'de: 'a")]
pub(crate) struct Field<'a>(Option<&'a RawValue>);

impl<'a> Field<'a> {
    pub fn or(self, other: Self) -> Self {
        Self(self.0.or(other.0))
    }

    /// Its JSON as written.
    pub fn raw(self) -> &'a str {
        self.0.map_or("", RawValue::get)
    }

    pub fn parse<T: Deserialize<'a>>(self) -> Option<T> {
        serde_json::from_str(self.0?.get()).ok()
    }

    pub fn string(self) -> Option<String> {
        self.parse()
    }

    /// The texts in a list of content parts, which may hold images too.
    pub fn texts(self) -> Option<Vec<String>> {
        #[derive(Deserialize)]
        struct Part {
            text: Option<String>,
        }
        Some(self.parse::<Vec<Part>>()?.into_iter().filter_map(|part| part.text).collect())
    }

    /// A string's text, or any other value's JSON.
    pub fn string_or_json(self) -> String {
        self.string().unwrap_or_else(|| self.raw().to_owned())
    }
}
