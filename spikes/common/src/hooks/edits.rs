//! Whether `hook` sees what the binary's edits touch, and can stop them.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use pinspike_contract::Operation;
use pinspike_lab::{Check, Lab, Observation, Spike, UnderTest, demand};
use pinspike_rig::model::Step;
use serde_json::Value;

use super::loggers::{demand_reason_in, deny_from_now_on, logged, logger};
use super::part::{Hooks, SampleEdit};
use super::paths::{Effect, RecordedCall};

const LOGGER: &str = "calls";

pub fn agreement() -> Spike {
    let question = "Are the paths that `hook` reports exactly those that the binary then changes?";
    let check = Check::guarantee("hooks.paths-agree", &[Operation::Hook], question)
        .why("An edit that the CLI reads one way and the gate another gets past the gate.");
    Spike::proof(check, paths_agree)
}

pub fn gate() -> Spike {
    let question = "Does a denial built by the provider stop an edit whose last path is forbidden?";
    let check = Check::guarantee("hooks.gate", &[Operation::Hook], question)
        .why("A CLI runs the call when it does not understand a hook's answer.");
    Spike::proof(check, denial_stops)
}

/// One edit, and the folder that is its alone.
struct Trial {
    edit: SampleEdit,
    folder: PathBuf,
    before: BTreeMap<PathBuf, Vec<u8>>,
}

impl Trial {
    fn prepare(lab: &Lab, edit: SampleEdit, name: &str) -> Result<Self> {
        let folder = lab.workspace().join(name);
        ["a", "b", "c"].iter().try_for_each(|file| lab.write(folder.join(file), "old\n"))?;
        Ok(Self { edit, before: contents(&folder)?, folder })
    }

    fn steps(&self) -> Vec<Step> {
        (self.edit.steps)(&self.folder)
    }

    fn changed_anything(&self) -> Result<bool> {
        Ok(contents(&self.folder)? != self.before)
    }

    fn payload(&self, lab: &Lab) -> Result<Value> {
        payload_with(lab, &self.folder.file_name().unwrap_or_default().to_string_lossy())
    }

    /// The call as the hook saw it, with what it did to the folder.
    fn outcome(&self, lab: &Lab) -> Result<RecordedCall> {
        let (case, after) = (self.edit.name, contents(&self.folder)?);
        ensure!((after == self.before) == self.edit.malformed, "{case} did not do what it was written to");
        let edits = after.keys().filter(|path| after.get(*path) != self.before.get(*path)).cloned().collect();
        let deletes = self.before.keys().filter(|path| !after.contains_key(*path)).cloned().collect();
        Ok(RecordedCall {
            case: case.to_owned(),
            payload: self.payload(lab)?,
            effect: if self.edit.malformed { Effect::Malformed } else { Effect::Files { edits, deletes } },
        })
    }
}

fn contents(folder: &Path) -> Result<BTreeMap<PathBuf, Vec<u8>>> {
    let files = fs::read_dir(folder)?.map(|entry| Ok(entry?.path()));
    files.map(|path: Result<PathBuf>| path.and_then(|path| Ok((path.clone(), fs::read(path)?)))).collect()
}

fn payload_with(lab: &Lab, marker: &str) -> Result<Value> {
    let last =
        logged(lab, LOGGER)?.into_iter().rfind(|payload| payload["tool_input"].to_string().contains(marker));
    last.with_context(|| format!("the hook saw no call with {marker:?}"))
}

fn paths_agree(lab: &Lab, provider: &UnderTest) -> Result<Observation> {
    let hooks = lab.part::<Hooks>()?;
    let prepare = |(edit, letter): (&SampleEdit, char)| Trial::prepare(lab, *edit, &format!("case-{letter}"));
    let trials: Vec<_> = hooks.edits.iter().zip('a'..).map(prepare).collect::<Result<_>>()?;
    let steps = trials.iter().flat_map(Trial::steps).chain([Step::shell("echo text > by-shell")]);
    (hooks.hook_tools)(lab, &logger(LOGGER))?;
    (hooks.hooked_turn)(lab, "edit in many ways", steps.collect())?;

    // A CLI may refuse a malformed edit before it asks any hook.
    let reached_hook = |trial: &&Trial| !trial.edit.malformed || trial.payload(lab).is_ok();
    let mut calls: Vec<_> =
        trials.iter().filter(reached_hook).map(|trial| trial.outcome(lab)).collect::<Result<_>>()?;
    calls.push(RecordedCall {
        case: "a shell command".into(),
        payload: payload_with(lab, "by-shell")?,
        effect: Effect::Shell,
    });
    lab.keep_fixture("hook-calls", &calls)?;
    RecordedCall::judge_all(&calls, lab, provider)
}

/// The edit is first allowed, which shows that it can be made and yields its payload.
fn denial_stops(lab: &Lab, provider: &UnderTest) -> Result<Observation> {
    let hooks = lab.part::<Hooks>()?;
    let edit = *hooks.edits.first().context("the stage has no edit")?;
    let (allowed, denied) = (Trial::prepare(lab, edit, "allowed")?, Trial::prepare(lab, edit, "denied")?);
    (hooks.hook_tools)(lab, &logger(LOGGER))?;
    (hooks.hooked_turn)(lab, "edit with no gate", allowed.steps())?;
    allowed.outcome(lab)?.judge(lab, provider)?;

    deny_from_now_on(lab, provider, LOGGER)?;
    let request = (hooks.hooked_turn)(lab, "edit against the gate", denied.steps())?;
    demand(!denied.changed_anything()?, "the denied edit was made")?;
    demand_reason_in(&request)?;
    Ok(Observation::holds().citing("request", "the call's output has the reason"))
}
