//! Hook commands that log what they are given, and answer what they are told to.

use std::fs;

use anyhow::{Context, Result};
use pinspike_lab::{Lab, UnderTest, demand};
use pinspike_rig::model::Request;
use serde_json::Value;

const REASON: &str = "forbidden by the gate";

/// A command that logs its payload under `name`, then prints what [`answer`] has left for it.
/// Hooks run in the workspace, whose parent is the root.
pub fn logger(name: &str) -> String {
    format!("cat >> ../{name}.log; [ ! -e ../{name}.answer ] || cat ../{name}.answer")
}

/// The payloads that the logger `name` has been given.
pub fn logged(lab: &Lab, name: &str) -> Result<Vec<Value>> {
    let log = fs::read(lab.root().join(format!("{name}.log"))).unwrap_or_default();
    Ok(serde_json::Deserializer::from_slice(&log).into_iter().collect::<Result<_, _>>()?)
}

/// Makes the logger `name` print `output` from now on.
pub fn answer(lab: &Lab, name: &str, output: &Value) -> Result<()> {
    lab.write(lab.root().join(format!("{name}.answer")), output.to_string())
}

/// Makes the logger `name` answer with the provider's denial of the last payload that it had.
pub fn deny_from_now_on(lab: &Lab, provider: &UnderTest, name: &str) -> Result<()> {
    let payload = logged(lab, name)?.pop().with_context(|| format!("the {name} hook did not run"))?;
    answer(lab, name, &provider.deny(&payload, REASON)?)
}

/// Demands that the model was told why its call was denied.
pub fn demand_reason_in(request: &Request) -> Result<()> {
    demand(
        request.outputs().any(|output| output.contains(REASON)),
        "the denial's reason did not reach the model",
    )
}
