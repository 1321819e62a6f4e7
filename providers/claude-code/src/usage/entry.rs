//! The little that metering needs from a transcript's line.

use std::sync::LazyLock;

use jiff::Timestamp;
use memchr::memmem::Finder;
use pinspike_kit::surrogates::mended;
use pinspike_kit::transcript::Id;
use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::value::RawValue;

use super::counts::{Counts, UNNAMED_MODEL};
use crate::transcript::record::Record;
use crate::transcript::user_input::{self, UserInput};

/// What one record adds.
#[derive(Default)]
pub(super) struct Entry {
    pub time: Option<Timestamp>,
    /// The record's id, which a fork keeps, if it is a message.
    pub message: Option<Id>,
    pub tool_calls: Vec<Id>,
    pub news: Option<News>,
}

pub(super) enum News {
    Block(Box<Block>),
    /// A subagent's last response, as its parent was told of it.
    FinalOutput(Id, u64),
    Compaction(Id),
    /// Claude Code made a request of its own, for this purpose and to this model.
    Asked {
        purpose: String,
        model: String,
    },
    Answered {
        purpose: String,
        id: Id,
        counts: Box<Counts>,
    },
    UnreadableCounts,
    TornCounts,
}

/// The record of one block of a response, which repeats the counts so far.
pub(super) struct Block {
    pub record: Id,
    /// The message's id and the request's. A gateway may repeat the one and drop the other.
    pub response: Id,
    pub agent: Id,
    pub model: String,
    pub counts: Counts,
    pub finished: bool,
}

/// The id by which a subagent's unfinished response meets the counts that its parent was given.
pub(super) fn in_agent(agent: Id, counts: &Counts) -> Id {
    Id::of((agent, counts.inputs()))
}

impl Entry {
    /// `None` for a line that counts for nothing. A message's time is read only if it is `timed`.
    pub fn parse(line: &[u8], timed: bool) -> Option<Self> {
        if !may_count(line) {
            return None;
        }
        let line = &*mended(line);
        let Some(record) = Record::parse(line) else { return Self::of_damaged(line, timed) };
        Self::of(record, timed)
    }

    fn of_damaged(line: &[u8], timed: bool) -> Option<Self> {
        let news = match serde_json::from_slice::<IgnoredAny>(line) {
            Ok(_) => News::UnreadableCounts,
            Err(_) => News::TornCounts,
        };
        match Record::after_tear(line) {
            Some(record) => Self::of(record, timed),
            None => (has(line, &ASSISTANT) && has(line, &USAGE))
                .then(|| Self { news: Some(news), ..Self::default() }),
        }
    }

    fn of(record: Record, timed: bool) -> Option<Self> {
        let time = record.timestamp.filter(|_| timed || !matches!(record.kind, "user" | "assistant"));
        let (mut entry, id) = (
            Self { time: time.and_then(|time| time.parse().ok()), ..Self::default() },
            record.uuid.map(Id::of),
        );
        match record.kind {
            "assistant" if !record.message.is_synthetic() => {
                let blocks = || record.message.content.0.iter();
                let calls = blocks().filter(|block| block.kind.ends_with("tool_use"));
                entry.message = id.filter(|_| blocks().any(|block| block.kind == "text"));
                // A gateway may repeat a call's id too.
                entry.tool_calls = calls.map(|block| Id::of((id, block.id))).collect();
                entry.news = Some(block(record).map_or(News::UnreadableCounts, News::Block));
            }
            "user" => {
                entry.news = record.tool_use_result.and_then(final_output);
                entry.message = id.filter(|_| matches!(user_input::in_message(record), UserInput::Prompt(_)));
            }
            "attachment" if record.attachment.kind == "model_call" => entry.news = own_request(&record),
            "attachment" => entry.message = user_input::in_attachment(&record.attachment).and(id),
            "system" if record.subtype == Some("compact_boundary") => entry.news = id.map(News::Compaction),
            _ => return None,
        }
        Some(entry)
    }
}

fn block(record: Record) -> Option<Box<Block>> {
    let Record { uuid, request_id, request_ref, agent_id, message, .. } = record;
    Some(Box::new(Block {
        record: Id::of((uuid, message.id)),
        response: Id::of((message.id.or(uuid), request_ref.or(request_id))),
        agent: Id::of(agent_id),
        counts: Counts::parse(message.usage?)?,
        finished: message.stop_reason.is_some(),
        model: message.model.unwrap_or_else(|| UNNAMED_MODEL.to_owned()),
    }))
}

fn final_output(result: &RawValue) -> Option<News> {
    #[derive(Deserialize)]
    #[serde(rename_all = "camelCase")]
    struct Report<'a> {
        agent_id: &'a str,
        usage: Counts,
    }
    let Report { agent_id, usage } = serde_json::from_str(result.get()).ok()?;
    Some(News::FinalOutput(in_agent(Id::of(Some(agent_id)), &usage), usage.output_tokens))
}

fn own_request(Record { uuid, attachment, .. }: &Record) -> Option<News> {
    #[derive(Deserialize)]
    struct Call<'a> {
        model: Option<String>,
        #[serde(borrow)]
        usage: Option<&'a RawValue>,
    }
    let purpose = serde_json::from_str(attachment.source?.get()).ok()?;
    let call: Call = serde_json::from_str(attachment.sent.or(attachment.came)?.get()).ok()?;
    if attachment.sent.is_some() {
        return Some(News::Asked { purpose, model: call.model? });
    }
    Some(match Counts::parse(call.usage?) {
        Some(counts) => News::Answered { purpose, id: Id::of(uuid), counts: Box::new(counts) },
        None => News::UnreadableCounts,
    })
}

type Mark = LazyLock<Finder<'static>>;

// In a string, these quotes would be escaped.
static ASSISTANT: Mark = Mark::new(|| Finder::new(r#""assistant""#));
static USAGE: Mark = Mark::new(|| Finder::new(r#""usage""#));
static TYPE: Mark = Mark::new(|| Finder::new(r#""type":""#));
static TEXT: Mark = Mark::new(|| Finder::new(r#""text""#));
static RECORD: Mark = Mark::new(|| Finder::new(r#"{"parentUuid":"#));
static RESULT: Mark = Mark::new(|| Finder::new(r#""content":[{"tool_use_id":"#));

fn has(line: &[u8], mark: &Mark) -> bool {
    mark.find(line).is_some()
}

/// Spares parsing most of a transcript's bytes, which are context and tools' results. It knows only
/// the layout that Claude Code writes, and lets any other through.
fn may_count(line: &[u8]) -> bool {
    let head = &line[..line.len().min(400)];
    let Some(at) = TYPE.find(head) else { return true };
    let (before, kind) = (&head[..at], &head[at + TYPE.needle().len()..]);
    let is_any = |kinds: &[&str]| kinds.iter().any(|known| kind.starts_with(known.as_bytes()));
    let counts = if before == b"{" {
        is_any(&["user", "assistant", "attachment", "system"])
    } else if before.ends_with(br#","attachment":{"#) {
        is_any(&["queued_command", "model_call"])
    } else {
        !is_any(&["user\""]) || !has(head, &RESULT) || has(line, &TEXT) || has(line, &USAGE)
    };
    // A resumed session may have written on the end of a torn line.
    counts || has(&line[1..], &RECORD)
}
