//! Turns in which tools run: reading them back, and following them live.

use std::fs;

use anyhow::{Result, ensure};
use pinspike_contract::{Operation, Transcript, TurnState};
use pinspike_lab::{Check, Lab, Observation, Part, Spike, Tui, UnderTest, agree, not_applicable};
use pinspike_rig::model::{Item, Step};

use super::script::{Scripted, verify_reading};
use crate::context::Instructions;

/// The model can run commands and write files.
pub struct Tools {
    /// A call that runs a command in the CLI's other form of tool call, or [`Step::shell`] if it has one form.
    pub other_shell_call: fn(String) -> Step,
}

impl Part for Tools {
    const NAME: &str = "shell tool";
}

pub fn spike() -> Spike {
    let checks = [
        Check::guarantee(
            "rollout.tools",
            &[Operation::Read],
            "Does `read` give each form of tool call with its output, and a reasoning summary?",
        )
        .why("Most of a real session is tool calls, and their records differ with the model."),
        Check::guarantee(
            "rollout.follow",
            &[Operation::Read],
            "Does `read` show a running tool call, and then only what is new from its offset?",
        )
        .why("A live chat view polls a file that only grows, and must show each message once."),
    ];
    Spike::proofs(checks, reading).needs::<Tools>().needs::<Instructions>()
}

fn reading(lab: &Lab, provider: &UnderTest) -> Result<()> {
    let instructions = lab.workspace().join(lab.part::<Instructions>()?.tracked);
    lab.write(instructions, "Injected, and no part of the chat.")?;
    let tui = lab.open_unconfined()?;
    lab.observe("rollout.tools", || every_form(lab, provider, &tui));
    lab.observe("rollout.follow", || follow(lab, provider, &tui));
    Ok(())
}

fn every_form(lab: &Lab, provider: &UnderTest, tui: &Tui) -> Result<Observation> {
    // Each output differs from its command, so that neither can pass for the other.
    let steps = [
        Step::think("Two commands, then an edit."),
        Step::say("Starting."),
        Step::shell("echo usual-$((6 * 7))"),
        (lab.part::<Tools>()?.other_shell_call)("echo other-$((6 * 9)); exit 3".into()),
        Step::write(lab.workspace().join("note.txt").to_string_lossy(), "edited"),
        Step::say("Finished."),
    ];
    let request = tui.turn("use your tools", steps)?;
    ensure!(lab.workspace().join("note.txt").exists(), "the scripted edit was not made");
    // The words for an edit are the CLI's own, so its marker is the last line that the model got.
    let edited = request.outputs().next_back().and_then(|output| output.trim_end().lines().next_back());
    let script = vec![
        Scripted::User("use your tools".into()),
        Scripted::Thinking("Two commands, then an edit.".into()),
        Scripted::Assistant("Starting.".into()),
        Scripted::tool("echo usual-", "usual-42"),
        Scripted::tool("echo other-", "other-54"),
        Scripted::tool("note.txt", edited.unwrap_or_default()),
        Scripted::Assistant("Finished.".into()),
    ];
    verify_reading(lab, provider, "conversation-tools", lab.session_with("use your tools")?, script)?;
    let names = request
        .items
        .iter()
        .filter_map(|item| if let Item::Call(name) = item { Some(&**name) } else { None });
    Ok(Observation::holds().citing("calls", Vec::from_iter(names).join(", ")))
}

fn follow(lab: &Lab, provider: &UnderTest, tui: &Tui) -> Result<Observation> {
    if !provider.describe().capabilities.follow {
        return Err(not_applicable("following a transcript"));
    }
    let ends_with = |case, read: &Transcript, from: usize, script: &[Scripted], state| {
        agree(case, &(script, state), &(&Scripted::of(&read.events[from..], script), read.state))
    };
    let (command, ended) = ("until [ -e go ]; do sleep 0.01; done; cat go", lab.turn_ends().len());
    lab.model().on("wait for it", [Step::shell(command), Step::say("It came.")]);
    tui.submit("wait for it")?;
    let path = lab.session_with(command)?.path;
    let during = provider.read(&path, 0)?;
    let so_far = [Scripted::User("wait for it".into()), Scripted::tool(command, "")];
    let turn_start = during.events.len().saturating_sub(so_far.len());
    ends_with("the end of a read while the tool runs", &during, turn_start, &so_far, TurnState::Working)?;

    lab.write(lab.root().join("go"), "released")?;
    fs::rename(lab.root().join("go"), lab.workspace().join("go"))?;
    lab.wait_turn_end(ended)?;
    let after = provider.read(&path, during.offset)?;
    let rest = [Scripted::tool(command, "released"), Scripted::Assistant("It came.".into())];
    ends_with("a read from that offset", &after, 0, &rest, TurnState::Idle)?;
    agree("the session after an offset", &during.session, &after.session)?;
    Ok(Observation::holds()
        .citing("reads", "the prompt and the open call; then the call's output and the answer"))
}
