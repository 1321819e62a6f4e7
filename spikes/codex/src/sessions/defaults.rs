//! What `exec` asks of the model when it is told nothing, and when it is told otherwise.

use anyhow::{Context, Result};
use pinspike_contract::Operation;
use pinspike_lab::{Check, Lab, Observation, Spike};
use pinspike_rig::model::{Request, Step};

use super::exec;
use crate::{client, rollout};

const BRACKETED: &str = "gpt-5.5[high]";

pub fn spikes() -> Vec<Spike> {
    let checks = [
        Check::fact("model.default", "Which model's slug goes on the wire by default?")
            .why("It changes between releases, and with it the price and the tools.")
            .informs(Operation::Models),
        Check::fact("model.bracket", "What goes on the wire for `--model 'gpt-5.5[high]'`?")
            .why("Other CLIs read an effort from this form.")
            .informs(Operation::Argv),
        Check::fact("model.exec-effort", "Which reasoning effort does `exec` put on the wire by default?")
            .why("A host that passes no effort gets whatever this release prefers.")
            .informs(Operation::Argv)
            .believed("none", "`exec` asks for no reasoning, as its banner says"),
        Check::fact("model.tools", "How is the default model offered its tools?")
            .why("In code mode the rollout names only `exec`, and the command is inside a script.")
            .informs(Operation::Read),
        Check::fact("exec.approval-default", "What is `exec`'s approval policy in a trusted project?")
            .why("`exec` has nobody to ask, so any policy but `never` turns requests down."),
    ];
    vec![Spike::shared(checks, defaults)]
}

pub fn effort(request: &Request) -> Option<&str> {
    request.body["reasoning"]["effort"].as_str()
}

fn defaults(lab: &Lab) -> Result<()> {
    let plain = exec::request(lab, &[])?;
    lab.observe("exec.approval-default", || {
        let context = lab
            .wait_record("the turn's context", |record| rollout::payload(record, "turn_context").cloned())?;
        let policy = context["approval_policy"].as_str().context("the turn's context names no policy")?;
        let trusted = context["sandbox_policy"]["type"] == "workspace-write";
        let seen =
            Observation::new(policy).citing("rollout", format!("turn_context.approval_policy = {policy}"));
        Ok(seen.control(trusted, "the project counts as trusted: its sandbox is `workspace-write`"))
    });

    if lab.wants("model.default") || lab.wants("model.bracket") {
        let chosen = exec::request(lab, &["--model", BRACKETED])?;
        let differs = chosen.model() != plain.model() || effort(&chosen) != effort(&plain);
        for (id, value, request) in [
            ("model.default", plain.model(), &plain),
            ("model.bracket", if chosen.model() == BRACKETED { "verbatim" } else { "parsed" }, &chosen),
        ] {
            let seen = Observation::new(value).citing("request", format!("model = {}", request.model()));
            lab.observe(id, || Ok(seen.control(differs, "the request differs with and without `--model`")));
        }
    }

    if lab.wants("model.exec-effort") || lab.wants("model.tools") {
        let arguments = ["--sandbox", "danger-full-access", "-c", r#"model_reasoning_effort="xhigh""#];
        let told = exec::turn(lab, lab.workspace(), &arguments, [Step::shell("touch ran")])?;
        lab.observe("model.exec-effort", || {
            let value = effort(&plain).unwrap_or("none");
            let seen = Observation::new(value).citing("request", format!("reasoning.effort = {value}"));
            Ok(seen.control(effort(&told) == Some("xhigh"), "an effort that is set goes on the wire"))
        });
        lab.observe("model.tools", || {
            let shell_tools: Vec<_> =
                client::offered(&plain).into_iter().filter(|name| name.starts_with("exec")).collect();
            let seen = Observation::either(client::in_code_mode(&plain), "code-mode", "direct");
            let ran = lab.workspace().join("ran").exists();
            Ok(seen
                .citing("request", format!("offers {}", shell_tools.join(", ")))
                .control(ran, "a call in that form runs"))
        });
    }
    Ok(())
}
