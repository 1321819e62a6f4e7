//! A history with every event that trips a meter.

use anyhow::{Result, ensure};
use pinspike_lab::Lab;
use pinspike_rig::model::{Request, Step, ToolCall};
use pinspike_spikes_common::usage::{AfterEvent, History};
use serde_json::json;

use crate::app_server::Server;
use crate::rollout::text;
use crate::{client, rollout};

pub static HISTORY: History = History { play, cache_write_key: "cache_write_input_tokens" };

/// Both the subagent's name and its task, since releases differ on which the model can read.
const TASK: &str = "errand";

/// Plays a first turn, and returns its thread. `exec` starts the kind of rollout that the TUI
/// does, which the server does not on every release.
pub fn begin(lab: &Lab) -> Result<String> {
    lab.headless(&[], "begin", vec![Step::say("begun")])?.stored()?.request()?;
    lab.wait_record("the session's id", |record| {
        Some(text(rollout::payload(record, "session_meta")?, "id").to_owned())
    })
}

fn play(lab: &Lab, after: AfterEvent) -> Result<()> {
    let parent = begin(lab)?;
    after("one turn")?;

    let server = Server::start(lab)?;
    server.thread("thread/resume", json!({ "threadId": parent }))?;
    let request = server.turn(&parent, "carry on", [Step::Drop, Step::shell("true")])?;
    let retried = lab.model().requests().len() as u64 > lab.model().served().responses;
    ensure!(retried, "no stream was dropped");
    after("a resume, a dropped stream and its retry")?;

    let fork = server.thread("thread/fork", json!({ "threadId": parent }))?;
    server.turn(&fork, "branch off", [Step::Drop])?;
    after("a fork that starts with a retry")?;

    // The summary is not scripted: the provider decides whether the model or the service is asked for it.
    server.call("thread/compact/start", json!({ "threadId": fork }))?;
    server.end_recorded(&fork)?;
    lab.wait_record("the compaction", |record| rollout::payload(record, "compacted").map(drop))?;
    after("compaction")?;

    // The subagent is held until its parent is idle, so that its report cuts no response short.
    let subagent = lab.model().on(TASK, [Step::Hold, Step::say("all fetched")]);
    server.turn(&parent, "delegate", [Step::call(spawn_agent(&request))])?;
    subagent.release();
    subagent.answered()?;
    lab.wait_record("the subagent's turn to end", |record| {
        (rollout::event(record, "task_complete")?["last_agent_message"] == "all fetched").then_some(())
    })?;
    after("a subagent")?;

    server.call("thread/archive", json!({ "threadId": fork }))?;
    after("archiving the fork")
}

/// A call for a subagent that inherits the history, in the form that this release's tools take.
fn spawn_agent(request: &Request) -> ToolCall {
    let (namespace, arguments) = match client::offered(request).contains(&"followup_task") {
        true => ("collaboration", json!({ "task_name": TASK, "message": TASK })),
        false => ("multi_agent_v1", json!({ "message": TASK, "fork_context": true })),
    };
    ToolCall { namespace: Some(namespace.into()), ..ToolCall::new("spawn_agent", arguments) }
}
