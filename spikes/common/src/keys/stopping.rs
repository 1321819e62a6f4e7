//! What Esc and Ctrl-C do.

use anyhow::Result;
use pinspike_contract::Operation;
use pinspike_lab::{Check, Lab, Observation, ScreenState, Spike, TerminalUi};
use pinspike_rig::model::Step;
use pinspike_rig::terminal::Key;

use super::streaming::{FIRST_WORDS, end_after, mid_turn, start_streaming};

pub fn spikes() -> Vec<Spike> {
    let esc_working = Check::fact("keys.esc-working", "What does Esc do during a turn?")
        .why("Hosts interrupt with Esc, and learn that it worked from the transcript.")
        .informs(Operation::Recipe);
    let esc_answering = Check::fact("keys.esc-answering", "What does Esc do once the final answer is on the screen, while the turn is still open?")
        .why("Where it is ignored, a long answer cannot be stopped, and a host must wait for the transcript to end the turn.")
        .informs(Operation::Recipe);
    let esc_early = Check::fact("keys.esc-early", "What does Esc do before the model has said anything?")
        .why("If it puts the prompt back in the composer, the host's next message is added to it.")
        .informs(Operation::Recipe);
    let ctrl_c_working = Check::fact("keys.ctrl-c-working", "What does Ctrl-C do during a turn?")
        .why("It looks like a second way to interrupt, but the same key a moment after the turn ends may quit.")
        .believed("quits", "Ctrl-C always quits");
    let ctrl_c_idle = Check::fact("keys.ctrl-c-idle", "What does Ctrl-C do on an empty composer?")
        .why("If it quits, no recipe may hold it.")
        .informs(Operation::Recipe);
    vec![
        Spike::fact(esc_working, |lab| key_during_turn(lab, Key::Esc, mid_turn(), Key::CtrlC)),
        Spike::fact(esc_answering, |lab| {
            key_during_turn(lab, Key::Esc, vec![Step::say(FIRST_WORDS), Step::Hold], Key::Esc)
        }),
        Spike::fact(esc_early, esc_before_any_words),
        Spike::fact(ctrl_c_working, |lab| {
            // This is about a turn that runs in the terminal's own process, and not in a daemon.
            lab.own_setup()?;
            key_during_turn(lab, Key::CtrlC, mid_turn(), Key::Esc)
        }),
        Spike::fact(ctrl_c_idle, ctrl_c_when_idle),
    ]
}

fn quits() -> Observation {
    Observation::seen("quits").citing("terminal", "bracketed paste was turned off")
}

/// If the key is ignored, the control is an `other` that interrupts.
fn key_during_turn(lab: &Lab, key: Key, steps: Vec<Step>, other: Key) -> Result<Observation> {
    let tui = lab.open()?;
    tui.ask("settle in", "Settled")?;
    let turn = start_streaming(&tui, "think hard", steps)?;
    let Some(end) = end_after(&tui, key.bytes(), &turn, 1)? else { return Ok(quits()) };
    if end.interrupted {
        return Ok(Observation::seen("interrupts").citing("transcript", end.excerpt));
    }
    tui.wait_ready()?;
    let turn = start_streaming(&tui, "think again", mid_turn())?;
    let control = end_after(&tui, other.bytes(), &turn, 2)?;
    Ok(Observation::whether(false, "interrupts", "ignored")
        .citing("transcript", end.excerpt)
        .control(&format!("{other:?} in the middle of a turn"), control.is_some_and(|end| end.interrupted)))
}

fn esc_before_any_words(lab: &Lab) -> Result<Observation> {
    const PROMPT: &str = "a slow question";
    let (tui, ui) = (lab.open()?, lab.part::<TerminalUi>()?);
    let silent = lab.model().hold(PROMPT);
    tui.submit(PROMPT)?;
    silent.started()?;
    tui.wait_working()?;
    lab.wait("the composer to empty", || (!tui.drafts(PROMPT)).then_some(()))?;
    // A prompt is put back a little after the composer returns, so the composer alone is no sign.
    let stopped = |screen: &str| {
        let told = (ui.composer)(screen).contains(PROMPT) || screen.to_lowercase().contains("interrupted");
        (told && (ui.state)(screen) == ScreenState::Ready).then_some(())
    };
    tui.press(Key::Esc)?;
    // No later input may probe for an Esc that is ignored: it would keep the prompt from being put back.
    lab.wait("Esc to stop the turn", || stopped(&tui.screen()))?;
    silent.release();
    let next = lab.model().reply("the next message", "Heard");
    tui.submit("the next message")?;
    let request = next.started()?;
    let message = request.user_text("the next message").unwrap_or_default();
    Ok(Observation::seen(if message.contains(PROMPT) { "restores-prompt" } else { "interrupts" })
        .citing("next request", format!("{message:?}")))
}

fn ctrl_c_when_idle(lab: &Lab) -> Result<Observation> {
    let tui = lab.open()?;
    // A composer can be up while start-up work is still running, which Ctrl-C would only cancel.
    tui.ask("settle in", "Settled")?;
    tui.allow_exit();
    let reaction = |screen: &str| match screen.lines().rfind(|line| line.contains(" again to ")) {
        _ if tui.quitting() => Some(quits()),
        asked => Some(Observation::seen("confirms").citing("screen", asked?.trim().split("  ").next()?)),
    };
    if let Some(seen) = tui.reaction_to(Key::CtrlC.bytes(), reaction)? {
        return Ok(seen);
    }
    // The question is soon gone, and a busy CLI may never draw it. Answering it shows that it was there.
    tui.press(Key::CtrlC)?;
    if let Some(seen) = tui.reaction_to(Key::CtrlC.bytes(), reaction)? {
        return Ok(Observation { outcome: Observation::seen("confirms").outcome, ..seen });
    }
    let control =
        tui.submit("/exit").and_then(|()| lab.wait("the CLI to quit", || tui.quitting().then_some(())));
    Ok(Observation::whether(false, "quits", "ignored").control("`/exit`", control.is_ok()))
}
