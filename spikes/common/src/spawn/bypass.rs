//! What each of the provider's bypass levels grants: in its arguments, and in a real session.

use std::process::Command;

use anyhow::{Context, Result};
use pinspike_contract::{Bypass, Operation, Spawn};
use pinspike_lab::{Check, Lab, Observation, Part, Spike, TerminalUi, UnderTest, agree, demand};

use super::argv::CommandLine;

/// The CLI has arguments that relax its approvals.
pub struct BypassLevels {
    /// The strongest bypass level that these arguments grant.
    pub grant: fn(&[String]) -> Option<Bypass>,
    /// Whether the real binary has a level.
    pub has_level: fn(&Lab, Bypass) -> Result<bool>,
    /// Starts a session with a command that ends in the prompt, and tells the level it really has.
    pub granted: fn(&Lab, Command, &str) -> Result<Option<Bypass>>,
}

impl Part for BypassLevels {
    const NAME: &str = "bypass levels";
}

pub fn spikes() -> Vec<Spike> {
    let question = "Does each bypass level give its own grant or a refusal, and never a stronger grant?";
    let arguments = Check::obligation("spawn.bypass", &[Operation::Argv], question)
        .why("Mapping a level to the nearest flag turns off a sandbox that the user meant to keep.");
    let question =
        "Does each bypass level start a session with that grant, or fail because the release lacks it?";
    let sessions = Check::guarantee("spawn.levels", &[Operation::Argv], question)
        .why("A level must neither stop the CLI from starting nor grant more than was asked for.");
    [Spike::proof(arguments, levels), Spike::proof(sessions, each_level).needs::<TerminalUi>()]
        .map(Spike::needs::<BypassLevels>)
        .into()
}

fn levels(lab: &Lab, provider: &UnderTest) -> Result<Observation> {
    let grant = lab.part::<BypassLevels>()?.grant;
    let mut seen = Observation::holds();
    for level in Bypass::ALL {
        let argv = match provider.argv(&Spawn { bypass: Some(level), ..Spawn::default() }) {
            Err(error) if error.refusal().is_some() => {
                seen = seen.citing(&level.to_string(), "refused");
                continue;
            }
            answer => answer.with_context(|| format!("level {level}"))?,
        };
        agree(format!("the grant of {argv:?}"), &Some(level), &grant(&argv))?;
        for forbidden in lab.part::<CommandLine>()?.forbidden {
            let present = argv.iter().any(|argument| argument.contains(forbidden));
            demand(!present, format!("level {level} passes `{forbidden}`"))?;
        }
        seen = seen.citing(&level.to_string(), "granted");
    }
    Ok(seen)
}

fn each_level(lab: &Lab, provider: &UnderTest) -> Result<Observation> {
    let levels = lab.part::<BypassLevels>()?;
    lab.trust(lab.workspace())?;
    let mut seen = Observation::holds();
    for level in Bypass::ALL {
        let (prompt, exists) = (format!("at level {level}"), (levels.has_level)(lab, level)?);
        let spawn = Spawn { bypass: Some(level), prompt: Some(prompt.clone()), ..Spawn::default() };
        match provider.argv(&spawn) {
            Err(error) if error.refusal().is_some() && !exists => {
                seen = seen.citing(&level.to_string(), "refused")
            }
            argv => {
                let argv = argv?;
                demand(exists, format!("the binary lacks level {level}, and the provider gave {argv:?}"))?;
                let granted = (levels.granted)(lab, lab.command_from(&argv)?, &prompt)?;
                agree(format!("the grant in a session of {argv:?}"), &Some(level), &granted)?;
                seen = seen.citing(&level.to_string(), "granted");
            }
        }
    }
    Ok(seen)
}
