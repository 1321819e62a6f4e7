//! What `exec` asks of the model when it is told nothing, and when it is told otherwise.

use anyhow::{Context, Result, ensure};
use pinspike_contract::Operation;
use pinspike_lab::{Check, Lab, Observation, Spike};
use pinspike_rig::model::Request;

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
    vec![Spike::facts(checks, defaults)]
}

pub fn effort(request: &Request) -> Option<&str> {
    request.body["reasoning"]["effort"].as_str()
}

fn defaults(lab: &Lab) -> Result<()> {
    let request = |options: &[&str]| lab.headless(options, "take one turn", Vec::new())?.request();
    let plain = request(&[])?;
    let slug = |request: &Request| format!("model = {}", request.model());
    lab.observe("model.default", || Ok(Observation::seen(plain.model()).citing("request", slug(&plain))));
    lab.observe("exec.approval-default", || {
        let context = lab
            .wait_record("the turn's context", |record| rollout::payload(record, "turn_context").cloned())?;
        ensure!(
            context["sandbox_policy"]["type"] == "workspace-write",
            "the project does not count as trusted"
        );
        let policy = context["approval_policy"].as_str().context("the turn's context names no policy")?;
        Ok(Observation::seen(policy).citing("rollout", format!("turn_context.approval_policy = {policy}")))
    });
    lab.observe("model.bracket", || {
        let chosen = request(&["--model", BRACKETED])?;
        Ok(Observation::seen(if chosen.model() == BRACKETED { "verbatim" } else { "parsed" })
            .citing("request", slug(&chosen)))
    });
    lab.observe("model.exec-effort", || {
        Ok(match effort(&plain) {
            Some(value) => Observation::seen(value).citing("request", format!("reasoning.effort = {value}")),
            None => Observation::whether(false, "xhigh", "none").control(
                "with that effort set",
                effort(&*request(&["-c", r#"model_reasoning_effort="xhigh""#])?) == Some("xhigh"),
            ),
        })
    });
    lab.observe("model.tools", || {
        let shell_tools: Vec<_> =
            client::offered(&plain).into_iter().filter(|name| name.starts_with("exec")).collect();
        ensure!(!shell_tools.is_empty(), "the request offers no tool for commands in either form");
        Ok(Observation::seen(if client::in_code_mode(&plain) { "code-mode" } else { "direct" })
            .citing("request", format!("offers {}", shell_tools.join(", "))))
    });
    Ok(())
}
