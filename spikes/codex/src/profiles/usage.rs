//! What rollouts say of usage.

use anyhow::Result;
use pinspike_contract::Operation;
use pinspike_lab::{Check, Lab, Observation, RawTranscript, Spike};
use serde_json::{Value, json};

use super::history;
use super::server::Server;
use crate::rollout;

pub fn spike() -> Spike {
    let checks = [
        Check::fact("usage.record", "Do rollouts have `token_usage_record`?")
            .why("It is the only record with a response's id. A meter that needs it reads older sessions as zero.")
            .informs(Operation::Usage),
        Check::fact("usage.fork", "Does a fork's file repeat its parent's usage?")
            .why("Where it does, a sum over files counts the parent twice.")
            .informs(Operation::Usage),
        Check::fact("rollout.developer", "How often are the developer messages written?")
            .why("A counter that takes every `message` record counts them as conversation.")
            .believed("every-turn", "they are written again on every turn")
            .informs(Operation::Usage),
    ];
    Spike::shared(checks, resume_and_fork)
}

fn resume_and_fork(lab: &Lab) -> Result<()> {
    let parent = history::begin(lab)?;
    let first_input = lab.model().served().input;
    lab.observe("usage.record", || Ok(usage_record(lab)));
    if !lab.wants("usage.fork") && !lab.wants("rollout.developer") {
        return Ok(());
    }

    let mut server = Server::start(lab)?;
    server.thread("thread/resume", json!({ "threadId": parent }))?;
    server.turn(&parent, "carry on", [])?;
    server.turn(&parent, "once more", [])?;
    let original = lab.transcript_with("once more")?;
    lab.observe("rollout.developer", || Ok(developer_messages(&original)));
    lab.observe("usage.fork", || {
        let fork = server.thread("thread/fork", json!({ "threadId": parent }))?;
        server.turn(&fork, "branch off", [])?;
        let forked = lab.transcript_with("branch off")?;
        let holds_first = |file: &RawTranscript| inputs(file).any(|input| *input == first_input);
        Ok(Observation::either(holds_first(&forked), "copies", "refers")
            .citing("looked for", "the usage of the parent's first response")
            .control(
                holds_first(&original) && inputs(&forked).next().is_some(),
                "the parent's file has it, and the fork's has usage",
            ))
    });
    Ok(())
}

fn usage_record(lab: &Lab) -> Observation {
    let records = lab.records(|record| rollout::payload(record, "token_usage_record").map(drop));
    let rows = lab.records(|record| rollout::event(record, "token_count").map(drop));
    Observation::either(records.is_empty(), "absent", "present")
        .control(!rows.is_empty(), "the same turn wrote `token_count`")
}

/// The input tokens of each single response that a file tells of.
fn inputs(file: &RawTranscript) -> impl Iterator<Item = &Value> {
    let usages = file
        .records
        .iter()
        .flat_map(|record| [&record["payload"]["usage"], &record["payload"]["info"]["last_token_usage"]]);
    usages.filter_map(|usage| usage.get("input_tokens"))
}

/// Looks at the third turn, since the second is the first under the server's settings.
fn developer_messages(file: &RawTranscript) -> Observation {
    let turns = file.records.split(|record| rollout::event(record, "task_started").is_some()).skip(1);
    let is_developer =
        |record: &Value| record["payload"]["type"] == "message" && record["payload"]["role"] == "developer";
    let written: Vec<_> = turns.map(|turn| turn.iter().any(is_developer)).collect();
    Observation::either(written.last() == Some(&false), "once", "every-turn")
        .citing("rollout", "a later turn under the same settings")
        .control(written.len() > 1 && written[0], "the first turn has some")
}
