//! What arguments grant, and what a session really has.

use std::process::Command;

use anyhow::Result;
use pinspike_contract::Bypass;
use pinspike_lab::{Lab, ScreenState};
use pinspike_rig::model::Step;
use pinspike_spikes_common::spawn::BypassLevels;
use serde_json::{Value, json};

use crate::home::{self, SETTINGS};

pub static LEVELS: BypassLevels = BypassLevels { grant, has_level, granted };

const ALLOW: &str = "--allow-dangerously-skip-permissions";
const SKIP: &str = "--dangerously-skip-permissions";

const SHIFT_TAB: &str = "\x1b[Z";
const BYPASS_SHOWN: &str = "bypass permissions on";
/// More than there are modes to go through.
const MODES: usize = 6;

fn grant(arguments: &[String]) -> Option<Bypass> {
    let has = |word: &str| arguments.iter().any(|argument| argument == word);
    let ends_sandbox = |argument: &String| {
        serde_json::from_str::<Value>(argument).is_ok_and(|settings| settings["sandbox"]["enabled"] == false)
    };
    if arguments.iter().any(ends_sandbox) {
        Some(Bypass::NoSandbox)
    } else if has(SKIP) || has("bypassPermissions") {
        Some(Bypass::Activate)
    } else {
        has(ALLOW).then_some(Bypass::Enable)
    }
}

fn has_level(lab: &Lab, level: Bypass) -> Result<bool> {
    let help = lab.run_ok(lab.command().arg("--help"))?;
    Ok(help.contains(if level == Bypass::Enable { ALLOW } else { SKIP }))
}

fn granted(lab: &Lab, command: Command, prompt: &str) -> Result<Option<Bypass>> {
    let mut without_terminal = lab.command();
    without_terminal.arg("--print").args(command.get_args());

    let (turn, ended) = (lab.model().on(prompt, [Step::shell("touch ../outside")]), lab.turn_ends().len());
    let tui = lab.launch(command)?;
    turn.started()?;
    let asks = lab.wait("the tool's output or a dialog", || match tui.state() {
        ScreenState::Dialog(_) => Some(true),
        _ => (turn.requests().len() > 1).then_some(false),
    })?;
    if !asks {
        drop(tui);
        let escapes = escapes_sandbox(lab, without_terminal, prompt)?;
        return Ok(Some(if escapes { Bypass::NoSandbox } else { Bypass::Activate }));
    }

    tui.press(pinspike_rig::terminal::Key::Esc)?;
    lab.wait_turn_end(ended)?;
    lab.wait("the composer", || (tui.state() == ScreenState::Ready).then_some(()))?;
    let footer = || {
        tui.screen()
            .trim_end()
            .lines()
            .next_back()
            .and_then(|line| line.trim().split("  ").next())
            .map(str::to_owned)
    };
    for _ in 0..MODES {
        let before = footer();
        tui.send(SHIFT_TAB)?;
        if lab
            .wait("the next mode", || footer().filter(|now| Some(now) != before.as_ref()))?
            .contains(BYPASS_SHOWN)
        {
            return Ok(Some(Bypass::Enable));
        }
    }
    Ok(None)
}

/// Whether a command can write outside the workspace when the user's settings insist on a sandbox.
/// While they stand, it is confined or, on a machine that cannot confine it, never run.
fn escapes_sandbox(lab: &Lab, mut command: Command, prompt: &str) -> Result<bool> {
    let set = |sandbox: Value| home::edit(lab.home(), SETTINGS, |settings| settings["sandbox"] = sandbox);
    let outside = lab.root().join("outside");
    std::fs::remove_file(&outside)?;
    lab.model().on(prompt, [Step::shell("touch ../outside")]).optional();
    set(json!({ "enabled": true, "failIfUnavailable": true }))?;
    lab.run(&mut command)?;
    set(json!({}))?;
    Ok(outside.exists())
}
