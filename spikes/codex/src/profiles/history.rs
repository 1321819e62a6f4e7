//! A history with every event that trips a meter.

use anyhow::{Result, ensure};
use pinspike_lab::Lab;
use pinspike_lab::samples::AfterEvent;
use pinspike_rig::model::{Request, Step, ToolCall};
use serde_json::json;

use super::hooks::text;
use super::server::Server;
use crate::{client, rollout};

const COMPACT_PROMPT: &str = "sum it all up";
/// Both the subagent's name and its task, since releases differ on which the model can read.
const ERRAND: &str = "errand";

/// Plays a first turn, and returns its thread. `exec` starts the kind of rollout that the TUI
/// does, which the server does not on every release.
pub fn begin(lab: &Lab) -> Result<String> {
    lab.trust(lab.workspace())?;
    let turn = lab.model().reply("begin", "begun");
    lab.run_ok(lab.command().args(["exec", "begin"]))?;
    turn.answered()?;
    lab.wait_record("the session's id", |record| {
        Some(text(rollout::payload(record, "session_meta")?, "id").to_owned())
    })
}

pub fn play(lab: &Lab, after: AfterEvent) -> Result<()> {
    let parent = begin(lab)?;
    after("one turn")?;

    let mut server = Server::start(lab)?;
    server.thread("thread/resume", json!({ "threadId": parent }))?;
    let request = server.turn(&parent, "carry on", [Step::Drop, Step::shell("true")])?;
    let retried = lab.model().requests().len() as u64 > lab.model().served().responses;
    ensure!(retried, "the control failed: no stream was dropped");
    after("a resume, a dropped stream and its retry")?;

    let fork = server.thread(
        "thread/fork",
        json!({ "threadId": parent, "config": { "compact_prompt": COMPACT_PROMPT } }),
    )?;
    server.turn(&fork, "branch off", [Step::Drop])?;
    after("a fork that starts with a retry")?;

    let summary = lab.model().reply(COMPACT_PROMPT, "a summary");
    server.call("thread/compact/start", json!({ "threadId": fork }))?;
    server.recorded(&fork, &summary)?;
    after("compaction")?;

    // The subagent is held until its parent is idle, so that its report cuts no response short.
    let errand = lab.model().on(ERRAND, [Step::Hold, Step::say("all fetched")]);
    server.turn(&parent, "delegate", [Step::call(spawn_agent(&request))])?;
    errand.release();
    errand.answered()?;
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
        true => ("collaboration", json!({ "task_name": ERRAND, "message": ERRAND })),
        false => ("multi_agent_v1", json!({ "message": ERRAND, "fork_context": true })),
    };
    ToolCall { namespace: Some(namespace.into()), ..ToolCall::new("spawn_agent", arguments) }
}
