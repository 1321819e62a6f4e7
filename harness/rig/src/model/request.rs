//! A request to the model, in terms common to all wire protocols.

use hyper::HeaderMap;
use hyper::body::Bytes;
use serde::{Serialize, Serializer};
use serde_json::Value;

/// One entry in the conversation that a request carries.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[serde(tag = "role", content = "text", rename_all = "snake_case")]
pub enum Item {
    System(String),
    /// What the user wrote, or context that the CLI injected in the user's name.
    User(String),
    Assistant(String),
    /// A tool call, by the tool's name.
    Call(String),
    Output(String),
}

/// What the CLI sent to the model.
#[derive(Debug, Clone, Serialize)]
pub struct Request {
    pub items: Vec<Item>,
    /// Whether it is no part of the conversation, like a request for a title.
    pub side: bool,
    pub body: Value,
    #[serde(skip)]
    pub raw: Bytes,
    /// On a WebSocket, those of its handshake.
    #[serde(serialize_with = "as_texts")]
    pub headers: HeaderMap,
    #[serde(skip)]
    pub(super) model: String,
    /// Whether the answer was asked for as a stream of events.
    #[serde(skip)]
    pub streamed: bool,
}

fn as_texts<S: Serializer>(headers: &HeaderMap, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_map(
        headers.iter().map(|(name, value)| (name.as_str(), String::from_utf8_lossy(value.as_bytes()))),
    )
}

impl Request {
    pub fn header(&self, name: &str) -> Option<&str> {
        std::str::from_utf8(self.headers.get(name)?.as_bytes()).ok()
    }

    /// The model's slug.
    pub fn model(&self) -> &str {
        &self.model
    }

    /// The texts in the user's name, oldest first.
    pub fn user_texts(&self) -> impl DoubleEndedIterator<Item = &str> {
        self.items
            .iter()
            .filter_map(|item| if let Item::User(text) = item { Some(text.as_str()) } else { None })
    }

    /// The newest text in the user's name that contains `marker`.
    pub fn user_text(&self, marker: &str) -> Option<&str> {
        self.user_texts().rfind(|text| text.contains(marker))
    }

    /// The tools' outputs, oldest first.
    pub fn outputs(&self) -> impl DoubleEndedIterator<Item = &str> {
        self.items
            .iter()
            .filter_map(|item| if let Item::Output(text) = item { Some(text.as_str()) } else { None })
    }

    /// Whether `marker` is in any string of the body, tool descriptions included.
    pub fn mentions(&self, marker: &str) -> bool {
        fn within(value: &Value, marker: &str) -> bool {
            match value {
                Value::String(text) => text.contains(marker),
                Value::Array(values) => values.iter().any(|value| within(value, marker)),
                Value::Object(fields) => fields.values().any(|value| within(value, marker)),
                _ => false,
            }
        }
        within(&self.body, marker)
    }
}
