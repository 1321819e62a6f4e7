//! Seeding into config files as people save them, with the real binary as the judge.

use std::fs;
use std::os::unix::fs::symlink;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use pinspike_contract::{Operation, Seed};
use pinspike_lab::{Check, Lab, Observation, Spike, UnderTest, agree, demand};

use super::trust_file::{Condition, TrustFile};

pub fn spike() -> Spike {
    let question = "After `seed`, does the binary load an awkward but valid config, and trust the workspace?";
    let check = Check::guarantee("seed.accepted", &[Operation::Seed], question)
        .why("One duplicate entry in its config, and the CLI no longer starts for that user at all.");
    Spike::proof(check, accepted)
}

fn accepted(lab: &Lab, provider: &UnderTest) -> Result<Observation> {
    let trust = lab.part::<TrustFile>()?;
    let (verdict, without) = (trust.verdict, (trust.verdict)(lab, lab.workspace())?);
    lab.trust(lab.workspace())?;
    let with = verdict(lab, lab.workspace())?;
    ensure!(with == "trusted", "with the stage's own entry, the binary's verdict is {with}");

    let file = lab.home().join(trust.name);
    let seed_and_judge = |workspace: &Path| {
        provider.seed(&Seed::new(workspace))?;
        let saved = String::from_utf8_lossy(&fs::read(&file).unwrap_or_default()).into_owned();
        agree(format!("the binary's verdict on {saved:?}"), "trusted", &verdict(lab, workspace)?)
    };
    let mut spellings = (trust.spellings)(lab.workspace());
    spellings.retain(|spelling| spelling.condition != Condition::Damaged);
    for spelling in &spellings {
        lab.write(&file, &spelling.text)?;
        seed_and_judge(lab.workspace()).with_context(|| format!("{}: {:?}", spelling.name, spelling.text))?;
    }

    let linked = lab.root().join("dotfile");
    fs::rename(&file, &linked)?;
    symlink(&linked, &file)?;
    seed_and_judge(&lab.repository("v1.2 it's \"odd\" é日本")?)
        .context("a linked config, and a path with dots, quotes, spaces and non-ASCII letters")?;
    demand(file.is_symlink(), "the config was a link, and is now a file")?;
    Ok(Observation::holds()
        .citing("configs", Vec::from_iter(spellings.iter().map(|spelling| spelling.name)).join(", "))
        .control("with no entry", "untrusted", &without))
}
