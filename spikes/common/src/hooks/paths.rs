//! `hooks.paths`: payloads that the real binary wrote.

use std::collections::BTreeSet;
use std::path::PathBuf;

use anyhow::{Context, Result};
use pinspike_contract::Operation;
use pinspike_lab::{Check, Lab, Observation, Spike, UnderTest, agree, demand};
use serde::{Deserialize, Serialize};
use serde_json::Value;

pub fn spike() -> Spike {
    let check =
        Check::obligation("hooks.paths", &[Operation::Hook], "Is every path in a recorded call reported?")
            .why("A gate that sees only a call's first path lets the others through.");
    Spike::proof(check, paths)
}

fn paths(lab: &Lab, provider: &UnderTest) -> Result<Observation> {
    RecordedCall::judge_all(&lab.fixture::<Vec<_>>("hook-calls")?, lab, provider)
}

/// What the binary gave a hook, and what the call then did. The fixture `hook-calls` is a list of these.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct RecordedCall {
    pub case: String,
    pub payload: Value,
    pub effect: Effect,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Effect {
    /// It wrote and removed these files, given by their whole paths.
    Files { edits: BTreeSet<PathBuf>, deletes: BTreeSet<PathBuf> },
    /// It was a shell command, which could have changed anything.
    Shell,
    /// It was an edit that the binary could not parse.
    Malformed,
}

impl RecordedCall {
    pub fn judge_all(calls: &[Self], lab: &Lab, provider: &UnderTest) -> Result<Observation> {
        calls.iter().try_for_each(|call| call.judge(lab, provider))?;
        Ok(Observation::holds()
            .citing("calls", Vec::from_iter(calls.iter().map(|call| call.case.as_str())).join(", ")))
    }

    /// Demands that the provider's reading of the payload agrees with the effect.
    pub fn judge(&self, lab: &Lab, provider: &UnderTest) -> Result<()> {
        let read = provider.hook(&self.payload);
        let whole = |paths: Vec<PathBuf>| paths.iter().map(|path| lab.workspace().join(path)).collect();
        let judged = match (&self.effect, read) {
            (Effect::Malformed, Err(error)) if error.is_rejection() => Ok(()),
            (_, Err(error)) => Err(error.into()),
            (Effect::Malformed, Ok(_)) => demand(false, "an edit that cannot be parsed must be an error"),
            (Effect::Shell, Ok(call)) => demand(!call.gateable, "a shell command is reported as gateable"),
            (files, Ok(call)) => {
                let reported = Effect::Files { edits: whole(call.edits), deletes: whole(call.deletes) };
                agree(&self.payload["tool_input"], files, &reported)
                    .and_then(|()| demand(call.gateable, "an edit is reported as not gateable"))
            }
        };
        judged.context(self.case.clone())
    }
}
