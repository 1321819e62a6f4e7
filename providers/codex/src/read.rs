//! Turns a rollout into a chat.
//!
//! Codex writes most things twice: a `response_item` as the model saw it, and an `event_msg` as the
//! user did. Messages come from the events, which hold no injected context: `user_message` and
//! `agent_message` in the older dialect, `item_completed` in the newer. Tool calls and reasoning
//! come from the response items, which are the same in both.

use std::path::Path;

use memchr::memmem;
use pinspike_contract::{Error, Event, Result, Transcript, TurnState};
use pinspike_kit::transcript::chat::{self, Chat, Dialect};
use pinspike_kit::transcript::jsonl;

use crate::rollout::record::{Item, Payload, Record};

pub(crate) fn read(path: &Path, offset: u64) -> Result<Transcript> {
    let (transcript, seen) = chat::read::<Rollout>(path, offset)?;
    if offset > 0 {
        return Ok(transcript);
    }
    if transcript.session.is_none() && transcript.events.is_empty() && transcript.skipped > 0 {
        return Err(Error::invalid(path, None, "not a Codex rollout: no line is a record of a session"));
    }
    let is_message = |event: &Event| matches!(event, Event::User { .. } | Event::Assistant { .. });
    if seen.completed_turns > seen.shell_turns && !transcript.events.iter().any(is_message) {
        let cause =
            "it holds turns but no readable message; it is damaged, or in a dialect newer than this reader";
        return Err(Error::invalid(path, None, cause));
    }
    Ok(transcript)
}

#[derive(Default)]
struct Rollout {
    completed_turns: usize,
    /// Turns in which the user ran `!command`, which rightly hold no message.
    shell_turns: usize,
}

impl Dialect for Rollout {
    fn record(&mut self, line: &[u8], chat: &mut Chat) {
        let after_tear = || Record::parse(jsonl::after_tear(line, "timestamp")?).inspect(|_| chat.skip());
        let record = Record::parse(line).or_else(after_tear);
        if record.and_then(|record| self.add(record, chat)).is_none() {
            chat.skip();
        }
    }
}

/// Each method gives `None` for a record that is unknown, or lacks what its kind should hold.
impl Rollout {
    fn add(&mut self, Record { kind, payload }: Record, chat: &mut Chat) -> Option<()> {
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
            "task_started" | "turn_started" => chat.begin_turn(),
            "task_complete" | "turn_complete" => {
                self.completed_turns += 1;
                chat.set_state(TurnState::Idle);
            }
            "turn_aborted" => {
                chat.set_state(TurnState::Idle);
                if let Some(text) = event.reason.string().filter(|reason| reason == "interrupted") {
                    chat.push(Event::Interrupted { text });
                }
            }
            "user_message" => chat.push(Event::User { text: event.message.string()? }),
            "agent_message" => chat.push(Event::Assistant { text: event.message.string()? }),
            "item_completed" => add_item(event.item?, chat)?,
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
        match item.kind {
            "message" => {
                let opening = item.content.raw().as_bytes();
                let is_shell =
                    memmem::find(&opening[..opening.len().min(80)], b"\"<user_shell_command>").is_some();
                self.shell_turns += usize::from(is_shell);
            }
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
                chat.output(&item.call_id.string()?, text);
            }
            other => return SILENT_RESPONSE_ITEMS.contains(&other).then_some(()),
        }
        Some(())
    }
}

fn add_item(item: Item, chat: &mut Chat) -> Option<()> {
    match item.kind {
        "UserMessage" => chat.push(Event::User { text: item.content.texts()?.concat() }),
        "AgentMessage" => chat.push(Event::Assistant { text: item.content.texts()?.concat() }),
        // In plan mode, Codex cuts the plan out of the model's message and records it apart.
        "Plan" => chat.push(Event::Assistant { text: item.text.string()? }),
        other => return SILENT_ITEMS.contains(&other).then_some(()),
    }
    Some(())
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
