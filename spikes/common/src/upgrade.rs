//! Moving one home between two releases. Only `repin` runs these, and a stage opts in.

use std::process::Command;

use anyhow::{Result, ensure};
use pinspike_lab::{Check, Lab, Observation};

/// How to play a turn without a terminal. The prompt follows these arguments.
#[derive(Debug, Clone, Copy)]
pub struct Headless {
    pub begin: &'static [&'static str],
    /// Continues the workspace's newest session.
    pub resume: &'static [&'static str],
}

pub fn resume_check() -> Check {
    Check::fact("upgrade.resume", "Does a session begun on the old pin resume on the new one?")
        .why("Users upgrade in the middle of their work.")
}

pub fn rollback_check() -> Check {
    Check::fact("upgrade.rollback", "Does a session begun on the new pin survive a turn on the old one?")
        .why("If not, going back after a bad upgrade costs users their sessions.")
}

pub fn resume(lab: &Lab, headless: Headless) -> Result<Observation> {
    begin(lab, lab.previous_command()?, headless)?;
    Ok(match carry_on(lab, lab.command(), headless, "second")? {
        Ok(()) => Observation::new("resumes").citing("request", "holds the turn from the old pin"),
        Err(fault) => Observation::new("lost").citing("new pin", fault),
    })
}

pub fn rollback(lab: &Lab, headless: Headless) -> Result<Observation> {
    begin(lab, lab.command(), headless)?;
    let control = carry_on(lab, lab.command(), headless, "second")?;
    let on_old = carry_on(lab, lab.previous_command()?, headless, "third")?;
    let seen = match (on_old, carry_on(lab, lab.command(), headless, "fourth")?) {
        (Ok(()), Ok(())) => {
            Observation::new("safe").citing("requests", "each pin resumed what the other left")
        }
        (Err(fault), Ok(())) => {
            Observation::new("unreadable").citing("old pin", fault).citing("new pin", "still resumes it")
        }
        (_, Err(fault)) => Observation::new("harmful").citing("new pin, afterwards", fault),
    };
    Ok(seen.control(control.is_ok(), "the new pin resumes its own session"))
}

fn begin(lab: &Lab, mut binary: Command, headless: Headless) -> Result<()> {
    lab.trust(lab.workspace())?;
    let turn = lab.model().reply("the first question", "The first answer");
    lab.run_ok(binary.args(headless.begin).arg("the first question"))?;
    ensure!(!turn.requests().is_empty(), "the first turn did not reach the model");
    Ok(())
}

/// Resumes the session, and says what went wrong if the model did not get the first turn.
fn carry_on(lab: &Lab, mut binary: Command, headless: Headless, ordinal: &str) -> Result<Result<(), String>> {
    let prompt = format!("the {ordinal} question");
    let turn = lab.model().reply(&prompt, "Another answer").optional();
    let output = lab.run(binary.args(headless.resume).arg(&prompt))?;
    Ok(match turn.requests().first() {
        Some(request) if request.mentions("The first answer") => Ok(()),
        Some(_) => Err("started without the earlier turns".to_owned()),
        None => Err(output
            .stderr
            .lines()
            .rfind(|line| !line.trim().is_empty())
            .unwrap_or("sent no request")
            .to_owned()),
    })
}
