//! What becomes of a reply that is sent during a turn.

use anyhow::Result;
use pinspike_contract::Operation;
use pinspike_kit::keys::paste;
use pinspike_lab::{Check, Lab, Observation, Spike, Tui};
use pinspike_rig::model::Step;
use pinspike_rig::terminal::Key;

use crate::rollout;

const REPLY: &str = "one more thing";
const REPLY_HEARD: &str = "Noted that too";

pub fn spikes() -> Vec<Spike> {
    let streaming = Check::fact("keys.steer-streaming", "What does a reply do while the model streams?")
        .why("If it cuts the response off, sending a message is also an interrupt.")
        .informs(Operation::Recipe);
    let tool = Check::fact("keys.steer", "Which turn gets a reply that is sent while a tool runs?")
        .why("A host that expects one turn for each message waits for an end that never comes.")
        .informs(Operation::Recipe);
    vec![Spike::fact(streaming, while_streaming), Spike::fact(tool, while_a_tool_runs)]
}

/// Sends `text`, and waits until the composer has let go of it.
fn steer(tui: &Tui, text: &str) -> Result<()> {
    tui.submit(text)?;
    tui.lab().wait("the composer to empty", || (!tui.drafts(text)).then_some(()))
}

fn while_streaming(lab: &Lab) -> Result<Observation> {
    let tui = lab.open()?;
    let first = lab.model().on("take your time", [Step::Hold, Step::say("The held answer")]);
    let reply = lab.model().reply(REPLY, REPLY_HEARD);
    tui.submit("take your time")?;
    first.started()?;
    tui.wait_working()?;
    steer(&tui, REPLY)?;
    // A `!` command takes the reply's way to Codex's core, so once it has run the reply is there.
    tui.send(&paste("!touch handled"))?;
    tui.wait_for("touch handled")?;
    tui.press(Key::Enter)?;
    let handled = || lab.workspace().join("handled").exists() || !reply.requests().is_empty();
    lab.wait("the reply to be handled", || handled().then_some(()))?;
    first.release();
    if !reply.started()?.mentions("The held answer") {
        return Ok(Observation::seen("preempts").citing("request", "the reply came without the held answer"));
    }

    tui.wait_for(REPLY_HEARD)?;
    tui.wait_ready()?;
    let second =
        lab.model().on("once again", [Step::say("First words"), Step::Hold, Step::say("The last words")]);
    tui.submit("once again")?;
    tui.wait_for("First words")?;
    tui.press(Key::Esc)?;
    lab.wait("the turn to stop", || lab.turn_ends().into_iter().find(|end| end.interrupted))?;
    second.release();
    tui.wait_ready()?;
    let cut_short = !tui.turn("after Esc", [])?.mentions("The last words");
    Ok(Observation::whether(false, "preempts", "waits")
        .citing("request", "the reply follows the held answer")
        .control("Esc, and then a reply", cut_short))
}

fn while_a_tool_runs(lab: &Lab) -> Result<Observation> {
    let tui = lab.open_unconfined()?;
    lab.model().on("run the tool", [Step::shell("touch running; until [ -e finish ]; do sleep 0.02; done")]);
    lab.model().reply(REPLY, REPLY_HEARD);
    tui.submit("run the tool")?;
    lab.wait("the tool to run", || lab.workspace().join("running").exists().then_some(()))?;
    steer(&tui, REPLY)?;
    lab.write(lab.workspace().join("finish"), "")?;
    lab.wait_record("the reply's turn to end", |record| {
        rollout::event(record, "task_complete")
            .filter(|end| end["last_agent_message"] == REPLY_HEARD)
            .map(drop)
    })?;

    let ends = lab.turn_ends();
    if let [first, _, ..] = &ends[..] {
        let value = if first.interrupted { "interrupts" } else { "next-turn" };
        return Ok(Observation::seen(value)
            .citing("rollout", format!("first {}, then the reply's turn", first.excerpt)));
    }
    tui.wait_ready()?;
    tui.turn("and afterwards", [Step::say("Done")])?;
    Ok(Observation::whether(false, "next-turn", "same-turn")
        .citing("rollout", "one turn ended, for the prompt and the reply")
        .control("a reply sent when idle", lab.turn_ends().len() > 1))
}
