//! Which hooks fire in a turn with a shell call and a patch, and what they are told.

use anyhow::{Result, ensure};
use pinspike_contract::Operation;
use pinspike_lab::{Check, ItemKind, Lab, Observation, Spike};
use pinspike_rig::model::{Request, Step};
use pinspike_spikes_common::hooks::loggers::{logged, logger};
use regex::Regex;
use serde_json::{Value, json};

use super::setup::{self, group, matching};
use crate::client;
use crate::rollout::text;

/// The events that every release has.
pub const EVENTS: &str = "SessionStart UserPromptSubmit PreToolUse PermissionRequest PostToolUse PreCompact PostCompact \
    SubagentStart SubagentStop Stop";

pub fn spike() -> Spike {
    let checks = [
        Check::fact(
            "hooks.events",
            "Of the ten events that every release has, which fire in a turn with a tool call, in order?",
        )
        .why("Hosts take a turn's state from them."),
        Check::fact(
            "hooks.tool-names",
            "What are a shell call and a patch called, with their text under `tool_input.command`?",
        )
        .why("A gate picks its parser by the tool's name.")
        .informs(Operation::Hook),
        Check::fact("hooks.matcher-alias", "Does the matcher `Edit|Write` match a patch?")
            .why("If so, one matcher serves Codex and other CLIs.")
            .relied_on("providers/codex/src/events.rs"),
        Check::fact("hooks.groups", "When several groups match a call, which run?")
            .why("If only the first ran, a group that is appended would be dead.")
            .informs(Operation::Deploy),
        Check::fact("hooks.permission-request", "Does `PermissionRequest` fire when a call needs approval?")
            .why("It tells a host that the session is about to wait for its user."),
        Check::fact("hooks.payload-keys", "Which keys does each event's payload have?")
            .why("A hook that reads a key which has gone sees null, and usually lets the call through.")
            .informs(Operation::Hook)
            .words("hook payload", ItemKind::SentField),
        Check::fact("tools.read", "Is the model offered a tool for reading files?")
            .why("Without one, a hook that guards reads can never fire.")
            .relied_on("providers/codex/src/events.rs"),
    ];
    Spike::facts(checks, firing)
}

fn firing(lab: &Lab) -> Result<()> {
    let mut events: Value = EVENTS.split(' ').map(|event| (event, json!([group(&logger("all"))]))).collect();
    events["PreToolUse"] = json!([
        group(&logger("all")),
        matching("Edit|Write", &logger("edits")),
        matching("Bash", &logger("shell")),
        matching("Read", &logger("reads")),
    ]);
    let server = setup::approved(lab, events)?;
    let request = server
        .session("use two tools", [Step::shell("echo from-shell"), Step::write("from-patch", "text")])?;
    let (all, edits, shell, reads) =
        (logged(lab, "all")?, logged(lab, "edits")?, logged(lab, "shell")?, logged(lab, "reads")?);
    let calls: Vec<_> = all.iter().filter(|payload| payload["hook_event_name"] == "PreToolUse").collect();
    let tool_for = |marker| calls.iter().find(|call| text(&call["tool_input"], "command").contains(marker));
    ensure!(lab.workspace().join("from-patch").exists(), "the turn's patch was not applied");

    lab.observe("hooks.events", || {
        let mut order = Vec::new();
        for event in all.iter().map(|payload| text(payload, "hook_event_name")) {
            if !order.contains(&event) {
                order.push(event);
            }
        }
        Ok(Observation::seen(order.join(" ")))
    });
    lab.observe("hooks.tool-names", || {
        let names = ["from-shell", "from-patch"]
            .map(|marker| tool_for(marker).map_or("none", |call| text(call, "tool_name")));
        Ok(Observation::seen(names.join(" ")))
    });
    let unmatched = if reads.is_empty() { "misses" } else { "matches" };
    lab.observe("hooks.matcher-alias", || {
        Ok(Observation::whether(!edits.is_empty(), "matches", "misses")
            .control("`Bash`, on the shell call", !shell.is_empty())
            .control("`Read`, on either call", "misses", unmatched))
    });
    lab.observe("hooks.groups", || {
        Ok(Observation::whether(!shell.is_empty(), "all", "first")
            .citing("groups", "one with no matcher, and a later one for `Bash`")
            .control_as("the first group", ["runs", "does not run"], tool_for("from-shell").is_some()))
    });
    lab.observe("tools.read", || read_tool(&request));

    if lab.wants("hooks.permission-request") || lab.wants("hooks.payload-keys") {
        server.escalation("leave the sandbox")?;
        ensure!(server.approvals_asked() == 1, "the call did not need approval");
    }
    let with_escalation = logged(lab, "all")?;
    lab.observe("hooks.permission-request", || {
        let fired =
            |event| with_escalation[all.len()..].iter().any(|payload| payload["hook_event_name"] == event);
        Ok(Observation::whether(fired("PermissionRequest"), "fires", "silent")
            .control("`PreToolUse`, for the same call", fired("PreToolUse")))
    });
    lab.observe("hooks.payload-keys", || {
        let keys = with_escalation.iter().flat_map(|payload| {
            let keys = payload.as_object().into_iter().flat_map(|fields| fields.keys());
            keys.map(|key| format!("{}.{key}", text(payload, "hook_event_name")))
        });
        Ok(Observation::words(keys))
    });
    Ok(())
}

fn read_tool(request: &Request) -> Result<Observation> {
    // In code mode, most tools are declared in the description of `exec`.
    let body = request.body.to_string();
    let declaration = Regex::new(r"declare const tools: \{ (\w+)\(")?;
    let mut names = client::offered(request);
    names.extend(declaration.captures_iter(&body).filter_map(|found| Some(found.get(1)?.as_str())));
    let reads_files = Regex::new(r"(?i)^(read|cat)$|(read|view|open|get)_?(text_?)?files?$")?;
    let found = names.iter().find(|name| reads_files.is_match(name));
    Ok(Observation::whether(found.is_some(), "present", "absent")
        .citing("tools", found.unwrap_or(&"none is named for reading a file"))
        .control("a tool for patches, in the same list", names.contains(&"apply_patch")))
}
