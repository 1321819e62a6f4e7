//! What approval of a hook is tied to, and whether the provider reads it as the binary does.

use anyhow::Result;
use pinspike_contract::{Operation, Refusal, Spawn};
use pinspike_lab::{Check, Lab, Observation, Spike, agree, demand, not_applicable};
use pinspike_spikes_common::profiles::loggers::{heard, logger};
use serde_json::json;

use super::hooks::{self, group, text};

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
        Check::guarantee(
            "doctor.agrees",
            &[Operation::Doctor],
            "Does `doctor` give the binary's own verdict on each hook?",
        )
        .why("A hook that is reported as approved, and is skipped, leaves the user unguarded."),
    ];
    let refusal = Check::guarantee(
        "spawn.unapproved-hooks",
        &[Operation::Argv],
        "Is an unattended spawn refused while a hook awaits review, and allowed once it is approved?",
    )
    .why("The session would sit at the review dialog for ever.");
    vec![Spike::shared(approval, after_approval), Spike::new(refusal, unattended_spawn)]
}

/// Runs a turn with approved hooks, disturbs all but one of them, and runs another.
fn after_approval(lab: &Lab) -> Result<()> {
    let logs = |name| group(&logger(name));
    let events = json!({ "UserPromptSubmit": [logs("kept"), logs("changed")], "Stop": [logs("shifted")], "PostCompact": [logs("gone")] });
    let mut server = hooks::approved(lab, events)?;
    server.session("as approved", [])?;
    let ran_at_first = |name| heard(lab, name).map(|payloads| !payloads.is_empty());
    let (changed_ran, shifted_ran) = (ran_at_first("changed")?, ran_at_first("shifted")?);

    let changed = group(&format!("{}; true", logger("changed")));
    hooks::declare(
        lab,
        json!({ "UserPromptSubmit": [logs("kept"), changed, logs("new")], "Stop": [logs("first"), logs("shifted")] }),
    )?;
    server.session("after the changes", [])?;
    let runs = |name| heard(lab, name).map(|payloads| payloads.len());
    let kept_ran = runs("kept")? == 2;
    lab.observe("hooks.untrusted", || {
        Ok(Observation::either(runs("new")? == 0, "skipped", "runs")
            .control(kept_ran, "an approved hook beside it ran"))
    });
    lab.observe("hooks.modified", || {
        Ok(Observation::either(runs("changed")? == 1, "skipped", "runs")
            .control(changed_ran && kept_ran, "it ran before the change, and an unchanged hook ran after it"))
    });
    lab.observe("hooks.trust-after-prepend", || {
        Ok(Observation::either(runs("shifted")? == 1, "lost", "kept").control(
            shifted_ran && kept_ran,
            "it ran before the move, and a hook that stayed put ran after it",
        ))
    });

    let listed = server.hooks()?;
    let mut verdicts: Vec<_> =
        listed.iter().map(|hook| json!({ "key": hook["key"], "trust": hook["trustStatus"] })).collect();
    lab.observe("hooks.verdict", || {
        let prompt_hooks = listed.iter().filter(|hook| text(hook, "key").contains(":user_prompt_submit:"));
        let statuses: Vec<_> = prompt_hooks.map(|hook| text(hook, "trustStatus")).collect();
        Ok(Observation::either(statuses == ["trusted", "modified", "untrusted"], "reported", "absent")
            .citing("hooks/list", format!("an approved, a changed and a new hook: {}", statuses.join(", ")))
            .control(kept_ran, "the approved one ran"))
    });
    lab.observe("doctor.agrees", || {
        let doctor = lab.provider().deployer().ok_or_else(|| not_applicable("doctor"))?;
        let mut reported: Vec<_> =
            doctor.doctor(&lab.cli(), None)?.hooks.iter().map(|hook| json!(hook)).collect();
        verdicts.push(
            json!({ "key": format!("{}:post_compact:0:0", hooks::path(lab).display()), "trust": "orphaned" }),
        );
        [&mut verdicts, &mut reported].into_iter().for_each(|list| list.sort_by_key(ToString::to_string));
        agree(hooks::path(lab).display(), &verdicts, &reported)?;
        Ok(Observation::holds().citing("hooks", "approved, changed, new, shifted and removed"))
    });
    Ok(())
}

fn unattended_spawn(lab: &Lab) -> Result<Observation> {
    let spawn = Spawn { unattended: true, prompt: Some("go ahead".into()), ..Spawn::default() };
    let argv = || lab.provider().argv(&lab.cli(), &spawn);
    drop(hooks::approved(lab, json!({ "Stop": [group("true")] }))?);
    let turn = lab.model().reply("go ahead", "done");
    let dialog = lab.launch(lab.command_from(&argv()?)?)?.dialog_before(&turn)?;
    demand(
        dialog.is_none(),
        format!("with its hook approved, the session stopped at: {}", dialog.unwrap_or_default()),
    )?;

    for (state, groups) in [("new", json!([group("true"), group(":")])), ("changed", json!([group(":")]))] {
        hooks::declare(lab, json!({ "Stop": groups }))?;
        let refusal = argv().err().and_then(|error| error.refusal());
        agree(format!("the refusal for a {state} hook"), &Some(Refusal::UnapprovedHooks), &refusal)?;
    }
    let tui = lab.launch(lab.session_command()?)?;
    Ok(Observation::holds()
        .citing("refused", "a new hook, and a changed one")
        .citing("control", tui.wait_for("Hooks need review")?))
}
