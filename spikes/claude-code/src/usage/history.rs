//! A history with every event that trips a meter.

use anyhow::{Result, ensure};
use pinspike_lab::Lab;
use pinspike_rig::model::{Step, ToolCall};
use pinspike_spikes_common::usage::{AfterEvent, History};
use serde_json::json;

pub static HISTORY: History = History { play, cache_write_key: "cache_creation_input_tokens" };

fn play(lab: &Lab, after: AfterEvent) -> Result<()> {
    let count = |key: &str, value: serde_json::Value| {
        lab.records(|record| (record[key] == value).then_some(())).len()
    };
    let recorded = || count("type", "assistant".into()) as u64;

    lab.headless(
        &[],
        "begin here",
        vec![Step::think("A plan."), Step::say("Starting."), Step::shell("true")],
    )?
    .stored()?
    .request()?;
    ensure!(recorded() > lab.model().served().responses, "no response has two records");
    after("a response of three blocks")?;

    let task = json!({ "description": "Fetch", "prompt": "run the errand", "run_in_background": false });
    lab.model().on("run the errand", [Step::think("On my way."), Step::say("All fetched.")]);
    lab.headless(&["--continue"], "carry on", vec![Step::Drop, Step::call(ToolCall::new("Agent", task))])?
        .stored()?
        .request()?;
    ensure!(count("isSidechain", true.into()) > 0, "no subagent ran");
    after("a resume, a dropped stream and a subagent")?;

    let before = recorded();
    lab.headless(&["--continue", "--fork-session"], "branch off", Vec::new())?.stored()?.request()?;
    ensure!(recorded() > before + 1, "the fork copied nothing");
    after("a fork")?;

    lab.run_ok(lab.command().args(["--print", "--continue", "/compact"]))?;
    ensure!(count("subtype", "compact_boundary".into()) > 0, "nothing was compacted");
    after("compaction")
}
