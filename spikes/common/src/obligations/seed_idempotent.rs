//! `seed.idempotent`: seeding into config files as people really save them.

use std::fs;

use anyhow::{Context, Result};
use pinspike_contract::{Error, Operation, Seed};
use pinspike_lab::samples::{Condition, CoreSamples, Spelling};
use pinspike_lab::{Check, Lab, Observation, Spike, agree, demand};

use super::{only_grew, snapshot};

pub fn spike() -> Spike {
    let question =
        "Does seeding keep what the user wrote, however it is spelled, and change nothing the second time?";
    let check = Check::obligation("seed.idempotent", &[Operation::Seed], question).why(
        "Appending unless an exact line is there makes a duplicate entry, and the CLI then refuses to start.",
    );
    Spike::new(check, idempotent)
}

fn idempotent(lab: &Lab) -> Result<Observation> {
    let samples = lab.stage().core_samples();
    let spellings = (samples.trust_spellings)(lab.workspace());
    for (number, spelling) in spellings.iter().enumerate() {
        seed_into(lab, &samples, number, spelling)
            .with_context(|| format!("{}: {:?}", spelling.name, spelling.text))?;
    }
    Ok(Observation::holds()
        .citing("spellings", Vec::from_iter(spellings.iter().map(|spelling| spelling.name)).join(", ")))
}

fn seed_into(lab: &Lab, samples: &CoreSamples, number: usize, spelling: &Spelling) -> Result<()> {
    let home = lab.root().join(format!("home-{number}"));
    let file = home.join(samples.trust_file);
    lab.write(&file, &spelling.text)?;
    let seed = || lab.provider().seed(&lab.cli_in(&home), &Seed::new(lab.workspace()));
    let first = seed();
    let saved = String::from_utf8_lossy(&fs::read(&file).unwrap_or_default()).into_owned();
    if spelling.condition != Condition::Untrusted {
        agree("a file that must be left alone", &spelling.text, &saved)?;
    }
    match first {
        Err(Error::Invalid { .. } | Error::Refused { .. }) if spelling.condition == Condition::Damaged => {
            return Ok(());
        }
        answer => answer?,
    };
    demand(spelling.condition != Condition::Damaged, "the file is damaged, and seeding reported success")?;
    demand(
        (samples.trusts)(&saved, lab.workspace()),
        format!("the result does not load and trust the workspace: {saved:?}"),
    )?;
    demand(
        only_grew(&spelling.text, &saved),
        format!("some of the user's bytes were lost or moved: {saved:?}"),
    )?;

    let settled = (snapshot(&home)?, snapshot(lab.workspace())?);
    agree("the files changed by a second seeding", &Vec::new(), &seed()?)?;
    demand(settled == (snapshot(&home)?, snapshot(lab.workspace())?), "a second seeding changed files")
}
