//! Which hooks.json files Codex loads, from its own list of hooks.

use anyhow::{Context, Result, ensure};
use pinspike_contract::Operation;
use pinspike_lab::{Check, ItemKind, Lab, Observation, Spike};
use serde_json::{Map, json};

use super::setup::{self, group, matching};
use crate::app_server::Server;
use crate::rollout::text;

/// The events that some agent CLI is known to have.
const CANDIDATE_EVENTS: &str = "Interrupt Notification PermissionRequest PostCompact PostToolUse PostToolUseFailure \
    PreCompact PreModelRequest PreToolUse SessionEnd SessionStart Stop StopFailure SubagentStart SubagentStop UserPromptSubmit";

pub fn spike() -> Spike {
    let checks = [
        Check::fact("hooks.hash", "What is Codex's hash of a fixed declaration?")
            .why("Where two releases give the same hash, approvals survive the upgrade."),
        Check::fact("hooks.unknown-top-key", "What does `_owner` at the top of hooks.json do?")
            .why("Tools mark the file as theirs with such a key. Once it is rejected, no hook runs.")
            .informs(Operation::Deploy),
        Check::fact("hooks.description-key", "What does `description` at the top of hooks.json do?")
            .why("It is the one place for a note, since JSON has no comments.")
            .informs(Operation::Deploy),
        Check::fact("hooks.bom", "What does a byte order mark in hooks.json do?")
            .why("Windows editors add one unasked.")
            .informs(Operation::Deploy),
        Check::fact(
            "hooks.known-events",
            "Of the events that agent CLIs have, which does Codex load hooks for?",
        )
        .why("A hook on any other event is passed over without a word.")
        .relied_on("providers/codex/src/events.rs")
        .words("hook event", ItemKind::Value),
    ];
    Spike::facts(checks, listings)
}

fn listings(lab: &Lab) -> Result<()> {
    let server = Server::start(lab)?;
    let list = |file: String| {
        lab.write(setup::path(lab), file)?;
        server.hooks()
    };
    let events = json!({ "PreToolUse": [matching("Bash", "true"), matching("Bash", "false")] });
    let plain = list(json!({ "hooks": events }).to_string())?;
    lab.observe("hooks.hash", || {
        let hashes: Vec<_> = plain.iter().map(|hook| text(hook, "currentHash")).collect();
        Ok(Observation::seen(*hashes.first().context("no hook is listed")?)
            .citing("declaration", format!("PreToolUse: {}", events["PreToolUse"][0])))
    });
    for (id, file) in [
        ("hooks.unknown-top-key", json!({ "_owner": "someone", "hooks": events }).to_string()),
        ("hooks.description-key", json!({ "description": "a note", "hooks": events }).to_string()),
        ("hooks.bom", format!("\u{feff}{}", json!({ "hooks": events }))),
    ] {
        lab.observe(id, || {
            let loaded = list(file)?.len();
            Ok(Observation::whether(loaded > 0, "ignored", "rejected")
                .citing("hooks/list", format!("{loaded} of 2 hooks"))
                .control_as("without it", ["2 of 2 hooks", "fewer"], plain.len() == 2))
        });
    }
    lab.observe("hooks.known-events", || {
        let candidates = || CANDIDATE_EVENTS.split(' ').chain(["MadeUp"]);
        let events: Map<_, _> = candidates().map(|event| (event.to_owned(), json!([group(event)]))).collect();
        let listed = list(json!({ "hooks": events }).to_string())?;
        let loaded: Vec<_> = listed.iter().map(|hook| text(hook, "command")).collect();
        ensure!(!loaded.is_empty(), "no hook is listed");
        Ok(Observation::words(loaded.iter().copied()).control(
            "a made-up event",
            "passed over",
            if loaded.contains(&"MadeUp") { "loaded" } else { "passed over" },
        ))
    });
    Ok(())
}
