//! What each of the provider's bypass levels does to a real session.

use anyhow::Result;
use pinspike_contract::{Bypass, Operation, Spawn};
use pinspike_lab::{Check, Lab, Observation, Spike, agree, demand};

pub fn spike() -> Spike {
    let question =
        "Does each bypass level start a session with that grant, or fail because the release lacks it?";
    let check = Check::guarantee("spawn.levels", &[Operation::Argv], question)
        .why("A level must neither stop the CLI from starting nor grant more than was asked for.");
    Spike::new(check, each_level)
}

fn each_level(lab: &Lab) -> Result<Observation> {
    let samples = lab.stage().profile_samples();
    lab.trust(lab.workspace())?;
    let mut seen = Observation::holds();
    for level in Bypass::ALL {
        let (prompt, exists) = (format!("at level {level}"), (samples.has_level)(lab, level)?);
        let spawn = Spawn { bypass: Some(level), prompt: Some(prompt.clone()), ..Spawn::default() };
        match lab.provider().argv(&lab.cli(), &spawn) {
            Err(error) if error.refusal().is_some() && !exists => {
                seen = seen.citing(&level.to_string(), "refused")
            }
            argv => {
                let argv = argv?;
                demand(exists, format!("the binary lacks level {level}, and the provider gave {argv:?}"))?;
                let granted = (samples.granted)(lab, lab.command_from(&argv)?, &prompt)?;
                agree(format!("the grant in a session of {argv:?}"), &Some(level), &granted)?;
                seen = seen.citing(&level.to_string(), "granted");
            }
        }
    }
    Ok(seen)
}
