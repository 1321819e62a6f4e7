//! Which records carry usage, and which repeat.

use anyhow::Result;
use pinspike_contract::Operation;
use pinspike_lab::{Check, Lab, Observation, Session, Spike};
use serde_json::{Value, json};

use super::history;
use crate::app_server::Server;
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
    Spike::facts(checks, resume_and_fork)
}

fn resume_and_fork(lab: &Lab) -> Result<()> {
    let parent = history::begin(lab)?;
    let first_input = lab.model().served().input;
    lab.observe("usage.record", || Ok(usage_record(lab)));
    if !lab.wants("usage.fork") && !lab.wants("rollout.developer") {
        return Ok(());
    }

    let server = Server::start(lab)?;
    server.thread("thread/resume", json!({ "threadId": parent }))?;
    server.turn(&parent, "carry on", [])?;
    server.turn(&parent, "once more", [])?;
    let original = lab.session_with("once more")?;
    lab.observe("rollout.developer", || Ok(developer_messages(&original)));
    lab.observe("usage.fork", || {
        let fork = server.thread("thread/fork", json!({ "threadId": parent }))?;
        server.turn(&fork, "branch off", [])?;
        let forked = lab.session_with("branch off")?;
        let holds_first = |file: &Session| inputs(file).any(|input| *input == first_input);
        Ok(Observation::whether(holds_first(&forked), "copies", "refers")
            .citing("looked for", "the usage of the parent's first response")
            .control_as("in the parent's own file", ["found", "not found"], holds_first(&original)))
    });
    Ok(())
}

fn usage_record(lab: &Lab) -> Observation {
    let records = lab.records(|record| rollout::payload(record, "token_usage_record").map(drop));
    let rows = lab.records(|record| rollout::event(record, "token_count").map(drop));
    Observation::whether(!records.is_empty(), "present", "absent")
        .control("`token_count`, for the same turn", !rows.is_empty())
}

/// The input tokens of each single response that a file tells of.
fn inputs(file: &Session) -> impl Iterator<Item = &Value> {
    let usages = file
        .records
        .iter()
        .flat_map(|record| [&record["payload"]["usage"], &record["payload"]["info"]["last_token_usage"]]);
    usages.filter_map(|usage| usage.get("input_tokens"))
}

/// Looks at the third turn, since the second is the first under the server's settings.
fn developer_messages(file: &Session) -> Observation {
    let turns = file.records.split(|record| rollout::event(record, "task_started").is_some()).skip(1);
    let is_developer =
        |record: &Value| record["payload"]["type"] == "message" && record["payload"]["role"] == "developer";
    let written: Vec<_> = turns.map(|turn| turn.iter().any(is_developer)).collect();
    Observation::whether(written.last() == Some(&true), "every-turn", "once")
        .citing("rollout", "a later turn under the same settings")
        .control_as("the first turn", ["has some", "has none"], written.len() > 1 && written[0])
}
