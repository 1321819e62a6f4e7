//! `deploy.merge`: deploying over other people's hooks, servers and trust.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result};
use pinspike_contract::Operation;
use pinspike_lab::{Check, Lab, Observation, Spike, UnderTest, Violation, agree, demand};

use super::profile::{Deployable, SampleHome, profile};
use crate::files::{only_grew, snapshot};

const HOOK: &str = "our-guard";
const SERVER: &str = "our-server";
const SECRET: &str = "made-up-secret";

pub fn spike() -> Spike {
    let question = "Does a deploy keep foreign hooks, servers and trust, and change nothing the second time?";
    let check = Check::obligation("deploy.merge", &[Operation::Deploy], question).why(
        "A deploy that rewrites a file loses the user's comments and servers, and can undo their approvals.",
    );
    Spike::proof(check, merge)
}

fn merge(lab: &Lab, provider: &UnderTest) -> Result<Observation> {
    lab.write(lab.root().join("segment.md"), "Be brief.\n")?;
    let home = lab.root().join("sample-home");
    let provider = &provider.on(lab.cli_in(&home));
    let samples = (lab.part::<Deployable>()?.homes)(&home);
    for sample in &samples {
        fs::create_dir(&home)?;
        sample.files.iter().try_for_each(|(name, text)| lab.write(home.join(name), text))?;
        let tried = if sample.damaged {
            leaves_alone(lab, provider, &home)
        } else {
            merges_into(lab, provider, &home, sample)
        };
        tried.with_context(|| format!("{}: {:?}", sample.name, sample.files))?;
        fs::remove_dir_all(&home)?;
    }
    Ok(Observation::holds()
        .citing("homes", Vec::from_iter(samples.iter().map(|sample| sample.name)).join(", ")))
}

fn declarations() -> String {
    format!(
        "segments = [\"segment.md\"]\n\
         hooks = [{{ event = \"PreToolUse\", matcher = \"Bash\", command = \"{HOOK}\" }}]\n\
         mcp_servers.{SERVER} = {{ command = \"serve\", env = {{ TOKEN = \"{SECRET}\" }} }}"
    )
}

fn leaves_alone(lab: &Lab, provider: &UnderTest, home: &Path) -> Result<()> {
    let before = snapshot(home)?;
    match provider.deploy(&profile(lab, home, &declarations())?, false) {
        Ok(_) => demand(false, "a file is damaged, and the deploy reported success"),
        Err(error) if error.is_rejection() => {
            demand(snapshot(home)? == before, "the deploy failed, and changed files")
        }
        Err(error) => Err(error.into()),
    }
}

fn merges_into(lab: &Lab, provider: &UnderTest, home: &Path, sample: &SampleHome) -> Result<()> {
    let read = lab.part::<Deployable>()?.holdings;
    let (foreign, before) = (read(home)?, snapshot(home)?);
    let holdings =
        || read(home).map_err(|error| Violation::new(format!("the home no longer loads: {error:#}")));

    let planned = provider.deploy(&profile(lab, home, &declarations())?, true)?;
    demand(snapshot(home)? == before, "a dry run changed files")?;
    demand(!format!("{planned:?}").contains(SECRET), "a dry run shows a server's secret")?;

    provider.deploy(&profile(lab, home, &declarations())?, false)?;
    for (name, text) in &sample.files {
        let saved = fs::read_to_string(home.join(name)).unwrap_or_default();
        demand(
            only_grew(text, &saved),
            format!("some of the user's bytes were lost or moved in {name}: {saved:?}"),
        )?;
    }
    let (kept, added): (Vec<_>, Vec<_>) = holdings()?.into_iter().partition(|line| foreign.contains(line));
    agree("the user's hooks and servers after a deploy", &foreign, &kept)?;
    let arrived =
        added.len() == 2 && [HOOK, SERVER].iter().all(|ours| added.iter().any(|line| line.contains(ours)));
    demand(arrived, format!("one hook and one server were declared, and the home gained {added:?}"))?;

    let settled = snapshot(home)?;
    agree(
        "the files changed by a second deploy",
        &Vec::new(),
        &provider.deploy(&profile(lab, home, &declarations())?, false)?.changed,
    )?;
    demand(snapshot(home)? == settled, "a second deploy changed files")?;

    provider.deploy(&profile(lab, home, "")?, false)?;
    agree("the hooks and servers once the profile declares none", &foreign, &holdings()?)
}
