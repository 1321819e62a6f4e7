//! What became of the feature that once signed commits, and of its setting.

use anyhow::{Result, ensure};
use pinspike_contract::Operation;
use pinspike_lab::{Check, Lab, Observation, Spike};

use super::{daemon, exec};

const SETTING: &str = "commit_attribution";

pub fn spikes() -> Vec<Spike> {
    let feature =
        Check::fact("features.git-commit", "What are the stage and state of the `codex_git_commit` feature?")
            .why("This switch once added the trailer.")
            .relied_on("providers/codex/src/scrub.rs");
    let setting = [
        Check::fact("config.commit-attribution", "What does `-c commit_attribution=…` do?")
            .why("Hosts still pass it, and a release that rejects it does not start.")
            .informs(Operation::Argv),
        Check::fact(
            "config.commit-attribution-strict",
            "What does `-c commit_attribution=…` do under `--strict-config`?",
        )
        .why("This tells a setting that Codex knows from one that it passes over.")
        .informs(Operation::Argv),
    ];
    vec![Spike::new(feature, feature_state), Spike::shared(setting, old_setting)]
}

fn feature_state(lab: &Lab) -> Result<Observation> {
    let list = lab.run_ok(lab.command().args(["features", "list"]))?;
    let row = |name| {
        let mut rows = list.lines().map(|line| line.split_whitespace().collect::<Vec<_>>());
        rows.find(|words| words.first() == Some(&name)).map(|words| words[1..].join(" "))
    };
    let state = row("codex_git_commit").unwrap_or_else(|| "absent".to_owned());
    let seen = Observation::new(&state).citing("features list", format!("codex_git_commit {state}"));
    Ok(seen.control(
        list.lines().any(|line| line.trim_end().ends_with(" true")),
        "other features are listed as on",
    ))
}

fn old_setting(lab: &Lab) -> Result<()> {
    // Older releases do not know that switch either, and would reject it.
    daemon::leave_to_default(lab)?;
    let setting = format!("{SETTING}=\"marker-author\"");
    for (id, flags) in
        [("config.commit-attribution", &[][..]), ("config.commit-attribution-strict", &["--strict-config"])]
    {
        lab.observe(id, || {
            match exec::attempt(lab, lab.workspace(), &[flags, &["-c", &setting]].concat(), [])? {
                Ok(request) if request.mentions("marker-author") => {
                    Ok(Observation::new("honoured").citing("request", "has the value"))
                }
                Ok(_) => Ok(Observation::new("ignored").citing("request", "arrives, without the value")),
                Err(complaint) => {
                    ensure!(complaint.contains(SETTING), "`exec` stopped for another reason: {complaint}");
                    let known = [flags, &["-c", "hide_agent_reasoning=true"]].concat();
                    let starts = exec::attempt(lab, lab.workspace(), &known, [])?.is_ok();
                    Ok(Observation::new("rejected")
                        .citing("stderr", complaint)
                        .control(starts, "a known setting is accepted"))
                }
            }
        });
    }
    Ok(())
}
