//! The trust prompt, and getting past it.

use std::process::Command;

use anyhow::{Result, bail};
use pinspike_contract::{Operation, Seed, Spawn};
use pinspike_lab::{Check, Lab, Observation, Sight, Spike, demand};

pub fn spikes() -> Vec<Spike> {
    let prompt = [
        Check::fact("trust.prompt", "Is there a trust prompt in an untrusted git workspace?")
            .why("An unattended session sits at it for ever.")
            .informs(Operation::Seed),
        Check::fact("trust.wording", "What does the trust prompt ask?")
            .why("Hosts that answer it from the screen match on these words."),
        Check::fact(
            "trust.config-entry",
            "What does an entry for the workspace in the CLI's config do to the prompt?",
        )
        .why("Writing that entry is how a host avoids the prompt.")
        .informs(Operation::Seed),
    ];
    let seeded = Check::guarantee(
        "trust.seeded",
        &[Operation::Seed, Operation::Argv],
        "After `seed`, does the spawn argv reach the model with no dialog?",
    )
    .why("This is the first thing that a host does.");
    vec![Spike::shared(prompt, prompt_and_entry), Spike::new(seeded, seeded_spawn)]
}

/// The trust prompt's question, or `None` if the launch gets to its composer.
pub fn trust_question(lab: &Lab, launch: Command) -> Result<Option<String>> {
    let tui = lab.launch(launch)?;
    match lab.wait("the trust prompt or the composer", || {
        Some(tui.sight()).filter(|sight| *sight != Sight::Starting)
    })? {
        Sight::TrustPrompt(question) => Ok(Some(question)),
        Sight::Dialog(other) => bail!("another dialog came first: {other}"),
        Sight::Starting | Sight::Ready | Sight::Working => Ok(None),
    }
}

/// Two launches, each the other's control.
fn prompt_and_entry(lab: &Lab) -> Result<()> {
    let untrusted = trust_question(lab, lab.session_command()?)?;
    lab.observe("trust.wording", || match &untrusted {
        Some(question) => Ok(Observation::new(question).citing("screen", question)),
        None => bail!("there was no prompt to read"),
    });
    let Some(asked) = untrusted else {
        lab.observe("trust.prompt", || {
            Ok(Observation::new("absent").citing("screen", "the composer, with no trust entry written"))
        });
        bail!("the control failed: there is no prompt without the entry either");
    };
    if lab.wants("trust.prompt") || lab.wants("trust.config-entry") {
        lab.trust(lab.workspace())?;
        let suppressed = trust_question(lab, lab.session_command()?)?.is_none();
        let prompt = Observation::new("shown").citing("screen", &asked);
        lab.observe("trust.prompt", || {
            Ok(if suppressed {
                prompt.citing("control", "none once the workspace is trusted")
            } else {
                prompt
            })
        });
        lab.observe("trust.config-entry", || {
            Ok(Observation::either(suppressed, "suppresses", "ignored")
                .citing("control", format!("without it: {asked}")))
        });
    }
    Ok(())
}

fn seeded_spawn(lab: &Lab) -> Result<Observation> {
    let prompted_before = trust_question(lab, lab.session_command()?)?.is_some();
    lab.provider().seed(&lab.cli(), &Seed::new(lab.workspace()))?;
    let turn = lab.model().reply("first prompt", "first answer");
    let argv = lab
        .provider()
        .argv(&lab.cli(), &Spawn { prompt: Some("first prompt".into()), ..Spawn::default() })?;
    let dialog = lab.launch(lab.command_from(&argv)?)?.dialog_before(&turn)?;
    demand(dialog.is_none(), format!("the session stopped at a dialog: {}", dialog.unwrap_or_default()))?;
    Ok(Observation::holds()
        .citing("request", "the prompt from argv")
        .control(prompted_before, "before seeding, the trust prompt is shown"))
}
