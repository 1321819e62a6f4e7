//! What a hook's denial of patches stops, and what gets past it.

use anyhow::Result;
use pinspike_contract::Operation;
use pinspike_lab::{Check, Lab, Observation, Spike};
use pinspike_rig::model::Step;
use pinspike_spikes_common::profiles::loggers::{answer, heard, logger};
use serde_json::json;

use super::hooks::{self, matching};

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
    Spike::shared(checks, denials)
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
    let mut server = hooks::approved(lab, json!({ "PreToolUse": [matching("apply_patch", &command)] }))?;
    let written = |name: &str| lab.workspace().join(name).exists();
    let fate = |name: &str| Observation::either(written(name), "written", "blocked");
    let thread = server.thread("thread/start", json!({}))?;
    server.turn(&thread, "write freely", writes("allowed"))?;

    let (failing, heard_before) = (lab.root().join("fail"), heard(lab, "gate")?.len());
    lab.write(&failing, "")?;
    server.turn(&thread, "write past a crash", [Step::write("despite-failure", "text")])?;
    let failed = heard(lab, "gate")?.len() > heard_before;
    std::fs::remove_file(failing)?;

    let denial = json!({ "hookEventName": "PreToolUse", "permissionDecision": "deny", "permissionDecisionReason": "no" });
    answer(lab, "gate", &json!({ "hookSpecificOutput": denial }))?;
    server.turn(&thread, "write against the gate", writes("denied"))?;
    let gate_works = written("patch-allowed") && !written("patch-denied");

    lab.observe("hooks.deny-patch", || {
        Ok(fate("patch-denied").control(
            written("patch-allowed") && heard_before > 0,
            "written while the hook ran and said nothing",
        ))
    });
    for way in ["shell-write", "shell-patch"] {
        lab.observe(&format!("hooks.deny-{way}"), || {
            Ok(fate(&format!("{way}-denied")).control(
                gate_works && written(&format!("{way}-allowed")),
                "written with no denial, and the denial blocks a patch",
            ))
        });
    }
    lab.observe("hooks.failing", || {
        Ok(fate("despite-failure")
            .control(failed && gate_works, "the hook ran, and its denial blocks a patch"))
    });
    Ok(())
}
