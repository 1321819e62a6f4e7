//! What approval of a hook is tied to, and whether the provider reads it as the binary does.

use anyhow::{Result, ensure};
use pinspike_contract::{Operation, Refusal, Spawn};
use pinspike_lab::{Check, Lab, Observation, Spike, UnderTest, agree, demand};
use pinspike_spikes_common::hooks::loggers::{logged, logger};
use serde_json::{Value, json};

use super::setup::{self, group};
use crate::app_server::Server;
use crate::rollout::text;

pub fn spikes() -> Vec<Spike> {
    let approval = [
        Check::fact("hooks.untrusted", "What becomes of a hook that nobody approved?")
            .why("A guard that has just been deployed guards nothing.")
            .informs(Operation::Deploy),
        Check::fact("hooks.modified", "What becomes of an approved hook whose command has changed?")
            .why("Updating a guard switches it off until it is approved again.")
            .informs(Operation::Deploy),
        Check::fact(
            "hooks.trust-after-prepend",
            "What becomes of a hook's approval once a group is put before it?",
        )
        .why("A writer that inserts or removes a group switches off the hooks below it.")
        .relied_on("harness/kit/src/deploy/groups.rs"),
        Check::fact("hooks.verdict", "Does `app-server` report whether each hook is approved?")
            .why("A stored hash does not show that it still matches.")
            .believed("absent", "only the TUI can tell whether a hook is approved")
            .relied_on("providers/codex/src/approval.rs"),
    ];
    let doctor = Check::guarantee(
        "doctor.agrees",
        &[Operation::Doctor],
        "Does `doctor` give the binary's own verdict on each hook?",
    )
    .why("A hook that is reported as approved, and is skipped, leaves the user unguarded.");
    let refusal = Check::guarantee(
        "spawn.unapproved-hooks",
        &[Operation::Argv],
        "Is an unattended spawn refused while a hook awaits review, and allowed once it is approved?",
    )
    .why("The session would sit at the review dialog for ever.");
    vec![
        Spike::facts(approval, after_approval),
        Spike::proof(doctor, doctor_agrees),
        Spike::proof(refusal, unattended_spawn),
    ]
}

fn logs(name: &str) -> Value {
    group(&logger(name))
}

fn approve_four<'lab>(lab: &'lab Lab) -> Result<Server<'lab>> {
    setup::approved(
        lab,
        json!({ "UserPromptSubmit": [logs("kept"), logs("changed")], "Stop": [logs("shifted")], "PostCompact": [logs("gone")] }),
    )
}

/// Disturbs all but one of those hooks, and adds two.
fn disturb(lab: &Lab) -> Result<()> {
    let changed = group(&format!("{}; true", logger("changed")));
    setup::declare(
        lab,
        json!({ "UserPromptSubmit": [logs("kept"), changed, logs("new")], "Stop": [logs("first"), logs("shifted")] }),
    )
}

fn after_approval(lab: &Lab) -> Result<()> {
    let runs = |name| logged(lab, name).map(|payloads| payloads.len());
    let server = approve_four(lab)?;
    server.session("as approved", [])?;
    ensure!(
        [runs("changed")?, runs("shifted")?] == [1, 1],
        "the hooks did not run even as they were approved"
    );
    disturb(lab)?;
    server.session("after the changes", [])?;

    for (id, ran, yes, no) in [
        ("hooks.untrusted", runs("new")? > 0, "runs", "skipped"),
        ("hooks.modified", runs("changed")? > 1, "runs", "skipped"),
        ("hooks.trust-after-prepend", runs("shifted")? > 1, "kept", "lost"),
    ] {
        lab.observe(id, || {
            Ok(Observation::whether(ran, yes, no)
                .control("an approved hook that was left alone", runs("kept")? > 1))
        });
    }
    lab.observe("hooks.verdict", || {
        let listed = server.hooks()?;
        let prompt_hooks = listed.iter().filter(|hook| text(hook, "key").contains(":user_prompt_submit:"));
        let statuses: Vec<_> = prompt_hooks.map(|hook| text(hook, "trustStatus")).collect();
        Ok(Observation::whether(statuses == ["trusted", "modified", "untrusted"], "reported", "absent")
            .citing("hooks/list", format!("an approved, a changed and a new hook: {}", statuses.join(", ")))
            .control("their keys", statuses.len() == 3))
    });
    Ok(())
}

fn doctor_agrees(lab: &Lab, provider: &UnderTest) -> Result<Observation> {
    let server = approve_four(lab)?;
    disturb(lab)?;
    let orphan =
        json!({ "key": format!("{}:post_compact:0:0", setup::path(lab).display()), "trust": "orphaned" });
    let verdict = |hook: &Value| json!({ "key": hook["key"], "trust": hook["trustStatus"] });
    let mut verdicts: Vec<_> = server.hooks()?.iter().map(verdict).chain([orphan]).collect();
    let mut reported: Vec<_> = provider.doctor()?.hooks.iter().map(|hook| json!(hook)).collect();
    [&mut verdicts, &mut reported].into_iter().for_each(|list| list.sort_by_key(ToString::to_string));
    agree(setup::path(lab).display(), &verdicts, &reported)?;
    Ok(Observation::holds().citing("hooks", "approved, changed, new, shifted and removed"))
}

fn unattended_spawn(lab: &Lab, provider: &UnderTest) -> Result<Observation> {
    let spawn = Spawn { unattended: true, prompt: Some("go ahead".into()), ..Spawn::default() };
    let argv = || provider.argv(&spawn);
    drop(setup::approved(lab, json!({ "Stop": [group("true")] }))?);
    let turn = lab.model().reply("go ahead", "done");
    let dialog = lab.launch(lab.command_from(&argv()?)?)?.dialog_before(&turn)?;
    demand(
        dialog.is_none(),
        format!("with its hook approved, the session stopped at: {}", dialog.unwrap_or_default()),
    )?;

    for (state, groups) in [("new", json!([group("true"), group(":")])), ("changed", json!([group(":")]))] {
        setup::declare(lab, json!({ "Stop": groups }))?;
        let refusal = argv().err().and_then(|error| error.refusal());
        agree(format!("the refusal for a {state} hook"), &Some(Refusal::UnapprovedHooks), &refusal)?;
    }
    let tui = lab.launch(lab.session_command()?)?;
    Ok(Observation::holds()
        .citing("refused", "a new hook, and a changed one")
        .citing("screen, when started regardless", tui.wait_for("Hooks need review")?))
}
