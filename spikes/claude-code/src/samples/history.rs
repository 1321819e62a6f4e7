//! A history with every event that trips a meter.

use anyhow::{Result, ensure};
use pinspike_lab::Lab;
use pinspike_lab::samples::AfterEvent;
use pinspike_rig::model::{Step, ToolCall};
use serde_json::json;

use crate::turns::print;

pub fn play(lab: &Lab, after: AfterEvent) -> Result<()> {
    let count = |key: &str, value: serde_json::Value| {
        lab.records(|record| (record[key] == value).then_some(())).len()
    };
    let recorded = || count("type", "assistant".into()) as u64;

    print(lab, &[], "begin here", vec![Step::think("A plan."), Step::say("Starting."), Step::shell("true")])?;
    ensure!(recorded() > lab.model().served().responses, "the control failed: no response has two records");
    after("a response of three blocks")?;

    let errand = json!({ "description": "Fetch", "prompt": "run the errand", "run_in_background": false });
    lab.model().on("run the errand", [Step::think("On my way."), Step::say("All fetched.")]);
    print(lab, &["--continue"], "carry on", vec![Step::Drop, Step::call(ToolCall::new("Agent", errand))])?;
    ensure!(count("isSidechain", true.into()) > 0, "the control failed: no subagent ran");
    after("a resume, a dropped stream and a subagent")?;

    let before = recorded();
    print(lab, &["--continue", "--fork-session"], "branch off", Vec::new())?;
    ensure!(recorded() > before + 1, "the control failed: the fork copied nothing");
    after("a fork")?;

    lab.run_ok(lab.command().args(["--print", "--continue", "/compact"]))?;
    ensure!(count("subtype", "compact_boundary".into()) > 0, "the control failed: nothing was compacted");
    after("compaction, whose own request reaches no transcript")
}
