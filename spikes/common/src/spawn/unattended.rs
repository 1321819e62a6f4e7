//! A session that nobody attends, started with the provider's argv.

use std::path::Path;

use anyhow::Result;
use pinspike_contract::{Operation, Seed, Spawn};
use pinspike_lab::{
    Check, Lab, Observation, ScreenState, Spike, TerminalUi, Tui, UnderTest, Violation, agree,
};
use pinspike_rig::model::{Step, Turn};

use super::argv::CommandLine;

pub fn spike() -> Spike {
    let question = "Does an unattended session commit in a linked worktree with no dialog, on the model and effort that were asked for?";
    let commits = Check::guarantee("spawn.unattended", &[Operation::Seed, Operation::Argv], question)
        .why("Nobody is there to answer a dialog, and a sandbox that cannot commit loses the work.");
    Spike::proof(commits, commit).needs::<TerminalUi>()
}

/// Starts the provider's argv in `folder`, and demands that its prompt reaches the model.
pub fn spawn_in<'lab>(
    lab: &'lab Lab,
    provider: &UnderTest,
    folder: &Path,
    spawn: &Spawn,
    turn: &Turn,
) -> Result<Tui<'lab>> {
    let mut command = lab.command_from(&provider.argv(spawn)?)?;
    command.current_dir(folder);
    let tui = lab.launch(command)?;
    match tui.dialog_before(turn)? {
        Some(dialog) => Err(Violation::new(format!("the session stopped at a dialog: {dialog}")).into()),
        None => Ok(tui),
    }
}

fn commit(lab: &Lab, provider: &UnderTest) -> Result<Observation> {
    let worktree = lab.linked_worktree("linked")?;
    provider.seed(&Seed::new(&worktree))?;
    let (model, effort) = lab.part::<CommandLine>()?.model;
    let prompt = "--commit \"this\"\nnow, é日本";
    let turn = lab.model().on("--commit", [Step::shell("git commit --allow-empty --message Unattended")]);

    let spawn = Spawn {
        model: Some(model.into()),
        effort: Some(effort.into()),
        unattended: true,
        prompt: Some(prompt.into()),
        bypass: None,
    };
    let tui = spawn_in(lab, provider, &worktree, &spawn, &turn)?;
    let request = turn.started()?;
    agree("the prompt that the model got", &Some(prompt), &request.user_text("--commit"))?;
    let on_wire = (request.model(), (lab.part::<CommandLine>()?.effort_on_wire)(&request));
    agree("the model and effort on the wire", &(model, Some(effort)), &on_wire)?;

    let asked = lab.wait("the tool's output or a dialog", || match tui.state() {
        ScreenState::Dialog(question) => Some(Some(question)),
        _ => (turn.requests().len() > 1).then_some(None),
    })?;
    agree("the dialog before the tool ran", &None, &asked)?;
    agree("the worktree's last commit", "Unattended\n", &lab.git(&worktree, &["log", "-1", "--format=%s"])?)?;
    Ok(Observation::holds().citing("request", format!("{model}, {effort}")).citing("git log", "Unattended"))
}
