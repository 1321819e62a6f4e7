//! What a wire protocol must supply. Scripts, pacing, holds and retries are the same for all.

use std::time::SystemTime;

use pinspike_contract::Tokens;
use serde_json::Value;

use super::request::{Item, Request};
use super::step::{Fault, ToolCall};
use crate::http::Headers;

/// One model API: how to read its requests, and the forms of its answers and errors.
pub trait Wire: Sync {
    /// Whether a POST to `path` asks the model for a response.
    fn serves(&self, path: &str) -> bool;

    /// Whether the same path takes a WebSocket, in the manner of Responses.
    fn takes_sockets(&self) -> bool {
        false
    }

    /// The model that a request names.
    fn model<'a>(&self, _path: &'a str, body: &'a Value) -> &'a str {
        body["model"].as_str().unwrap_or_default()
    }

    /// Whether a request asks for a stream of events.
    fn streams(&self, _path: &str, body: &Value) -> bool {
        body["stream"] == true
    }

    /// The conversation in a request's body, in order, with one item per block of text.
    fn items(&self, body: &Value) -> Vec<Item>;

    /// The headers of every response, failed ones too.
    fn headers(&self, reply: &Reply) -> Headers;

    /// The body of a response that is not streamed.
    fn whole(&self, reply: &Reply) -> Value;

    /// The events that open a stream.
    fn open(&self, reply: &Reply) -> Vec<Value>;

    /// The events for the part at `index`.
    fn part(&self, reply: &Reply, index: usize) -> PartEvents;

    /// The events that complete a stream.
    fn close(&self, reply: &Reply) -> Vec<Value>;

    /// An event as it is sent. `number` counts a stream's events from 0.
    fn frame(&self, event: Value, _number: usize) -> String {
        named_event(&event)
    }

    /// A fault as an HTTP error.
    fn refusal(&self, reply: &Reply, fault: Fault) -> Refusal;

    /// The events with which a fault ends an open stream.
    fn failure(&self, reply: &Reply, fault: Fault) -> Vec<Value>;

    /// Whether the service opens the stream before it reports `fault`.
    fn fails_in_stream(&self, _fault: Fault) -> bool {
        false
    }
}

/// A response, before it has the form of any protocol.
pub struct Reply<'a> {
    /// Its number in the room, from 1. Ids are made from it.
    pub serial: u64,
    pub request: &'a Request,
    pub parts: Vec<Part>,
    pub tokens: Tokens,
    /// The part of the output tokens that is reasoning.
    pub reasoning_tokens: u64,
    /// Seconds since 1970.
    pub created: u64,
}

impl<'a> Reply<'a> {
    /// No two responses have the same numbers, so a total shows which were counted.
    pub(super) fn new(serial: u64, request: &'a Request, parts: Vec<Part>) -> Self {
        let (input, cached_input) = (1000 + 37 * serial, 200 + 11 * serial);
        let cache_write_input = (input - cached_input) / 4;
        let tokens = Tokens { responses: 1, input, cached_input, cache_write_input, output: 50 + 7 * serial };
        let created = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_secs();
        Self { serial, request, parts, tokens, reasoning_tokens: 5 + serial, created }
    }

    pub fn calls_tool(&self) -> bool {
        matches!(self.parts.last(), Some(Part::Call(_)))
    }
}

/// One part of a response.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Part {
    Text(String),
    Thinking(String),
    Call(ToolCall),
}

/// The events for one part. A script's pace is a pause before each delta.
pub struct PartEvents {
    pub start: Vec<Value>,
    pub deltas: Vec<Value>,
    pub end: Vec<Value>,
}

/// An HTTP error.
pub struct Refusal {
    pub status: u16,
    pub headers: Headers,
    pub body: Value,
}

/// A rate limit asks for this many seconds of patience: the least that `retry-after` can.
pub(super) const RETRY_AFTER: u64 = 1;

/// A usage limit is lifted after this many seconds.
pub(super) const LIMIT_RESETS_AFTER: u64 = 3600;

/// One server-sent event, named by its `type`.
pub(super) fn named_event(event: &Value) -> String {
    format!("event: {}\ndata: {event}\n\n", event["type"].as_str().unwrap_or_default())
}

/// `object` with the keys of `more` added or replaced.
pub(super) fn merged(mut object: Value, more: Value) -> Value {
    if let (Value::Object(fields), Value::Object(more)) = (&mut object, more) {
        fields.extend(more);
    }
    object
}

/// Cuts text into deltas of 8 characters, or what gives at least 2 deltas and at most 64.
pub(super) fn pieces(mut text: &str) -> impl Iterator<Item = &str> {
    let length = text.chars().count();
    let size = length.div_ceil(2).min(8).max(length.div_ceil(64));
    std::iter::from_fn(move || {
        let piece;
        (piece, text) = text.split_at(text.char_indices().nth(size).map_or(text.len(), |(at, _)| at));
        (!piece.is_empty()).then_some(piece)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn pieces_are_several_but_bounded_and_lose_nothing() {
        for (length, count) in [(0, 0), (1, 1), (2, 2), (16, 2), (17, 3), (512, 64), (100_000, 64)] {
            let text: String = "aé🦀 ".chars().cycle().take(length).collect();
            assert_eq!((pieces(&text).count(), pieces(&text).collect::<String>()), (count, text.clone()));
        }
    }
}
