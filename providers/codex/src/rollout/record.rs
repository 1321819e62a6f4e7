//! The fields of a rollout line that a chat needs, borrowed from the line in one pass.
//!
//! A field's shape depends on the record's kind, and most records are passed over. So each stays
//! raw until the reader asks for it.

use serde::Deserialize;
use serde_json::value::RawValue;

#[derive(Deserialize)]
#[serde(bound = "'de: 'a")]
pub(crate) struct Record<'a> {
    #[serde(rename = "type")]
    pub(crate) kind: &'a str,
    pub(crate) payload: Payload<'a>,
}

#[derive(Default, Deserialize)]
#[serde(default, bound = "'de: 'a")]
pub(crate) struct Payload<'a> {
    #[serde(rename = "type")]
    pub(crate) kind: &'a str,
    pub(crate) item: Option<Item<'a>>,
    pub(crate) id: Field<'a>,
    pub(crate) cwd: Field<'a>,
    pub(crate) message: Field<'a>,
    pub(crate) reason: Field<'a>,
    pub(crate) content: Field<'a>,
    pub(crate) summary: Field<'a>,
    pub(crate) name: Field<'a>,
    pub(crate) call_id: Field<'a>,
    pub(crate) arguments: Field<'a>,
    pub(crate) input: Field<'a>,
    pub(crate) action: Field<'a>,
    pub(crate) revised_prompt: Field<'a>,
    pub(crate) status: Field<'a>,
    pub(crate) output: Field<'a>,
    pub(crate) tools: Field<'a>,
}

/// What an `item_completed` event carries.
#[derive(Default, Deserialize)]
#[serde(default, bound = "'de: 'a")]
pub(crate) struct Item<'a> {
    #[serde(rename = "type")]
    pub(crate) kind: &'a str,
    pub(crate) content: Field<'a>,
    pub(crate) text: Field<'a>,
}

/// A field that may be missing, or of any shape.
#[derive(Clone, Copy, Default, Deserialize)]
#[serde(bound = "'de: 'a")]
pub(crate) struct Field<'a>(Option<&'a RawValue>);

impl<'a> Field<'a> {
    pub(crate) fn or(self, other: Self) -> Self {
        Self(self.0.or(other.0))
    }

    /// Its JSON as written.
    pub(crate) fn raw(self) -> &'a str {
        self.0.map_or("", RawValue::get)
    }

    pub(crate) fn string(self) -> Option<String> {
        serde_json::from_str(self.0?.get()).ok()
    }

    /// The texts in a list of content parts, which may hold images too.
    pub(crate) fn texts(self) -> Option<Vec<String>> {
        #[derive(Deserialize)]
        struct Part {
            text: Option<String>,
        }
        let parts: Vec<Part> = serde_json::from_str(self.0?.get()).ok()?;
        Some(parts.into_iter().filter_map(|part| part.text).collect())
    }

    /// A string's text, or any other value's JSON.
    pub(crate) fn string_or_json(self) -> String {
        self.string().unwrap_or_else(|| self.raw().to_owned())
    }
}
