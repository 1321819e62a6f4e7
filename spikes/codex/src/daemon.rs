//! The background server that later releases start.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;
use std::process::Command;

use anyhow::{Result, ensure};
use pinspike_contract::{Operation, Spawn};
use pinspike_lab::{Check, Lab, Observation, ScreenState, Spike, UnderTest, agree};
use pinspike_rig::room::processes;
use pinspike_rig::terminal::Key;

use crate::config;

const PROMPT: &str = "one turn, then quit";

pub fn spikes() -> Vec<Spike> {
    // A daemon looks for updates, so these run only where it has no network.
    let outlives =
        Check::fact("daemon.outlives", "With default settings, does a Codex process outlive the TUI?")
            .why("It keeps its memory and the home, and serves the next session with this one's environment.")
            .informs(Operation::Argv)
            .sealed_only();
    let ctrl_c = Check::fact("daemon.ctrl-c-working", "With default settings, what does Ctrl-C do during a turn?")
        .why("A daemon can carry the turn on, so the key may only open a dialog, whose options a host's next keys would pick.")
        .informs(Operation::Recipe)
        .sealed_only();
    let contained = Check::guarantee(
        "spawn.no-daemon",
        &[Operation::Argv],
        "Does nothing outlive a session started with the spawn argv?",
    )
    .why("A host ends a session by ending its terminal.")
    .sealed_only();
    vec![
        Spike::fact(outlives, default_launch),
        Spike::fact(ctrl_c, ctrl_c_during_turn),
        Spike::proof(contained, spawned_launch),
    ]
}

fn default_launch(lab: &Lab) -> Result<Observation> {
    let mut command = lab.command();
    command.arg(PROMPT);
    let (during, left) = survivors(lab, command)?;
    Ok(Observation::whether(!left.is_empty(), "outlives", "none")
        .citing("processes left", format!("{left:?}"))
        .control_as("while the TUI runs", ["a process", "none"], during > 0))
}

fn ctrl_c_during_turn(lab: &Lab) -> Result<Observation> {
    leave_to_default(lab)?;
    let (tui, turn) = (lab.open()?, lab.model().hold(PROMPT));
    tui.submit(PROMPT)?;
    turn.held()?;
    tui.wait_working()?;
    tui.press(Key::CtrlC)?;
    lab.wait("Ctrl-C to act", || match (tui.state(), lab.turn_ends().pop()) {
        (ScreenState::Dialog(text), _) => Some(Observation::seen("asks").citing("screen", text)),
        (_, end) => end
            .filter(|end| end.interrupted)
            .map(|end| Observation::seen("interrupts").citing("transcript", end.excerpt)),
    })
}

fn spawned_launch(lab: &Lab, provider: &UnderTest) -> Result<Observation> {
    let argv = provider.argv(&Spawn { prompt: Some(PROMPT.into()), ..Spawn::default() })?;
    let (during, left) = survivors(lab, lab.command_from(&argv)?)?;
    ensure!(during > 0, "the running TUI is not among the processes");
    agree("the processes left after the TUI", &BTreeSet::new(), &left)?;
    Ok(Observation::holds().citing("processes", "none but the TUI"))
}

/// Takes the stage's switch for the daemon out of the config.
pub fn leave_to_default(lab: &Lab) -> Result<()> {
    let staged = fs::read_to_string(config::path(lab.home()))?;
    let lines = staged.split_inclusive('\n').filter(|line| !line.contains("daemon_auto_start"));
    lab.write(config::path(lab.home()), lines.collect::<String>())
}

/// Plays a turn and quits, and returns how many Codex processes there were, and the subcommand of each that is still there.
fn survivors(lab: &Lab, command: Command) -> Result<(usize, BTreeSet<String>)> {
    leave_to_default(lab)?;
    lab.trust(lab.workspace())?;
    let turn = lab.model().reply(PROMPT, "Done.");
    let tui = lab.launch(command)?;
    turn.answered()?;
    lab.wait_turn_end(0)?;
    tui.wait_ready()?;
    // Quitting takes seconds, and with the TUI alone there is nothing to outlive it.
    let during = codex_processes().len();
    if during <= 1 {
        return Ok((during, BTreeSet::new()));
    }
    tui.allow_exit();
    tui.submit("/quit")?;
    lab.wait("the TUI to exit", || tui.exit_status())?;
    Ok((during, codex_processes().into_iter().collect()))
}

/// The git commands and shells that a TUI leaves to finish are not Codex's own.
fn codex_processes() -> Vec<String> {
    let subcommand = |process: processes::Process| {
        let (program, arguments) = process.arguments.split_first()?;
        let is_codex = Path::new(program).file_name()?.to_str()?.starts_with("codex");
        is_codex.then(|| arguments.first().unwrap_or(program).clone())
    };
    processes::descendants().into_iter().filter_map(subcommand).collect()
}
