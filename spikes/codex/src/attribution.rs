//! The lines that sign a commit, and what became of the setting for them.

use anyhow::{Context, Result};
use pinspike_contract::Operation;
use pinspike_lab::{Check, Lab, Observation, Spike};
use pinspike_spikes_common::scrub::Attribution;

use crate::daemon;

pub static ATTRIBUTION: Attribution = Attribution {
    lines: &[
        "Co-authored-by: Codex <noreply@openai.com>",
        "Co-authored-by: OpenAI Codex <bot@example.com>",
        "Co-authored-by: Assistant <assistant@openai.com>",
        "Generated with Codex",
        "🤖 Generated with [Codex](https://example.com)",
    ],
    lookalikes: &["Teach the parser about Codex rollouts", "Bump the openai.com client"],
};

const SETTING: &str = "commit_attribution";

pub fn spikes() -> Vec<Spike> {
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
    vec![Spike::facts(setting, old_setting)]
}

fn old_setting(lab: &Lab) -> Result<()> {
    // Older releases do not know that switch either, and would reject it.
    daemon::leave_to_default(lab)?;
    let with = |flags: &[&str], setting: &str| {
        let setting = format!("{setting}=\"marker-value\"");
        let outcome =
            lab.headless(&[flags, &["-c", &setting]].concat(), "take one turn", Vec::new())?.outcome()?;
        anyhow::Ok(outcome.map(|request| request.mentions("marker-value")))
    };
    for (id, flags) in
        [("config.commit-attribution", &[][..]), ("config.commit-attribution-strict", &["--strict-config"])]
    {
        lab.observe(id, || match with(flags, SETTING)? {
            Ok(honoured) => Ok(Observation::whether(honoured, "honoured", "ignored")
                .control("`developer_instructions`", with(flags, "developer_instructions")? == Ok(true))),
            Err(output) => {
                let complaint = output.stderr.lines().find(|line| line.contains(SETTING));
                let complaint =
                    complaint.with_context(|| format!("for another reason, `exec` {}", output.summary()))?;
                Ok(Observation::seen("rejected").citing("stderr", complaint))
            }
        });
    }
    Ok(())
}
