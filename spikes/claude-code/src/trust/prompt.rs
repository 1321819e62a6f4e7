//! What answers the trust prompt, and where the answer is kept.

use std::fs;

use anyhow::{Result, ensure};
use pinspike_contract::Operation;
use pinspike_lab::{Check, Lab, Observation, ScreenState, Spike};
use pinspike_rig::terminal::Key;
use pinspike_spikes_common::trust::trust_question;

use crate::home::{self, STATE};

pub fn spikes() -> Vec<Spike> {
    let enter = Check::fact("trust.enter", "What does a blind Enter do at the trust prompt?")
        .why("Hosts that press Enter to get past it now end the session instead.");
    let parent = Check::fact("trust.parent", "Does a trusted parent cover a repository below it?")
        .why("If not, trusting the folder that holds all workspaces is no way round the prompt.")
        .informs(Operation::Seed);
    let place = Check::fact("trust.file", "Where is `.claude.json` when `CLAUDE_CONFIG_DIR` is unset?")
        .why("Setting the variable, even to the default home, hides the user's trust and servers.")
        .relied_on("providers/claude-code/src/state_file.rs");
    vec![Spike::fact(enter, blind_enter), Spike::fact(parent, trusted_parent), Spike::fact(place, state_file)]
}

fn blind_enter(lab: &Lab) -> Result<Observation> {
    let trusted =
        || fs::read_to_string(lab.home().join(STATE)).is_ok_and(|text| home::trusts(&text, lab.workspace()));
    let tui = lab.launch(lab.command())?;
    lab.wait("the trust prompt", || matches!(tui.state(), ScreenState::TrustPrompt(_)).then_some(()))?;
    let chosen = tui.wait_for("❯")?;
    tui.allow_exit();
    tui.press_until(Key::Enter, "Enter to act", || (trusted() || tui.exit_status().is_some()).then_some(()))?;
    Ok(Observation::seen(if trusted() { "accepts" } else { "exits" }).citing("screen", chosen))
}

fn trusted_parent(lab: &Lab) -> Result<Observation> {
    let prompted_before = lab.as_control(|| trust_question(lab, lab.command()))?.is_some();
    lab.trust(lab.root())?;
    let question = trust_question(lab, lab.command())?;
    Ok(Observation::whether(question.is_some(), "prompts", "covers")
        .citing("screen", question.as_deref().unwrap_or("the composer"))
        .control("with no folder trusted", prompted_before))
}

fn state_file(lab: &Lab) -> Result<Observation> {
    let add_server = |name| {
        let mut command = lab.command();
        command.args(["mcp", "add", "--scope", "user", name, "true"]);
        command
    };
    let inside = |name| anyhow::Ok(home::read(&lab.home().join(STATE))?["mcpServers"].get(name).is_some());
    lab.run_ok(&mut add_server("set"))?;
    lab.run_ok(add_server("unset").env_remove("CLAUDE_CONFIG_DIR"))?;
    let beside = lab.home().with_file_name(STATE);
    ensure!(inside("unset")? || beside.exists(), "the new server is in neither place");
    Ok(Observation::whether(inside("unset")?, "inside-home", "beside-home")
        .citing("file", if beside.exists() { beside } else { lab.home().join(STATE) }.display())
        .control("with the variable naming the default home", inside("set")?))
}
