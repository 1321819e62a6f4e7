//! `hooks.paths`: payloads that the real binary wrote.

use anyhow::Result;
use pinspike_contract::Operation;
use pinspike_lab::samples::RecordedCall;
use pinspike_lab::{Check, Lab, Observation, Spike};

pub fn spike() -> Spike {
    let check =
        Check::obligation("hooks.paths", &[Operation::Hook], "Is every path in a recorded call reported?")
            .why("A gate that sees only a call's first path lets the others through.");
    Spike::new(check, paths)
}

fn paths(lab: &Lab) -> Result<Observation> {
    RecordedCall::judge_all(&lab.fixture::<Vec<_>>("hook-calls")?, lab)
}
