//! What a hook's denial of patches stops, and what gets past it.

use anyhow::{Result, ensure};
use pinspike_contract::Operation;
use pinspike_lab::{Check, Lab, Observation, Spike};
use pinspike_rig::model::Step;
use pinspike_spikes_common::hooks::loggers::{answer, logged, logger};
use serde_json::json;

use super::setup::{self, matching};

pub fn spike() -> Spike {
    let checks = [
        Check::fact("hooks.deny-patch", "What becomes of a patch that a hook denies?")
            .why("Every edit gate rests on this.")
            .informs(Operation::Hook),
        Check::fact(
            "hooks.deny-shell-write",
            "What becomes of `cat > f` in the shell, under a hook that denies patches?",
        )
        .why("A gate on edits does not see what the shell writes.")
        .informs(Operation::Hook),
        Check::fact(
            "hooks.deny-shell-patch",
            "What becomes of `apply_patch <<X` in the shell, under a hook that denies patches?",
        )
        .why("Models often send patches this way.")
        .informs(Operation::Hook),
        Check::fact("hooks.failing", "What becomes of an edit whose hook exits 1?")
            .why("A gate that crashes is open, so it must deny when it cannot tell."),
    ];
    Spike::facts(checks, denials)
}

/// Three ways to write a file, each to a name that ends in `round`.
fn writes(round: &str) -> [Step; 3] {
    [
        Step::write(format!("patch-{round}"), "text"),
        Step::shell(format!("echo text | cat > shell-write-{round}")),
        Step::shell(format!(
            "apply_patch <<'X'\n*** Begin Patch\n*** Add File: shell-patch-{round}\n+text\n*** End Patch\nX"
        )),
    ]
}

fn denials(lab: &Lab) -> Result<()> {
    let command = format!("{}; [ ! -e ../fail ]", logger("gate"));
    let server = setup::approved(lab, json!({ "PreToolUse": [matching("apply_patch", &command)] }))?;
    let written = |name: &str| lab.workspace().join(name).exists();
    let thread = server.thread("thread/start", json!({}))?;
    server.turn(&thread, "write freely", writes("allowed"))?;

    let (failing, logged_before) = (lab.root().join("fail"), logged(lab, "gate")?.len());
    lab.write(&failing, "")?;
    server.turn(&thread, "write past a crash", [Step::write("despite-failure", "text")])?;
    ensure!(logged(lab, "gate")?.len() > logged_before, "the failing hook did not run");
    std::fs::remove_file(failing)?;

    let denial = json!({ "hookEventName": "PreToolUse", "permissionDecision": "deny", "permissionDecisionReason": "no" });
    answer(lab, "gate", &json!({ "hookSpecificOutput": denial }))?;
    server.turn(&thread, "write against the gate", writes("denied"))?;

    let fate = |name: &str, way: &str| {
        Observation::whether(written(name), "written", "blocked")
            .control("while the hook says nothing", written(&format!("{way}-allowed")))
    };
    lab.observe("hooks.deny-patch", || Ok(fate("patch-denied", "patch")));
    let denied_patch = if written("patch-denied") { "written" } else { "blocked" };
    for (id, name, way) in [
        ("hooks.deny-shell-write", "shell-write-denied", "shell-write"),
        ("hooks.deny-shell-patch", "shell-patch-denied", "shell-patch"),
        ("hooks.failing", "despite-failure", "patch"),
    ] {
        lab.observe(id, || {
            Ok(fate(name, way).control("a patch that the same hook denies", "blocked", denied_patch))
        });
    }
    Ok(())
}
