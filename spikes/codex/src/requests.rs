//! Requests that are no part of the conversation.

use anyhow::Result;
use pinspike_contract::Operation;
use pinspike_lab::{Check, Lab, Observation, Spike};
use serde_json::Value;

/// A title is asked for in the background, once the first prompt is in. This many later turns all
/// reaching the model show that none is on its way.
const TURNS: usize = 8;

pub fn spikes() -> Vec<Spike> {
    let check = Check::fact("requests.title", "Does the TUI send a side request for a title?")
        .why("It costs tokens that reach no rollout, and takes the next reply from a mock that counts requests.")
        .informs(Operation::Usage);
    vec![Spike::fact(check, title)]
}

fn title(lab: &Lab) -> Result<Observation> {
    let names_title = |body: &Value| body["text"]["format"]["schema"]["properties"]["title"].is_object();
    let titles = || lab.model().all_requests().iter().filter(|request| names_title(&request.body)).count();
    let tui = lab.open()?;
    for number in 1..=TURNS {
        tui.turn(&format!("question {number}"), [])?;
        if titles() > 0 {
            return Ok(Observation::seen("sent").citing("request", "its `text.format` schema names `title`"));
        }
    }
    lab.write(
        lab.workspace().join("schema.json"),
        r#"{"type":"object","properties":{"title":{"type":"string"}}}"#,
    )?;
    lab.headless(&["--output-schema", "schema.json"], "name this", Vec::new())?.stored()?;
    Ok(Observation::whether(false, "sent", "none")
        .citing("turns", TURNS)
        .control("`exec`, told to ask for a title", titles() > 0))
}
