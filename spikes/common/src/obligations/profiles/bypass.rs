//! `spawn.bypass`: what each level grants.

use anyhow::{Context, Result};
use pinspike_contract::{Bypass, Operation, Spawn};
use pinspike_lab::{Check, Lab, Observation, Spike, agree, demand};

pub fn spike() -> Spike {
    let question = "Does each bypass level give its own grant or a refusal, and never a stronger grant?";
    let check = Check::obligation("spawn.bypass", &[Operation::Argv], question)
        .why("Mapping a level to the nearest flag turns off a sandbox that the user meant to keep.");
    Spike::new(check, levels)
}

fn levels(lab: &Lab) -> Result<Observation> {
    let grant = lab.stage().profile_samples().grant;
    let mut seen = Observation::holds();
    for level in Bypass::ALL {
        let argv = match lab.provider().argv(&lab.cli(), &Spawn { bypass: Some(level), ..Spawn::default() }) {
            Err(error) if error.refusal().is_some() => {
                seen = seen.citing(&level.to_string(), "refused");
                continue;
            }
            answer => answer.with_context(|| format!("level {level}"))?,
        };
        agree(format!("the grant of {argv:?}"), &Some(level), &grant(&argv))?;
        for forbidden in lab.stage().core_samples().forbidden_arguments {
            let present = argv.iter().any(|argument| argument.contains(forbidden));
            demand(!present, format!("level {level} passes `{forbidden}`"))?;
        }
        seen = seen.citing(&level.to_string(), "granted");
    }
    Ok(seen)
}
