//! The fields of a rollout line that a chat needs, borrowed from the line in one pass.
//!
//! A field's shape depends on the record's kind, and most records are passed over. So each stays
//! raw until the reader asks for it.

use serde::Deserialize;
use serde_json::value::RawValue;

#[derive(Deserialize)]
#[serde(bound = "'de: 'a")]
pub(super) struct Record<'a> {
    #[serde(rename = "type")]
    pub(super) kind: &'a str,
    pub(super) payload: Payload<'a>,
}

#[derive(Default, Deserialize)]
#[serde(default, bound = "'de: 'a")]
pub(super) struct Payload<'a> {
    #[serde(rename = "type")]
    pub(super) kind: &'a str,
    pub(super) item: Option<Item<'a>>,
    pub(super) id: Field<'a>,
    pub(super) cwd: Field<'a>,
    pub(super) message: Field<'a>,
    pub(super) reason: Field<'a>,
    pub(super) content: Field<'a>,
    pub(super) summary: Field<'a>,
    pub(super) name: Field<'a>,
    pub(super) call_id: Field<'a>,
    pub(super) arguments: Field<'a>,
    pub(super) input: Field<'a>,
    pub(super) action: Field<'a>,
    pub(super) revised_prompt: Field<'a>,
    pub(super) status: Field<'a>,
    pub(super) output: Field<'a>,
    pub(super) tools: Field<'a>,
}

/// What an `item_completed` event carries.
#[derive(Default, Deserialize)]
#[serde(default, bound = "'de: 'a")]
pub(super) struct Item<'a> {
    #[serde(rename = "type")]
    pub(super) kind: &'a str,
    pub(super) content: Field<'a>,
    pub(super) text: Field<'a>,
}

/// A field that may be missing, or of any shape.
#[derive(Clone, Copy, Default, Deserialize)]
#[serde(bound = "'de: 'a")]
pub(super) struct Field<'a>(Option<&'a RawValue>);

impl<'a> Field<'a> {
    pub(super) fn or(self, other: Self) -> Self {
        Self(self.0.or(other.0))
    }

    /// Its JSON as written.
    pub(super) fn raw(self) -> &'a str {
        self.0.map_or("", RawValue::get)
    }

    pub(super) fn string(self) -> Option<String> {
        serde_json::from_str(self.0?.get()).ok()
    }

    /// The texts in a list of content parts, which may hold images too.
    pub(super) fn texts(self) -> Option<Vec<String>> {
        #[derive(Deserialize)]
        struct Part {
            text: Option<String>,
        }
        let parts: Vec<Part> = serde_json::from_str(self.0?.get()).ok()?;
        Some(parts.into_iter().filter_map(|part| part.text).collect())
    }

    /// A string's text, or any other value's JSON.
    pub(super) fn string_or_json(self) -> String {
        self.string().unwrap_or_else(|| self.raw().to_owned())
    }
}
