//! Turns a rollout into a chat.
//!
//! Codex writes most things twice: a `response_item` as the model saw it, and an `event_msg` as the
//! user did. Messages come from the events, which hold no injected context: `user_message` and
//! `agent_message` in the older dialect, `item_completed` in the newer. Tool calls and reasoning
//! come from the response items, which are the same in both.

mod writer;

use std::mem;
use std::path::Path;

use pinspike_contract::{Error, Event, Result, Transcript, TurnState};
use pinspike_kit::transcript::chat::{self, Chat, Dialect};
use pinspike_kit::transcript::jsonl;

use crate::rollout::record::{Item, Payload, Record};

/// An editor puts its context first, and the user's words after the last of these.
const REQUEST_HEADING: &str = "## My request for Codex:";

pub(crate) fn read(path: &Path, offset: u64) -> Result<Transcript> {
    let (transcript, seen) = chat::read::<Rollout>(path, offset)?;
    if offset > 0 {
        return Ok(transcript);
    }
    if transcript.session.is_none() && transcript.events.is_empty() && transcript.skipped > 0 {
        return Err(Error::invalid(path, None, "not a Codex rollout: no line is a record of a session"));
    }
    let is_message = |event: &Event| matches!(event, Event::User { .. } | Event::Assistant { .. });
    // A turn may rightly hold no message: a `!` command, a compaction, or a prompt that a hook denied.
    let lacks_some = seen.answered || (seen.completed && transcript.skipped > 0);
    if lacks_some && !transcript.events.iter().any(is_message) {
        let cause =
            "it holds turns but no readable message; it is damaged, or in a dialect newer than this reader";
        return Err(Error::invalid(path, None, cause));
    }
    Ok(transcript)
}

#[derive(Default)]
struct Rollout {
    /// Whether any turn was completed, and whether one says that the model answered.
    completed: bool,
    answered: bool,
    turn: Turn,
}

#[derive(Default)]
struct Turn {
    /// Whether its prompt is in the older dialect, in which a failure may leave no error.
    is_older: bool,
    awaits_answer: bool,
    failed: bool,
    /// The user's last message, until the model is sent anything. A review's is recorded twice.
    last_prompt: Option<String>,
}

impl Dialect for Rollout {
    fn record(&mut self, line: &[u8], chat: &mut Chat) {
        let after_tear = || Record::parse(jsonl::after_tear(line, "timestamp")?).inspect(|_| chat.skip());
        let record = Record::parse(line).or_else(after_tear);
        if record.and_then(|record| self.add(record, chat)).is_none() {
            chat.skip();
        }
    }

    fn live_state(&self, path: &Path, read: &Transcript) -> Option<TurnState> {
        (read.state == TurnState::Working && writer::is_gone(path, read.session.as_deref()?)?)
            .then_some(TurnState::Idle)
    }
}

/// Each method gives `None` for a record that is unknown, or lacks what its kind should hold.
impl Rollout {
    fn add(&mut self, Record { kind, payload, .. }: Record, chat: &mut Chat) -> Option<()> {
        match kind {
            "session_meta" => chat.identify(&payload.id.string()?, payload.cwd.string().map(Into::into)),
            "event_msg" => self.add_event(payload, chat)?,
            "response_item" => self.add_response_item(payload, chat)?,
            _ => return SILENT_RECORDS.contains(&kind).then_some(()),
        }
        Some(())
    }

    fn add_event(&mut self, event: Payload, chat: &mut Chat) -> Option<()> {
        match event.kind {
            "task_started" | "turn_started" => {
                self.turn = Turn::default();
                chat.begin_turn();
            }
            "task_complete" | "turn_complete" => {
                let answered = event.last_agent_message.string().is_some_and(|answer| !answer.is_empty());
                (self.completed, self.answered) = (true, self.answered || answered);
                if let Some(error) = event.error.parse::<Payload>() {
                    self.fail(error.message.string_or_json(), chat);
                } else if self.turn.is_older && self.turn.awaits_answer && !answered {
                    self.fail(String::new(), chat);
                }
                self.turn = Turn::default();
                chat.set_state(TurnState::Idle);
            }
            "error" => self.fail(event.message.string()?, chat),
            "turn_aborted" => {
                chat.set_state(TurnState::Idle);
                if let Some(text) = event.reason.string().filter(|reason| reason == "interrupted") {
                    chat.push(Event::Interrupted { text });
                }
            }
            "user_message" => {
                self.turn.is_older = true;
                self.add_prompt(event.message.string()?, chat);
            }
            "agent_message" => {
                self.turn.awaits_answer = event.phase.parse() == Some("commentary");
                chat.push(Event::Assistant { text: event.message.string()? });
            }
            "item_completed" => self.add_item(event.item?, chat)?,
            other => return SILENT_EVENTS.contains(&other).then_some(()),
        }
        Some(())
    }

