//! The little that metering needs from a rollout's line.

use std::borrow::Cow;

use memchr::memchr;
use pinspike_contract::Tokens;
use serde::Deserialize;
use serde::de::IgnoredAny;

/// A string that is borrowed from the line unless it holds an escape.
#[derive(Deserialize, Default)]
pub(super) struct Text<'a>(#[serde(borrow)] pub Cow<'a, str>);

#[derive(Deserialize)]
pub(super) struct Line<'a> {
    #[serde(rename = "type", borrow)]
    pub kind: Text<'a>,
    #[serde(borrow)]
    pub payload: Payload<'a>,
}

/// The fields of all the kinds of record that count, so that one pass reads any of them.
#[derive(Deserialize)]
pub(super) struct Payload<'a> {
    #[serde(rename = "type", borrow, default)]
    pub kind: Text<'a>,
    #[serde(borrow)]
    pub id: Option<Text<'a>>,
    #[serde(borrow)]
    pub forked_from_id: Option<Text<'a>>,
    pub history_base: Option<IgnoredAny>,
    #[serde(borrow)]
    pub turn_id: Option<Text<'a>>,
    #[serde(borrow)]
    pub response_id: Option<Text<'a>>,
    #[serde(borrow)]
    pub model: Option<Text<'a>>,
    pub thread_settings: Option<Settings>,
    #[serde(borrow)]
    pub item: Option<Item<'a>>,
    pub usage: Option<Counts>,
    pub info: Option<Running>,
}

#[derive(Deserialize)]
pub(super) struct Settings {
    pub model: Option<String>,
}

#[derive(Deserialize)]
pub(super) struct Item<'a> {
    #[serde(rename = "type", borrow)]
    pub kind: Text<'a>,
}

#[derive(Deserialize)]
pub(super) struct Running {
    pub total_token_usage: Counts,
    pub last_token_usage: Counts,
}

/// Cached tokens are part of the input, and reasoning is part of the output.
#[derive(Deserialize, Clone, Copy, Default, PartialEq, Eq, Hash)]
#[serde(default)]
pub(super) struct Counts {
    input_tokens: u64,
    cached_input_tokens: u64,
    output_tokens: u64,
}

impl From<Counts> for Tokens {
    fn from(counts: Counts) -> Self {
        Self {
            responses: 1,
            input: counts.input_tokens,
            cached_input: counts.cached_input_tokens,
            output: counts.output_tokens,
        }
    }
}

impl<'a> Line<'a> {
    /// `None` for a line that is torn, or that plainly counts for nothing.
    pub fn parse(line: &'a [u8]) -> Option<Self> {
        if counts_for_nothing(line).unwrap_or(false) {
            return None;
        }
        serde_json::from_slice(line).ok()
    }
}

/// Spares the parser most of a rollout's bytes, which are tools' output and prompts. It knows only
/// the layout that Codex writes, where each record's type comes before its content.
fn counts_for_nothing(line: &[u8]) -> Option<bool> {
    let (kind, rest) = next_type(line)?;
    let inner = || next_type(rest.strip_prefix(b",\"payload\":")?);
    Some(match kind {
        b"session_meta" | b"turn_context" | b"token_usage_record" => false,
        b"response_item" => !inner()?.0.ends_with(b"_call"),
        b"event_msg" => match inner()? {
            (b"item_completed", rest) => {
                let item = rest
                    .get(memchr(b'{', rest)?..)
                    .filter(|item| rest[..rest.len() - item.len()].ends_with(b"\"item\":"))?;
                !matches!(next_type(item)?.0, b"UserMessage" | b"AgentMessage")
            }
            (kind, _) => !matches!(
                kind,
                b"token_count"
                    | b"task_started"
                    | b"thread_settings_applied"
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
