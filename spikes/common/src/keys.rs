//! What Esc and Ctrl-C do.

use anyhow::Result;
use pinspike_contract::Operation;
use pinspike_lab::{Check, Lab, Observation, Sight, Spike, Tui, TurnEnd};
use pinspike_rig::model::{Step, Turn};
use pinspike_rig::terminal::Key;

/// What the model says before a streaming turn is held.
pub(crate) const FIRST_WORDS: &str = "Thinking it over";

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
        Spike::new(esc_working, |lab| key_during_turn(lab, Key::Esc, mid_turn())),
        Spike::new(esc_answering, |lab| {
            key_during_turn(lab, Key::Esc, vec![Step::say(FIRST_WORDS), Step::Hold])
        }),
        Spike::new(esc_early, esc_before_any_words),
        Spike::new(ctrl_c_working, |lab| key_during_turn(lab, Key::CtrlC, mid_turn())),
        Spike::new(ctrl_c_idle, ctrl_c_when_idle),
    ]
}

/// A turn that is held after its first words, with more to come.
pub(crate) fn mid_turn() -> Vec<Step> {
    vec![Step::say(FIRST_WORDS), Step::Hold, Step::say("And the rest")]
}

/// Starts a turn, and returns once its first words show.
pub(crate) fn start_streaming(tui: &Tui, prompt: &str, steps: Vec<Step>) -> Result<Turn> {
    let turn = tui.lab().model().on(prompt, steps);
    tui.submit(prompt)?;
    turn.started()?;
    tui.wait_for(FIRST_WORDS)?;
    Ok(turn)
}

/// How a held turn ends: by itself if it was interrupted, and otherwise once it is released.
pub(crate) fn end_of(lab: &Lab, turn: &Turn, ended_before: usize) -> Result<TurnEnd> {
    lab.waiter().perhaps("the turn to end", || lab.turn_ends().into_iter().nth(ended_before))?;
    turn.release();
    lab.wait_turn_end(ended_before)
}

fn key_during_turn(lab: &Lab, key: Key, steps: Vec<Step>) -> Result<Observation> {
    let tui = lab.open()?;
    tui.turn("leave this one alone", [Step::say("Finished")])?;
    let completed = lab.turn_ends().remove(0);

    let turn = start_streaming(&tui, "think hard", steps)?;
    tui.allow_exit();
    tui.press(key)?;
    let reacted = lab
        .waiter()
        .perhaps("the key to act", || (tui.quitting() || lab.turn_ends().len() > 1).then_some(()))?;
    if tui.quitting() {
        return Ok(Observation::new("quits").citing("terminal", "bracketed paste was turned off"));
    }
    if reacted.is_none() {
        turn.release();
    }
    let end = lab.wait_turn_end(1)?;
    Ok(Observation::either(end.interrupted, "interrupts", "ignored")
        .citing("transcript", end.excerpt)
        .control(!completed.interrupted, &format!("a turn left alone ends with {}", completed.excerpt)))
}

fn esc_before_any_words(lab: &Lab) -> Result<Observation> {
    let tui = lab.open()?;
    let silent = lab.model().hold("a slow question");
    tui.submit("a slow question")?;
    silent.started()?;
    tui.wait_working()?;
    tui.press(Key::Esc)?;
    // A prompt is put back a little after the composer returns, and only if that is still empty.
    lab.waiter().perhaps("the transcript to end the turn", || lab.turn_ends().pop())?;
    let stopped =
        lab.waiter().perhaps("the turn to stop", || (tui.sight() == Sight::Ready).then_some(()))?.is_some();
    if !stopped {
        silent.release();
    }
    tui.wait_ready()?;
    let next = lab.model().reply("the next message", "Heard");
    tui.submit("the next message")?;
    let request = next.started()?;
    let message = request.user_text("the next message").unwrap_or_default();
    let value = match lab.turn_ends().first() {
        _ if message.contains("a slow question") => "restores-prompt",
        Some(end) if !end.interrupted => "ignored",
        _ => "interrupts",
    };
    Ok(Observation::new(value)
        .citing("next request", format!("{message:?}"))
        .citing("control", "the first prompt had left the composer and reached the model"))
}

fn ctrl_c_when_idle(lab: &Lab) -> Result<Observation> {
    let tui = lab.open()?;
    // A composer can be up while start-up work is still running, which Ctrl-C would only cancel.
    tui.ask("settle in", "Settled")?;
    let running = !tui.quitting() && tui.line_with(" again to ").is_none();
    tui.allow_exit();
    tui.press(Key::CtrlC)?;
    let reaction = || match tui.line_with(" again to ") {
        _ if tui.quitting() => {
            Some(Observation::new("quits").citing("terminal", "bracketed paste was turned off"))
        }
        asked => Some(Observation::new("confirms").citing("screen", asked?.split("  ").next()?)),
    };
    let seen = match lab.waiter().perhaps("Ctrl-C to act", reaction)? {
        Some(seen) => seen,
        None => tui
            .paste("still here")
            .map(|()| Observation::new("ignored").citing("screen", "a later paste is shown"))?,
    };
    Ok(seen.control(running, "before the key, the composer was up and asked nothing"))
}
