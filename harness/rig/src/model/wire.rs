//! What a wire protocol must supply, and a request in terms common to all of them.

use pinspike_contract::Tokens;
use serde::Serialize;
use serde_json::Value;

use super::{Step, ToolCall};

/// One model API: how to read its requests and stream its responses.
pub trait Wire: Sync {
    /// Whether a POST to `path` asks the model for a response.
    fn serves(&self, path: &str) -> bool;

    /// The conversation in a request's body, in order, with one item per block of text.
    fn items(&self, body: &Value) -> Vec<Item>;

    /// The events that open a response.
    fn open(&self, reply: &Reply) -> String;

    /// The events for the part at `index`.
    fn part(&self, reply: &Reply, index: usize, part: &Part) -> String;

    /// The events that complete a response.
    fn close(&self, reply: &Reply) -> String;
}

/// One server-sent event, named by its `type`.
pub(super) fn event(data: Value) -> String {
    format!("event: {}\ndata: {data}\n\n", data["type"].as_str().unwrap_or_default())
}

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
    pub raw: hyper::body::Bytes,
}

impl Request {
    /// The model's slug.
    pub fn model(&self) -> &str {
        self.body["model"].as_str().unwrap_or_default()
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

/// What is known of a response before it is streamed.
#[derive(Debug, Clone)]
pub struct Reply {
    /// Its number in the room, from 1. Ids are made from it.
    pub serial: u64,
    pub model: String,
    pub tokens: Tokens,
    /// The part of the output tokens that is reasoning.
    pub reasoning_tokens: u64,
    /// How many parts it has.
    pub parts: usize,
    pub calls_tool: bool,
    /// Whether it was asked for as events. If not, its opening, parts and close are one JSON text.
    pub streamed: bool,
}

impl Reply {
    /// No two responses have the same numbers, so a total shows which were counted.
    pub(super) fn new(serial: u64, request: &Request, steps: &[Step]) -> Self {
        let parts = steps.iter().filter(|step| !matches!(step, Step::Hold | Step::Drop)).count();
        let calls_tool = matches!(steps.last(), Some(Step::Do(_)));
        let tokens = Tokens {
            responses: 1,
            input: 1000 + 37 * serial,
            cached_input: 200 + 11 * serial,
            cache_write_input: 0,
            output: 50 + 7 * serial,
        };
        let (model, streamed) = (request.model().to_owned(), request.body["stream"] == true);
        Self { serial, model, tokens, reasoning_tokens: 5 + serial, parts, calls_tool, streamed }
    }
}

/// One part of a response.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Part {
    Text(String),
    Thinking(String),
    Call(ToolCall),
}
