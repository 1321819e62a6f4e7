//! Requests that are no part of the conversation.

use anyhow::Result;
use pinspike_contract::Operation;
use pinspike_lab::{Check, Lab, Observation, Spike};

/// A title is asked for in the background, once the first prompt is in. This many later turns all
/// reaching the model show that none is on its way.
const TURNS: usize = 8;

pub fn spikes() -> Vec<Spike> {
    let check = Check::fact("requests.title", "Does the TUI send a side request for a title?")
        .why("It costs tokens that reach no rollout, and takes the next reply from a mock that counts requests.")
        .informs(Operation::Usage);
    vec![Spike::new(check, title)]
}

fn title(lab: &Lab) -> Result<Observation> {
    let tui = lab.open()?;
    for number in 1..=TURNS {
        tui.turn(&format!("question {number}"), [])?;
        if lab.model().all_requests().iter().any(|request| request.side) {
            let seen = Observation::new("sent").citing("request", "its `text.format` schema names `title`");
            return Ok(seen.control(
                lab.model().requests().len() == number,
                "each turn's own request has no such schema",
            ));
        }
    }
    let only_turns = lab.model().all_requests().len() == TURNS;
    Ok(Observation::new("none").control(only_turns, &format!("{TURNS} turns made {TURNS} requests")))
}
