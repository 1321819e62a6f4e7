//! Hooks and servers that a binary may reject or skip. The provider must object, or else the binary
//! must take them: so a sound provider costs no session, and no answer is listed by release.

use std::fs;

use anyhow::Result;
use pinspike_contract::Operation;
use pinspike_lab::{Check, Lab, Observation, Part, Spike, UnderTest, agree, demand};
use pinspike_rig::model::Step;

use super::profile::{Deployable, profile};
use crate::hooks::Hooks;
use crate::hooks::loggers::{logged, logger};

/// The CLI rejects or skips some hooks and servers.
pub struct Rejections {
    /// Each is a name, more keys for a `PreToolUse` hook, and a server's settings, in TOML.
    pub profiles: &'static [(&'static str, &'static str, &'static str)],
    /// The first of these is sound.
    pub homes: &'static [BadHome],
    /// Whether the binary loads the room's config at all.
    pub loads: fn(&Lab) -> Result<bool>,
}

impl Part for Rejections {
    const NAME: &str = "settings that it rejects";
}

pub struct BadHome {
    pub name: &'static str,
    /// Gives the room's home a server named `docs`, and this command as a hook on shell calls.
    pub set_up: fn(&Lab, &str) -> Result<()>,
}

pub fn spikes() -> [Spike; 2] {
    let question = "Does `deploy` refuse each hook and server that the binary would reject or skip?";
    let deploy = Check::guarantee("deploy.rejected", &[Operation::Deploy], question)
        .why("One bad value can switch off every hook in its file, or keep the CLI from starting.");
    let question =
        "Does `doctor` find a problem in each home whose hook or server the binary rejects or skips?";
    let doctor = Check::guarantee("doctor.rejected", &[Operation::Doctor], question)
        .why("A guard that is reported as sound, and never fires, is worse than none.");
    [Spike::proof(deploy, deploys), Spike::proof(doctor, examines)]
        .map(|spike| spike.needs::<Rejections>().needs::<Hooks>())
}

fn deploys(lab: &Lab, provider: &UnderTest) -> Result<Observation> {
    let cases = lab.part::<Rejections>()?.profiles.iter().map(|&(name, hook, server)| {
        let objects = move |command: &str| {
            let body = format!("mcp_servers.docs = {{ {server} }}\n[[profiles.sample.hooks]]\nevent = 'PreToolUse'\ncommand = '{command}'\n{hook}");
            match provider.deploy(&profile(lab, lab.home(), &body)?, false) {
                Err(error) if error.is_rejection() => Ok(true),
                other => Ok(other.map(|_| false)?),
            }
        };
        (name, objects)
    });
    judge(lab, "deployed", cases)
}

fn examines(lab: &Lab, provider: &UnderTest) -> Result<Observation> {
    let objects = |home: &BadHome, command: &str| {
        (home.set_up)(lab, command)?;
        match provider.doctor() {
            Err(error) if error.is_rejection() => Ok(true),
            other => Ok(!other?.problems.is_empty()),
        }
    };
    let mut homes = lab.part::<Rejections>()?.homes.iter();
    if let Some(sound) = homes.next() {
        agree("whether a sound home has a problem", &false, &objects(sound, "true")?)?;
    }
    judge(lab, "passed", homes.map(|home| (home.name, move |command: &str| objects(home, command))))
}

/// Each case, given a hook's command, fills a fresh home and says whether the provider objects.
fn judge(
    lab: &Lab,
    verb: &str,
    cases: impl Iterator<Item = (&'static str, impl Fn(&str) -> Result<bool>)>,
) -> Result<Observation> {
    let (mut seen, mut faults) = (Observation::holds(), Vec::new());
    for (index, (name, objects)) in cases.enumerate() {
        let log = format!("case-{index}");
        fs::rename(lab.home(), lab.root().join(format!("home-before-{log}")))?;
        lab.set_up_home(lab.home())?;
        if objects(&logger(&log))? {
            seen = seen.citing(name, "the provider objects");
            continue;
        }
        match failure(lab, &log)? {
            Some(failure) => faults.push(format!("{name} was {verb}, and {failure}")),
            None => seen = seen.citing(name, "the binary takes it"),
        }
    }
    demand(faults.is_empty(), faults.join("; "))?;
    Ok(seen)
}

/// What the binary fails to do in the room's home, if anything.
fn failure(lab: &Lab, log: &str) -> Result<Option<&'static str>> {
    if !(lab.part::<Rejections>()?.loads)(lab)? {
        return Ok(Some("the binary does not load its config"));
    }
    if (lab.part::<Deployable>()?.listed_servers)(lab)? != ["docs"] {
        return Ok(Some("the binary skips the server"));
    }
    (lab.part::<Hooks>()?.hooked_turn)(lab, log, vec![Step::shell("git status")])?;
    Ok(logged(lab, log)?.is_empty().then_some("the hook did not run"))
}
