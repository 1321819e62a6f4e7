//! What becomes of a reply that is sent during a turn.

use anyhow::Result;
use pinspike_contract::Operation;
use pinspike_lab::{Check, Lab, Observation, Spike, Tui};
use pinspike_rig::model::Step;

use crate::{rollout, screen};

const REPLY: &str = "one more thing";
const REPLY_HEARD: &str = "Noted that too";

pub fn spikes() -> Vec<Spike> {
    let streaming = Check::fact("keys.steer-streaming", "What does a reply do while the model streams?")
        .why("If it cuts the response off, sending a message is also an interrupt.")
        .informs(Operation::Recipe);
    let tool = Check::fact("keys.steer", "Which turn gets a reply that is sent while a tool runs?")
        .why("A host that expects one turn for each message waits for an end that never comes.")
        .informs(Operation::Recipe);
    vec![Spike::new(streaming, while_streaming), Spike::new(tool, while_a_tool_runs)]
}

/// Sends the reply, and waits until the composer has let go of it.
fn steer(tui: &Tui) -> Result<()> {
    tui.submit(REPLY)?;
    tui.lab()
        .wait("the composer to empty", || (!screen::composer(&tui.screen()).contains(REPLY)).then_some(()))
}

fn while_streaming(lab: &Lab) -> Result<Observation> {
    let tui = lab.open()?;
    let first = lab.model().on("take your time", [Step::Hold, Step::say("The held answer")]);
    let reply = lab.model().reply(REPLY, REPLY_HEARD);
    tui.submit("take your time")?;
    first.started()?;
    tui.wait_working()?;
    let was_held = lab.turn_ends().is_empty();
    steer(&tui)?;
    lab.waiter().perhaps("the reply to reach the model", || reply.requests().pop())?;
    first.release();
    let waited = reply.started()?.mentions("The held answer");
    Ok(Observation::either(waited, "waits", "preempts")
        .citing(
            "request",
            if waited {
                "the reply follows the held answer"
            } else {
                "the reply came while the first response was held"
            },
        )
        .control(was_held, "the first turn was still open when the reply was sent"))
}

fn while_a_tool_runs(lab: &Lab) -> Result<Observation> {
    lab.trust(lab.workspace())?;
    let mut launch = lab.session_command()?;
    launch.args(["--sandbox", "danger-full-access"]);
    let tui = lab.launch(launch)?;
    tui.wait_ready()?;

    lab.model().on("run the tool", [Step::shell("touch running; until [ -e finish ]; do sleep 0.02; done")]);
    lab.model().reply(REPLY, REPLY_HEARD);
    tui.submit("run the tool")?;
    lab.wait("the tool to run", || lab.workspace().join("running").exists().then_some(()))?;
    steer(&tui)?;
    lab.write(lab.workspace().join("finish"), "")?;
    lab.wait_record("the reply's turn to end", |record| {
        rollout::event(record, "task_complete")
            .filter(|end| end["last_agent_message"] == REPLY_HEARD)
            .map(drop)
    })?;

    let ends = lab.turn_ends();
    let value = match ends.as_slice() {
        [_] => "same-turn",
        [first, ..] if first.interrupted => "interrupts",
        _ => "next-turn",
    };
    tui.wait_ready()?;
    tui.turn("and afterwards", [Step::say("Done")])?;
    Ok(Observation::new(value)
        .citing("rollout", format!("turns ended for the prompt and the reply: {}", ends.len()))
        .control(lab.turn_ends().len() == ends.len() + 1, "a reply sent when idle gets a turn of its own"))
}
