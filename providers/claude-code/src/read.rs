//! Turns a transcript into a chat.
//!
//! Only `user` and `assistant` records and queued replies count. Other kinds hold messages too,
//! as copies of what was sent to the model.

mod early_answer;
mod live_status;
mod process;

use std::mem;
use std::path::Path;

use pinspike_contract::{Error, Event, Result, Transcript, TurnState};
use pinspike_kit::surrogates::mended;
use pinspike_kit::transcript::chat::{self, Chat, Dialect};
use serde::Deserialize;
use serde_json::value::RawValue;

use self::early_answer::{Order, Start};
use self::live_status::Phase;
use crate::transcript::record::{Attachment, Block, Content, Record};
use crate::transcript::user_input::{self, UserInput};

pub(crate) fn read(path: &Path, offset: u64) -> Result<Transcript> {
    let is_subagent = path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"agent-"));
    if is_subagent { read_chain::<true>(path, offset) } else { read_chain::<false>(path, offset) }
}

fn read_chain<const SIDE: bool>(path: &Path, offset: u64) -> Result<Transcript> {
    let (transcript, chain) = chat::read::<Chain<SIDE>>(path, offset)?;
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
    Ok(transcript)
}

/// The main chain of messages or, in a subagent's own file, the side chain.
#[derive(Default)]
struct Chain<const SIDE: bool> {
    start: Start,
    named: bool,
    saw_bookkeeping: bool,
    saw_turn_end: bool,
    after_caveat: bool,
    phase: Phase,
    /// The time of the record that began that phase.
    phase_since: String,
    /// The time of the record that is being read, and of the latest prompt or answer. Times are all
    /// in UTC and of one length, so they compare as text.
    now: String,
    last_message: String,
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

    fn live_state(&self, path: &Path, read: &Transcript) -> Option<TurnState> {
        live_status::state(path, read.session.as_deref()?, self.phase, self.phase_since.parse().ok()?, SIDE)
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
        // On 2.1.198, a compaction can write earlier records again, just before its own.
        if record.subtype == Some("compact_boundary") {
            chat.needs_history();
        }
        if record.uuid.is_some_and(|uuid| chat.is_repeat(uuid)) {
            return Some(());
        }
        record.timestamp.unwrap_or_default().clone_into(&mut self.now);
        match record.kind {
            "user" => self.add_user(record, chat)?,
            "assistant" => self.add_assistant(record, chat)?,
            "attachment" => self.add_attachment(&record.attachment, chat),
            "system" if record.subtype == Some("turn_duration") => {
                self.saw_turn_end = true;
                self.enter(Phase::Over, chat);
            }
            "system" => {
                self.saw_bookkeeping = true;
                self.after_caveat &= record.subtype != Some("local_command");
                if record.prevent_continuation {
                    self.enter(Phase::Over, chat);
                }
            }
            other => {
                BOOKKEEPING.contains(&other).then_some(())?;
                self.saw_bookkeeping = true;
            }
        }
        Some(())
    }

    fn enter(&mut self, phase: Phase, chat: &mut Chat) {
        self.phase = phase;
        self.phase_since.clone_from(&self.now);
        chat.set_state(phase.state());
    }

    /// A message that is older than the one before it may be a copy.
    fn check_order(&mut self, chat: &mut Chat) {
        if self.now < self.last_message {
            chat.needs_history();
        } else {
            self.last_message.clone_from(&self.now);
        }
    }

    fn add_attachment(&mut self, attachment: &Attachment, chat: &mut Chat) {
        match attachment.kind {
            "goal_status" if attachment.met == Some(false) => self.enter(Phase::Asked, chat),
            "hook_stopped_continuation" => self.enter(Phase::Over, chat),
            "max_turns_reached" => {
                chat.push(Event::Failed { text: attachment.kind.to_owned() });
                self.enter(Phase::Over, chat);
            }
            _ => user_input::in_attachment(attachment)
                .into_iter()
                .for_each(|text| chat.push(Event::User { text })),
        }
    }

    fn add_user(&mut self, record: Record, chat: &mut Chat) -> Option<()> {
        let (blocks, is_first) = (&record.message.content.0, record.parent_uuid.is_none());
        blocks.first()?;
        blocks.iter().for_each(|block| add_result(block, chat));
        let has_result = blocks.iter().any(|block| block.tool_use_id.is_some());
        match user_input::in_message(record) {
            UserInput::Prompt(text) => {
                self.check_order(chat);
                // A follower may not resume from the first prompt, as its answer can lie before it.
                if !is_first && !has_result {
                    chat.begin_turn();
                }
                self.after_caveat = false;
                self.enter(if has_result { Phase::Answering } else { Phase::Asked }, chat);
                chat.push(Event::User { text });
            }
            UserInput::Interrupt(text) => {
                self.check_order(chat);
                self.enter(Phase::Over, chat);
                chat.push(Event::Interrupted { text });
            }
            UserInput::Caveat => self.after_caveat = true,
            UserInput::CommandOutput => self.after_caveat = false,
            UserInput::ShellOutput if mem::take(&mut self.after_caveat) => {}
            UserInput::Notice | UserInput::ShellOutput => self.enter(Phase::Asked, chat),
            UserInput::Nothing => {}
        }
        Some(())
    }

    fn add_assistant(&mut self, mut record: Record, chat: &mut Chat) -> Option<()> {
        self.check_order(chat);
        // Unless it is an error, it is filler that keeps the roles alternating, which the user never sees.
        if record.is_api_error_message || record.message.is_synthetic() {
            if record.is_api_error_message {
                chat.push(Event::Failed { text: record.message.content.texts().collect() });
            }
            self.enter(Phase::Over, chat);
            return Some(());
        }
        // A run with no terminal records no `turn_duration`. Each block of a response has its own
        // record and the response's `stop_reason`, so the turn ends at the text and not the thinking.
        let is_last = matches!(record.message.stop_reason, Some("end_turn" | "stop_sequence" | "refusal"));
        for block in mem::take(&mut record.message.content.0) {
            self.enter(
                if is_last && block.kind == "text" { Phase::Answered } else { Phase::Answering },
                chat,
            );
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
    "call-started",
    "declined-call",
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
