//! How to make Claude Code show all that it sends and stores.

use std::process::Command;

use anyhow::Result;
use pinspike_lab::{ItemKind, Lab};
use pinspike_rig::model::Step;
use pinspike_spikes_common::seen::{MCP_SERVER, Reading, Seen};
use serde_json::json;

use crate::client;
use crate::home::{self, QUIET, SETTINGS, STATE, hook_group};

pub static SEEN: Seen = Seen {
    furnish,
    for_session,
    asking_shell: |command| Step::shell(command),
    question: |_| Step::ask("Which colour?", ["red", "blue"]),
    show_all_tools: |cli| {
        cli.env("ENABLE_TOOL_SEARCH", "false");
    },
    tools: |request| {
        client::tools(request)
            .filter_map(|tool| Some((tool["name"].as_str()?.to_owned(), tool["input_schema"].clone())))
            .collect()
    },
    list_hidden_tools: |_| None,
    reading: Reading {
        opaque: &["input_schema", "schema", "shape", "snapshot"],
        // The first is sent on a timer, and the second holds whichever messages were not yet stored.
        unsteady: &["tool_progress", "api-request-blob"],
        lists: &[
            ("tools", ItemKind::Tool),
            ("agents", ItemKind::Value),
            ("capabilities", ItemKind::Value),
            ("slash_commands", ItemKind::Value),
        ],
    },
};

/// `Notification` is left out, since a timer fires it.
const EVENTS: &str = "SessionStart UserPromptSubmit PreToolUse PermissionRequest PostToolUse PostToolUseFailure \
    SubagentStart SubagentStop Stop StopFailure SessionEnd";

fn furnish(lab: &Lab, hook: &str) -> Result<()> {
    home::edit(lab.home(), STATE, |state| {
        state["mcpServers"][MCP_SERVER] = json!({ "command": "pinspike-mcp" });
    })?;
    home::edit(lab.home(), SETTINGS, |settings| {
        settings["hooks"] = EVENTS.split(' ').map(|event| (event, json!([hook_group(hook)]))).collect();
        settings["permissions"]["allow"] = json!([format!("mcp__{MCP_SERVER}")]);
    })
}

/// The last two make it wait for the MCP server, and for the hook at the session's end.
fn for_session(cli: &mut Command) {
    cli.envs(QUIET).envs([
        ("CLAUDE_CODE_MAX_RETRIES", "1"),
        ("MCP_CONNECTION_NONBLOCKING", "false"),
        ("CLAUDE_CODE_SESSIONEND_HOOKS_TIMEOUT_MS", "20000"),
    ]);
}
