//! Asking Claude Code about itself, with no turn.

use anyhow::{Context, Result};
use pinspike_lab::Lab;
use serde_json::{Value, json};

const STREAM: [&str; 4] =
    ["--print", "--verbose", "--input-format=stream-json", "--output-format=stream-json"];

/// The answers to control requests that take no arguments, from one launch.
pub fn ask<const N: usize>(lab: &Lab, options: &[&str], subtypes: [&str; N]) -> Result<[Value; N]> {
    let pipe = lab.start(lab.command().args(STREAM).args(options))?;
    let mut answers = [const { Value::Null }; N];
    for (subtype, answer) in subtypes.into_iter().zip(&mut answers) {
        let request =
            json!({ "type": "control_request", "request_id": subtype, "request": { "subtype": subtype } });
        pipe.send(&request.to_string());
        let reply = lab.wait(subtype, || {
            pipe.take_json(|line| {
                (line["response"]["request_id"] == subtype).then(|| line["response"].clone())
            })
        })?;
        *answer = reply.get("response").with_context(|| format!("{subtype} was refused: {reply}"))?.clone();
    }
    Ok(answers)
}
