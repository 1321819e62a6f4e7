//! Turns a transcript into a chat.
//!
//! Only `user` and `assistant` records and queued replies count. Other kinds hold messages too,
//! as copies of what was sent to the model.

mod early_answer;
mod live_status;

use std::mem;
use std::path::Path;

use pinspike_contract::{Error, Event, Result, Transcript, TurnState};
use pinspike_kit::surrogates::mended;
use pinspike_kit::transcript::chat::{self, Chat, Dialect};
use serde::Deserialize;
use serde_json::value::RawValue;

use self::early_answer::{Order, Start};
use crate::transcript::record::{Block, Content, Record};
use crate::transcript::user_input::{self, UserInput};

pub(crate) fn read(path: &Path, offset: u64) -> Result<Transcript> {
    let is_subagent = path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"agent-"));
    if is_subagent { read_chain::<true>(path, offset) } else { read_chain::<false>(path, offset) }
}

fn read_chain<const SIDE: bool>(path: &Path, offset: u64) -> Result<Transcript> {
    let (mut transcript, chain) = chat::read::<Chain<SIDE>>(path, offset)?;
    if offset == 0 && transcript.events.is_empty() && transcript.skipped > 0 {
        if transcript.session.is_none() && !chain.saw_bookkeeping {
            return Err(Error::invalid(
                path,
                None,
                "not a Claude Code transcript: it has no record of a session",
            ));
        }
        if chain.saw_turn_end {
            return Err(Error::invalid(
                path,
                None,
                "it has turns, but no message that this reader understands",
            ));
        }
    }
    if let (Some(session), Some(asked)) = (&transcript.session, &chain.unanswered_since)
        && live_status::went_idle(path, session, asked)
    {
        transcript.state = TurnState::Idle;
    }
    Ok(transcript)
}

/// The main chain of messages or, in a subagent's own file, the side chain.
#[derive(Default)]
struct Chain<const SIDE: bool> {
    start: Start,
    named: bool,
    saw_bookkeeping: bool,
    saw_turn_end: bool,
    /// The time of the last prompt, until the model answers it.
    unanswered_since: Option<String>,
}

impl<const SIDE: bool> Dialect for Chain<SIDE> {
    fn record(&mut self, line: &[u8], chat: &mut Chat) {
        let line = &*mended(line);
        let record = Record::parse(line);
        let (earlier, later) = match self.start.place(line, record.as_ref()) {
            Order::Later => return chat.set_state(TurnState::Working),
            Order::Now => (Vec::new(), Vec::new()),
            Order::Before(held) => (Vec::new(), held),
            Order::After(held) => (held, Vec::new()),
        };
        earlier.iter().for_each(|line| self.record(line, chat));
        self.take(line, record, chat);
        later.iter().for_each(|line| self.record(line, chat));
    }
}

impl<const SIDE: bool> Chain<SIDE> {
    fn take(&mut self, line: &[u8], record: Option<Record>, chat: &mut Chat) {
        let known = match record.or_else(|| Record::after_tear(line).inspect(|_| chat.skip())) {
            Some(record) => self.add(record, chat).is_some(),
            // Some bookkeeping uses a message's field names for other things.
            None => serde_json::from_slice(line).is_ok_and(|Kind { r#type }| BOOKKEEPING.contains(&r#type)),
        };
        if !known {
            chat.skip();
        }
    }
}

#[derive(Deserialize)]
struct Kind<'a> {
    r#type: &'a str,
}

/// Each method gives `None` for a record that is unknown, or lacks what its kind should hold.
impl<const SIDE: bool> Chain<SIDE> {
    fn add(&mut self, mut record: Record, chat: &mut Chat) -> Option<()> {
        if record.is_sidechain && !SIDE {
            return Some(());
        }
        if !self.named
            && let (Some(session), Some(cwd)) = (record.session_id, record.cwd.take())
        {
            chat.identify(session, Some(cwd.into()));
            self.named = true;
        }
        match record.kind {
            "user" => self.add_user(record, chat)?,
            "assistant" => self.add_assistant(record, chat)?,
            "attachment" => {
                if let Some(text) = user_input::in_attachment(&record.attachment) {
                    chat.push(Event::User { text });
                }
            }
            "system" if record.subtype == Some("turn_duration") => {
                self.saw_turn_end = true;
                chat.set_state(TurnState::Idle);
            }
            other => {
                BOOKKEEPING.contains(&other).then_some(())?;
                self.saw_bookkeeping = true;
            }
        }
        Some(())
    }

