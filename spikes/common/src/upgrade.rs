//! Moving one home between two releases. Only `repin` runs these, and a CLI opts in to the facts.

use std::process::Command;

use anyhow::{Context, Result};
use pinspike_contract::Operation;
use pinspike_lab::{Check, Headless, Lab, Observation, SessionStore, Spike, UnderTest, agree};
use pinspike_rig::model::Step;

use crate::resuming::Resumable;
use crate::rollout::Scripted;

/// `resume` are the options that make a headless turn go on with the workspace's newest session.
pub fn spikes(resume: &'static [&'static str]) -> [Spike; 2] {
    let forward = Check::fact("upgrade.resume", "Does a session begun on the old pin resume on the new one?")
        .why("Users upgrade in the middle of their work.");
    let back =
        Check::fact("upgrade.rollback", "Does a session begun on the new pin survive a turn on the old one?")
            .why("If not, going back after a bad upgrade costs users their sessions.");
    [
        Spike::fact(forward.on_upgrade(), |lab| upgrade(lab, resume)),
        Spike::fact(back.on_upgrade(), |lab| rollback(lab, resume)),
    ]
    .map(Spike::needs::<Headless>)
}

pub(crate) fn reading() -> Spike {
    let question =
        "Does `read` give all of a session that was begun on the old pin and resumed on the new one?";
    let check = Check::guarantee("upgrade.read", &[Operation::Read], question)
        .why("One file then holds the records of two releases.");
    Spike::proof(check.on_upgrade(), read_both)
        .needs::<Headless>()
        .needs::<Resumable>()
        .needs::<SessionStore>()
}

fn read_both(lab: &Lab, provider: &UnderTest) -> Result<Observation> {
    let (mut script, mut options) = (Vec::new(), Vec::new());
    for (pin, mut cli) in [("old", lab.previous_command()?), ("new", lab.command())] {
        let (prompt, answer) = (format!("a turn on the {pin} pin"), format!("Done on the {pin} pin."));
        let steps = vec![Step::shell(format!("echo {pin}")), Step::say(&answer)];
        let resume: Vec<_> = options.iter().map(String::as_str).collect();
        lab.headless_as(&mut cli, &resume, &prompt, steps)?.stored()?.request()?;
        let session = lab.session_with(&answer)?;
        options = (lab.part::<Resumable>()?.options)(&session).context("the session has no id")?;

        script.extend([Scripted::User(prompt), Scripted::tool(pin, ""), Scripted::Assistant(answer)]);
        let events = provider.read(&session.path, 0)?.events;
        agree(format!("after the {pin} pin"), &script, &Scripted::of(&events, &script))?;
    }
    Ok(Observation::holds().citing("read", "a turn with a tool call from each pin"))
}

fn upgrade(lab: &Lab, resume: &[&str]) -> Result<Observation> {
    begin(lab, lab.previous_command()?)?;
    let control = carry_on(lab, lab.previous_command()?, resume, "second")?;
    let fault = carry_on(lab, lab.command(), resume, "third")?;
    Ok(Observation::whether(fault.is_none(), "resumes", "lost")
        .citing("new pin", fault.as_deref().unwrap_or("its request holds the turn from the old pin"))
        .control("on the old pin itself", control.is_none()))
}

fn rollback(lab: &Lab, resume: &[&str]) -> Result<Observation> {
    begin(lab, lab.command())?;
    let control = carry_on(lab, lab.command(), resume, "second")?;
    let on_old = carry_on(lab, lab.previous_command()?, resume, "third")?;
    let seen = match (on_old, carry_on(lab, lab.command(), resume, "fourth")?) {
        (None, None) => {
            return Ok(Observation::seen("safe").citing("requests", "each pin resumed what the other left"));
        }
        (Some(fault), None) => Observation::whether(false, "safe", "unreadable").citing("old pin", fault),
        (_, Some(fault)) => {
            Observation::whether(false, "safe", "harmful").citing("new pin, afterwards", fault)
        }
    };
    Ok(seen.control("on the new pin alone", control.is_none()))
}

fn begin(lab: &Lab, mut cli: Command) -> Result<()> {
    let steps = vec![Step::say("The first answer")];
    lab.headless_as(&mut cli, &[], "the first question", steps)?.stored()?.request().map(drop)
}

/// Resumes the session, and says what went wrong if the model did not get the first turn.
fn carry_on(lab: &Lab, mut cli: Command, resume: &[&str], ordinal: &str) -> Result<Option<String>> {
    let turn = lab.headless_as(&mut cli, resume, &format!("the {ordinal} question"), Vec::new())?;
    Ok(match turn.stored()?.outcome()? {
        Ok(request) => {
            (!request.mentions("The first answer")).then(|| "started without the earlier turns".to_owned())
        }
        Err(output) => {
            Some(output.stderr.trim_end().lines().next_back().unwrap_or("sent no request").to_owned())
        }
    })
}
