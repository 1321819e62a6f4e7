//! `seed.idempotent`: seeding into config files as people really save them.

use std::fs;

use anyhow::{Context, Result};
use pinspike_contract::{Operation, Seed};
use pinspike_lab::{Check, Lab, Observation, Spike, UnderTest, agree, demand};

use super::trust_file::{Condition, Spelling, TrustFile};
use crate::files::{only_grew, snapshot};

pub fn spike() -> Spike {
    let question =
        "Does seeding keep what the user wrote, however it is spelled, and change nothing the second time?";
    let check = Check::obligation("seed.idempotent", &[Operation::Seed], question).why(
        "Appending unless an exact line is there makes a duplicate entry, and the CLI then refuses to start.",
    );
    Spike::proof(check, idempotent)
}

fn idempotent(lab: &Lab, provider: &UnderTest) -> Result<Observation> {
    let trust = lab.part::<TrustFile>()?;
    let spellings = (trust.spellings)(lab.workspace());
    for (number, spelling) in spellings.iter().enumerate() {
        seed_into(lab, provider, trust, number, spelling)
            .with_context(|| format!("{}: {:?}", spelling.name, spelling.text))?;
    }
    Ok(Observation::holds()
        .citing("spellings", Vec::from_iter(spellings.iter().map(|spelling| spelling.name)).join(", ")))
}

fn seed_into(
    lab: &Lab,
    provider: &UnderTest,
    trust: &TrustFile,
    number: usize,
    spelling: &Spelling,
) -> Result<()> {
    let home = lab.root().join(format!("home-{number}"));
    let file = home.join(trust.name);
    lab.write(&file, &spelling.text)?;
    let seed = || provider.on(lab.cli_in(&home)).seed(&Seed::new(lab.workspace()));
    let first = seed();
    let saved = String::from_utf8_lossy(&fs::read(&file).unwrap_or_default()).into_owned();
    if spelling.condition != Condition::Untrusted {
        agree("a file that must be left alone", &spelling.text, &saved)?;
    }
    match first {
        Err(error) if error.is_rejection() && spelling.condition == Condition::Damaged => {
            return Ok(());
        }
        answer => answer?,
    };
    demand(spelling.condition != Condition::Damaged, "the file is damaged, and seeding reported success")?;
    demand(
        (trust.trusts)(&saved, lab.workspace()),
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