    fn add_user(&mut self, record: Record, chat: &mut Chat) -> Option<()> {
        let (blocks, timestamp) = (&record.message.content.0, record.timestamp);
        let is_first = record.parent_uuid.is_none();
        blocks.first()?;
        blocks.iter().for_each(|block| add_result(block, chat));
        match user_input::in_message(record) {
            UserInput::Prompt(text) => {
                // A follower may not resume from the first prompt, as its answer can lie before it.
                if is_first {
                    chat.set_state(TurnState::Working)
                } else {
                    chat.begin_turn()
                }
                chat.push(Event::User { text });
                self.unanswered_since = timestamp.map(str::to_owned);
            }
            UserInput::Interrupt(text) => {
                chat.set_state(TurnState::Idle);
                chat.push(Event::Interrupted { text });
                self.unanswered_since = None;
            }
            UserInput::Notice => chat.set_state(TurnState::Working),
            UserInput::Nothing => {}
        }
        Some(())
    }

    fn add_assistant(&mut self, mut record: Record, chat: &mut Chat) -> Option<()> {
        self.unanswered_since = None;
        // Filler that keeps the roles alternating, which the user never sees.
        if record.message.is_synthetic() && !record.is_api_error_message {
            chat.set_state(TurnState::Idle);
            return Some(());
        }
        // A run with no terminal records no `turn_duration`. Each block of a response has its own
        // record and the response's `stop_reason`, so the turn ends at the text and not the thinking.
        let is_last = matches!(record.message.stop_reason, Some("end_turn" | "stop_sequence" | "refusal"));
        for block in mem::take(&mut record.message.content.0) {
            chat.set_state(if is_last && block.kind == "text" {
                TurnState::Idle
            } else {
                TurnState::Working
            });
            match block.kind {
                "text" => chat.push(Event::Assistant { text: block.text? }),
                "thinking" => {
                    let summary = block.thinking.filter(|summary| !summary.is_empty());
                    summary.into_iter().for_each(|text| chat.push(Event::Thinking { text }));
                }
                "redacted_thinking" => {}
                kind if kind.ends_with("tool_use") => chat.push(Event::Tool {
                    text: block.input?.get().to_owned(),
                    name: block.name?.to_owned(),
                    call_id: block.id?.to_owned(),
                    output: None,
                }),
                // The service runs some tools itself.
                kind if kind.ends_with("tool_result") => add_result(&block, chat),
                _ => chat.skip(),
            }
        }
        Some(())
    }
}

fn add_result(block: &Block, chat: &mut Chat) {
    let text = |raw: &RawValue| match Content::of(raw) {
        Some(content) => content.texts().reduce(|all, more| all + "\n" + &more).unwrap_or_default(),
        None => raw.get().to_owned(),
    };
    if let Some(call) = block.tool_use_id {
        chat.output(call, block.content.map(text).unwrap_or_default());
    }
}

/// Kinds of record that are known, and add nothing to a chat.
const BOOKKEEPING: &[&str] = &[
    "system",
    "mode",
    "permission-mode",
    "file-history-snapshot",
    "queue-operation",
    "last-prompt",
    "api-request",
    "api-request-blob",
    "api-request-route",
    "api-request-shape",
    "atis-latch",
    "cost-state",
    "tools-used",
    "progress",
    "summary",
    "ai-title",
    "custom-title",
    "tag",
    "agent-name",
    "agent-color",
    "agent-setting",
    "attribution-snapshot",
    "bridge-session",
    "content-replacement",
    "file-history-delta",
    "fork-context-ref",
    "isolation-latch",
    "pr-link",
    "relocated",
    "worktree-state",
];
