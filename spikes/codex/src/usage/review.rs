//! A review, whose messages are in two rollouts.

use anyhow::{Result, ensure};
use pinspike_contract::Operation;
use pinspike_lab::{Check, Lab, Observation, Spike, UnderTest};
use pinspike_spikes_common::usage::{Cases, Served};
use serde_json::json;

pub fn spike() -> Spike {
    let check = Check::guarantee("usage.review", &[Operation::Usage], "Does `usage` count a review once?")
        .why("The reviewer's thread has its tokens, and both threads have its messages.");
    Spike::proof(check, review)
}

fn review(lab: &Lab, provider: &UnderTest) -> Result<Observation> {
    lab.headless(&["review"], "look it over", Vec::new())?.stored()?.request()?;
    ensure!(lab.sessions().len() == 2, "the review has no thread of its own");
    let (metered, mut cases) = (provider.usage(None)?, Cases::default());
    cases.compare("its tokens", lab.home(), Served::so_far(lab).beside(&metered)?);
    if !metered.left_out.contains(&"messages") {
        let counts = [2, metered.messages].map(|count| json!({ "messages": count }));
        cases.compare("its prompt and its answer", lab.home(), counts);
    }
    Ok(cases.verdict())
}
