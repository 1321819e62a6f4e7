//! The little that metering needs from a rollout's line.

use jiff::Timestamp;
use memchr::memchr;
use pinspike_contract::Tokens;
use serde::Deserialize;
use serde_json::Value;

use crate::rollout::record::{Field, Payload, Record};

/// A line that bears on the count.
pub(crate) enum Line {
    /// `session_meta`: this thread's, or an ancestor's that a fork has copied.
    Meta {
        id: Option<String>,
        parent: Option<String>,
        refers_to_parent: bool,
        is_review: bool,
    },
    /// The start of a turn.
    Turn {
        turn: Option<String>,
        model: Option<String>,
    },
    /// All of the thread's settings.
    Settings {
        model: Option<String>,
        tier: Option<String>,
    },
    /// `token_usage_record`.
    Response {
        response: String,
        model: Option<String>,
        usage: Counts,
    },
    /// `token_count`.
    RunningTotal {
        total: Counts,
        last: Counts,
    },
    /// Either of those, whole, with counts in a form that no known release writes.
    UnreadableCounts,
    /// From an event, since `response_item` also gives injected context as the user's.
    Message(Dialect, Role),
    ToolCall,
    /// The start of a review, which a thread of its own carries out.
    Review,
    /// One that the service did has no summary in plain text.
    Compaction {
        by_service: bool,
    },
}

#[derive(Clone, Copy)]
pub(crate) enum Dialect {
    Event,
    Item,
}

#[derive(Clone, Copy, PartialEq, Hash)]
pub(crate) enum Role {
    User,
    Assistant,
}

/// Cache reads and writes are part of the input, and reasoning is part of the output.
#[derive(Deserialize, Clone, Copy, Default, PartialEq, Eq, Hash)]
pub(crate) struct Counts {
    input_tokens: u64,
    #[serde(default)]
    cached_input_tokens: u64,
    #[serde(default)]
    cache_write_input_tokens: u64,
    output_tokens: u64,
}

impl From<Counts> for Tokens {
    fn from(counts: Counts) -> Self {
        Self {
            responses: 1,
            input: counts.input_tokens,
            cached_input: counts.cached_input_tokens,
            cache_write_input: counts.cache_write_input_tokens,
            output: counts.output_tokens,
        }
    }
}

#[derive(Deserialize)]
struct Info {
    total_token_usage: Counts,
    last_token_usage: Counts,
}

impl Line {
    /// With its time, if that is wanted. `None` for a line that is torn, or that counts for nothing.
    pub fn parse(line: &[u8], timed: bool) -> Option<(Self, Option<Timestamp>)> {
        if counts_for_nothing(line).unwrap_or(false) {
            return None;
        }
        let record = Record::parse(line)?;
        let time = timed.then(|| record.timestamp.parse::<&str>()?.parse().ok()).flatten();
        Some((Self::of(&record)?, time))
    }

    fn of(Record { kind, payload, .. }: &Record) -> Option<Self> {
        let unreadable = |counts: Field| (!counts.raw().is_empty()).then_some(Self::UnreadableCounts);
        Some(match (*kind, payload.kind, payload.item.as_ref().map_or("", |item| item.kind)) {
            ("session_meta", ..) => Self::Meta {
                id: payload.id.string(),
                parent: payload.forked_from_id.string(),
                refers_to_parent: !payload.history_base.raw().is_empty(),
                is_review: payload
                    .source
                    .parse::<Value>()
                    .is_some_and(|source| source["subagent"] == "review"),
            },
            ("turn_context", ..) | ("event_msg", "task_started", _) => {
                Self::Turn { turn: payload.turn_id.string(), model: payload.model.string() }
            }
            ("event_msg", "thread_settings_applied", _) => {
                let settings: Payload = payload.thread_settings.parse()?;
                Self::Settings { model: settings.model.string(), tier: settings.service_tier.string() }
            }
            ("compacted", ..) => {
                Self::Compaction { by_service: matches!(payload.message.raw(), "" | "\"\"") }
            }
            ("event_msg", "entered_review_mode", _)
            | ("event_msg", "item_completed", "EnteredReviewMode") => Self::Review,
            ("token_usage_record", ..) => {
                let Some(usage) = payload.usage.parse() else { return unreadable(payload.usage) };
                // With no id to go by, the `token_count` that follows is counted instead.
                let response = payload.response_id.string().filter(|id| !id.is_empty())?;
                Self::Response { response, model: payload.model.string(), usage }
            }
            ("event_msg", "token_count", _) => {
                let Some(info) = payload.info.parse::<Info>() else { return unreadable(payload.info) };
                Self::RunningTotal { total: info.total_token_usage, last: info.last_token_usage }
            }
            ("event_msg", "user_message", _) => Self::Message(Dialect::Event, Role::User),
            ("event_msg", "agent_message", _) => Self::Message(Dialect::Event, Role::Assistant),
            ("event_msg", "item_completed", "UserMessage") => Self::Message(Dialect::Item, Role::User),
            ("event_msg", "item_completed", "AgentMessage") => Self::Message(Dialect::Item, Role::Assistant),
            ("response_item", kind, _) if kind.ends_with("_call") => Self::ToolCall,
            _ => return None,
        })
    }
}

/// Spares the parser most of a rollout's bytes, which are tools' output and prompts. It knows only
/// the layout that Codex writes, where each record's type comes before its content.
fn counts_for_nothing(line: &[u8]) -> Option<bool> {
    let (kind, rest) = next_type(line)?;
    let inner = || next_type(rest.strip_prefix(b",\"payload\":")?);
    Some(match kind {
        b"session_meta" | b"turn_context" | b"token_usage_record" | b"compacted" => false,
        b"response_item" => !inner()?.0.ends_with(b"_call"),
        b"event_msg" => match inner()? {
            (b"item_completed", rest) => {
                let item = rest
                    .get(memchr(b'{', rest)?..)
                    .filter(|item| rest[..rest.len() - item.len()].ends_with(b"\"item\":"))?;
                !matches!(next_type(item)?.0, b"UserMessage" | b"AgentMessage" | b"EnteredReviewMode")
            }
            (kind, _) => !matches!(
                kind,
                b"token_count"
                    | b"task_started"
                    | b"thread_settings_applied"
                    | b"entered_review_mode"
                    | b"user_message"
                    | b"agent_message"
            ),
        },
        _ => true,
    })
}

/// The `type` of the object that `json` starts with, and what follows it, if it comes before any
/// nested object.
fn next_type(json: &[u8]) -> Option<(&[u8], &[u8])> {
    const KEY: &[u8] = b"\"type\":\"";
    let fields = json.strip_prefix(b"{")?;
    let start = fields.iter().take_while(|byte| **byte != b'{').enumerate().position(|(at, byte)| {
        *byte == b'"' && (at == 0 || fields[at - 1] == b',') && fields[at..].starts_with(KEY)
    })?;
    let value = &fields[start + KEY.len()..];
    let end = memchr(b'"', value)?;
    Some((&value[..end], &value[end + 1..]))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn bulky_lines_are_passed_over_by_their_start() {
        for start in [
            r#"{"timestamp":"","type":"world_state""#,
            r#"{"timestamp":"","type":"response_item","payload":{"type":"function_call_output""#,
            r#"{"type":"event_msg","payload":{"type":"item_completed","turn_id":"","item":{"type":"Reasoning""#,
        ] {
            assert_eq!(counts_for_nothing(start.as_bytes()), Some(true), "{start}");
        }
    }
}
