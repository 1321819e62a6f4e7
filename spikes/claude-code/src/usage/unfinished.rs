//! Counts that reach a transcript late, or never.

use std::time::Duration;
use std::{fs, thread};

use anyhow::{Context, Result, ensure};
use pinspike_contract::{Operation, Tokens};
use pinspike_lab::{Check, Lab, Observation, Spike, UnderTest};
use pinspike_rig::model::{Action, Step, Turn};
use pinspike_spikes_common::usage::{Cases, Metered, Served, figures, replay};
use serde_json::json;

/// Long enough for Claude Code to store a block before its response ends.
const PACE: Duration = Duration::from_millis(200);
const FIXTURE: &str = "streamed-usage";

pub fn spikes() -> Vec<Spike> {
    let calls = &[Operation::Usage];
    let slow = Check::guarantee("usage.slow-stream", calls, "Does `usage` find a slow subagent's final counts?")
        .why("Its own file may have only the counts from the start of a stream. Its parent's has the last response's.");
    let copies =
        Check::obligation("usage.streamed-copies", calls, "Does a response count at its final copy?")
            .why("A block that was stored while its response streamed has an output of 1.");
    let question = "Where the files lack some counts, does `usage` say that it is a lower bound?";
    let bound = Check::guarantee("usage.lower-bound", calls, question).why(
        "Some releases keep no record of a compaction's tokens, or of a background subagent's last output.",
    );
    vec![
        Spike::proof(slow, slow_subagents),
        Spike::proof(copies, |lab, provider| replay(lab, provider, FIXTURE)),
        Spike::proof(bound, lower_bound),
    ]
}

fn slow_subagents(lab: &Lab, provider: &UnderTest) -> Result<Observation> {
    let mut cases = Cases::default();
    let mut meter = |case| -> Result<()> {
        cases.compare(case, lab.home(), Served::so_far(lab).beside(&provider.usage(None)?)?);
        Ok(())
    };

    // The stream has a gap after its first block, and none between its last and the final counts.
    let subagent = lab.model().on("first errand", [Step::say("On it."), Step::Hold, Step::shell("true")]);
    let parent = lab.headless(&[], "begin here", vec![Step::subagent("first errand")])?;
    subagent.held()?;
    thread::sleep(4 * PACE);
    subagent.release();
    parent.stored()?.request()?;
    meter("a subagent's slow response of two blocks")?;
    let outputs = lab.records(|record| record["message"]["usage"]["output_tokens"].as_u64());
    // A release that stores no early copy replays the recording of one that does.
    if outputs.iter().filter(|output| **output == 1).count() == 1 {
        lab.keep_fixture(FIXTURE, &Metered::so_far(lab)?)?;
    }

    slow_answer(lab, "second errand");
    lab.headless(&[], "begin again", vec![Step::subagent("second errand")])?.stored()?.request()?;
    meter("a subagent's slow last response")?;
    Ok(cases.verdict())
}

fn slow_answer(lab: &Lab, prompt: &str) -> Turn {
    lab.model().reply(prompt, "Fetched.").pace(PACE)
}

fn lower_bound(lab: &Lab, provider: &UnderTest) -> Result<Observation> {
    let mut cases = Cases::default();
    let mut meter = |case, truth: Tokens| -> Result<()> {
        let metered = provider.usage(None)?;
        let [mut expected, mut got] = figures(truth, &metered)?;
        let is_below = metered.tokens.input <= truth.input && metered.tokens.output <= truth.output;
        if expected != got {
            let says_so = is_below && !metered.lower_bound.is_empty();
            expected = json!({ "these": expected, "or less, with a": "lower_bound" });
            got = if says_so { expected.clone() } else { got };
        }
        cases.compare(case, lab.home(), [expected, got]);
        Ok(())
    };

    let subagent = slow_answer(lab, "run the errand");
    let start = Step::Do(Action::Subagent { prompt: "run the errand".into(), background: true });
    lab.headless(&[], "begin here", vec![start])?.stored()?.request()?;
    ensure!(subagent.is_answered(), "the subagent did not finish");
    meter("a slow subagent in the background", lab.model().served())?;

    // That session goes, so that its lower bound cannot cover for the next one's.
    fs::remove_dir_all(lab.home().join("projects"))?;
    let before = Served::so_far(lab);
    lab.headless(&[], "begin again", vec![Step::shell("true")])?.stored()?.request()?;
    lab.run_ok(lab.command().args(["--print", "--continue", "/compact"]))?;
    let summary = lab.model().side_served().pop().context("nothing was compacted")?;
    meter("a compaction", [Served::so_far(lab).since(&before).conversation, summary].into_iter().sum())?;
    Ok(cases.verdict())
}