    fn add_response_item(&mut self, item: Payload, chat: &mut Chat) -> Option<()> {
        let call = |name: String, call_id, output| {
            let text = item.arguments.or(item.input).or(item.action).or(item.revised_prompt).string_or_json();
            Event::Tool { text, name, call_id, output }
        };
        let built_in = || item.kind.trim_end_matches("_call").to_owned();
        self.turn.last_prompt = None;
        match item.kind {
            "message" if item.role.parse() == Some("assistant") => {
                self.turn.awaits_answer = item.phase.parse() == Some("commentary");
            }
            "message" => {}
            "reasoning" => {
                item.summary.texts()?.into_iter().for_each(|text| chat.push(Event::Thinking { text }))
            }
            "function_call" | "custom_tool_call" => {
                chat.push(call(item.name.string()?, item.call_id.string()?, None))
            }
            "local_shell_call" | "tool_search_call" => {
                chat.push(call(built_in(), item.call_id.or(item.id).string()?, None));
            }
            // The service runs these itself, and no output follows.
            "web_search_call" | "image_generation_call" => {
                chat.push(call(
                    built_in(),
                    item.id.string().unwrap_or_default(),
                    Some(item.status.string_or_json()),
                ));
            }
            "function_call_output" | "custom_tool_call_output" | "tool_search_output" => {
                let parts = item.output.raw().starts_with('[').then(|| item.output.texts()).flatten();
                let text = parts
                    .map_or_else(|| item.output.or(item.tools).string_or_json(), |parts| join_lines(&parts));
                self.turn.awaits_answer = true;
                chat.output(&item.call_id.string()?, text);
            }
            other => return SILENT_RESPONSE_ITEMS.contains(&other).then_some(()),
        }
        Some(())
    }

    fn add_item(&mut self, item: Item, chat: &mut Chat) -> Option<()> {
        let text = match item.kind {
            "UserMessage" => return item.content.texts().map(|parts| self.add_prompt(parts.concat(), chat)),
            "AgentMessage" => item.content.texts()?.concat(),
            // In plan mode, Codex cuts the plan out of the model's message and records it apart.
            "Plan" => item.text.string()?,
            other => return SILENT_ITEMS.contains(&other).then_some(()),
        };
        self.turn.awaits_answer = false;
        chat.push(Event::Assistant { text });
        Some(())
    }

    fn add_prompt(&mut self, text: String, chat: &mut Chat) {
        self.turn.awaits_answer = true;
        if self.turn.last_prompt.as_ref() != Some(&text) {
            chat.push(Event::User { text: own_words(&text).to_owned() });
            self.turn.last_prompt = Some(text);
        }
    }

    fn fail(&mut self, text: String, chat: &mut Chat) {
        if !mem::replace(&mut self.turn.failed, true) {
            chat.push(Event::Failed { text });
        }
    }
}

/// A prompt less any context from an editor. A heading that is only mentioned, within a line, stays.
fn own_words(prompt: &str) -> &str {
    let starts_line = |&(at, _): &(usize, &str)| at == 0 || prompt[..at].ends_with('\n');
    let heading = prompt.rmatch_indices(REQUEST_HEADING).find(starts_line);
    heading.map_or(prompt, |(at, heading)| prompt[at + heading.len()..].trim())
}

/// `parts` as one text, each starting on a line of its own.
fn join_lines(parts: &[String]) -> String {
    parts.iter().fold(String::new(), |text, part| {
        let gap = if text.is_empty() || text.ends_with('\n') { "" } else { "\n" };
        text + gap + part
    })
}

// Kinds that are known, and add nothing to a chat or repeat what another record gives.

const SILENT_RECORDS: &[&str] = &[
    "turn_context",
    "token_usage_record",
    "world_state",
    "compacted",
    "dynamic_tools_updated",
    "id_allocation",
    "inter_agent_communication",
    "inter_agent_communication_metadata",
    "security_risk_score",
];

const SILENT_EVENTS: &[&str] = &[
    "token_count",
    "thread_settings_applied",
    "agent_reasoning",
    "agent_reasoning_raw_content",
    "context_compacted",
    "entered_review_mode",
    "exec_command_end",
    "exited_review_mode",
    "image_generation_end",
    "mcp_tool_call_end",
    "patch_apply_end",
    "sub_agent_activity",
    "thread_goal_updated",
    "thread_name_updated",
    "thread_rolled_back",
    "web_search_end",
];

const SILENT_RESPONSE_ITEMS: &[&str] =
    &["additional_tools", "agent_message", "compaction", "context_compaction", "ghost_snapshot"];

const SILENT_ITEMS: &[&str] = &[
    "Reasoning",
    "CommandExecution",
    "FileChange",
    "FunctionCallOutput",
    "CollabAgentToolCall",
    "ContextCompaction",
    "DynamicToolCall",
    "EnteredReviewMode",
    "ExitedReviewMode",
    "Extension",
    "HookPrompt",
    "ImageGeneration",
    "ImageView",
    "McpToolCall",
    "SubAgentActivity",
    "WebSearch",
];
