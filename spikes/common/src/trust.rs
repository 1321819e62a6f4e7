//! The trust prompt, and getting past it.

use std::process::Command;

use anyhow::{Context, Result, bail, ensure};
use pinspike_contract::{Operation, Seed, Spawn};
use pinspike_lab::{Check, Lab, Observation, ScreenState, Spike, TerminalUi, Trust, UnderTest, demand};

/// A control's words for whether the trust prompt came.
pub const PROMPT: [&str; 2] = ["the prompt", "no prompt"];

pub(crate) fn spikes() -> Vec<Spike> {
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
    [Spike::facts(prompt, prompt_and_entry), Spike::proof(seeded, seeded_spawn)]
        .into_iter()
        .map(|spike| spike.needs::<TerminalUi>().needs::<Trust>())
        .collect()
}

/// The trust prompt's question, or `None` if the launch gets to its composer.
pub fn trust_question(lab: &Lab, launch: Command) -> Result<Option<String>> {
    let tui = lab.launch(launch)?;
    match lab.wait("the trust prompt or the composer", || {
        Some(tui.state()).filter(|state| *state != ScreenState::Starting)
    })? {
        ScreenState::TrustPrompt(question) => Ok(Some(question)),
        ScreenState::Dialog(other) => bail!("another dialog came first: {other}"),
        ScreenState::Starting | ScreenState::Ready | ScreenState::Working => Ok(None),
    }
}

fn prompt_and_entry(lab: &Lab) -> Result<()> {
    lab.trust(&lab.root().join("elsewhere"))?;
    let asked = trust_question(lab, lab.session_command()?)?;
    lab.observe("trust.wording", || {
        let asked = asked.as_ref().context("there was no prompt to read")?;
        Ok(Observation::seen(asked).citing("screen", asked))
    });
    lab.observe("trust.prompt", || {
        if let Some(asked) = &asked {
            return Ok(Observation::seen("shown").citing("screen", asked));
        }
        // Nothing can bring the prompt back, but another dialog shows that the screen is read aright.
        let tui = lab.as_control(|| lab.open())?;
        let dialog =
            tui.run_command("/model", || matches!(tui.state(), ScreenState::Dialog(_)).then_some(()));
        Ok(Observation::whether(false, "shown", "absent").control("the dialog of `/model`", dialog.is_ok()))
    });
    lab.observe("trust.config-entry", || {
        lab.trust(lab.workspace())?;
        let with_entry = trust_question(lab, lab.session_command()?)?;
        Ok(Observation::whether(with_entry.is_some(), "ignored", "suppresses").control_as(
            "with an entry for another folder",
            PROMPT,
            asked.is_some(),
        ))
    });
    Ok(())
}

fn seeded_spawn(lab: &Lab, provider: &UnderTest) -> Result<Observation> {
    ensure!(
        trust_question(lab, lab.session_command()?)?.is_some(),
        "there is no trust prompt for seeding to prevent"
    );
    provider.seed(&Seed::new(lab.workspace()))?;
    let turn = lab.model().reply("first prompt", "first answer");
    let argv = provider.argv(&Spawn { prompt: Some("first prompt".into()), ..Spawn::default() })?;
    let dialog = lab.launch(lab.command_from(&argv)?)?.dialog_before(&turn)?;
    demand(dialog.is_none(), format!("the session stopped at a dialog: {}", dialog.unwrap_or_default()))?;
    Ok(Observation::holds().citing("request", "the prompt from argv"))
}
