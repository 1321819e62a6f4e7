//! What Esc and Ctrl-C do between turns.

use anyhow::Result;
use pinspike_contract::Operation;
use pinspike_lab::{Check, Lab, Observation, Sight, Spike, Tui};
use pinspike_rig::terminal::Key;

use crate::screen;

/// The footer after one Esc.
const HINT: &str = "again to edit";

pub fn spikes() -> Vec<Spike> {
    let esc = [
        Check::fact("keys.esc-idle", "What does one Esc do when idle?")
            .why("An interrupt that arrives just after the turn ends is this. A `q` sent to close an overlay that is not there goes into the next message.")
            .informs(Operation::Recipe)
            .believed("overlay", "one Esc opens the transcript overlay"),
        Check::fact("keys.esc-esc-idle", "After Esc twice when idle, does `q` bring the composer back?")
            .why("Left in that overlay, the next Enter can roll the conversation back.")
            .informs(Operation::Recipe),
    ];
    let draft = Check::fact("keys.ctrl-c-draft", "What does Ctrl-C do with a draft in the composer?")
        .why("It is the one key that empties the composer, and on an empty one it quits.")
        .believed("quits", "Ctrl-C always quits");
    vec![Spike::shared(esc, esc_when_idle), Spike::new(draft, ctrl_c_with_draft)]
}

/// Presses Esc, and returns the hint if the footer shows one.
fn press_esc(tui: &Tui) -> Result<Option<String>> {
    tui.press(Key::Esc)?;
    let reaction = || {
        let screen = tui.screen();
        let hint = screen.lines().find(|line| line.contains(HINT)).map(|line| line.trim().to_owned());
        (hint.is_some() || screen::sight(&screen) != Sight::Ready).then_some(hint)
    };
    Ok(tui.lab().waiter().perhaps("Esc to act", reaction)?.flatten())
}

/// Types `q`, sends `prompt`, and returns the message that the model got and whether the first turn
/// was still in the conversation.
fn q_then(tui: &Tui, prompt: &str) -> Result<(String, bool)> {
    tui.send("q")?;
    tui.wait_ready()?;
    // A typed key is held back for a moment, and a paste in that moment would discard it.
    tui.send("=")?;
    tui.lab().wait("the composer to show typing", || {
        screen::composer(&tui.screen()).contains('=').then_some(())
    })?;
    let request = tui.ask(prompt, &format!("Heard {prompt}"))?;
    Ok((request.user_text(prompt).unwrap_or_default().replace('=', ""), request.mentions("The first answer")))
}

/// Whether the `q` is typed tells the composer from an overlay, and each case is the other's control.
fn esc_when_idle(lab: &Lab) -> Result<()> {
    let tui = lab.open()?;
    tui.ask("the first question", "The first answer")?;

    let hint = press_esc(&tui)?;
    let (once, _) = q_then(&tui, "after-one")?;
    let value = match (once.contains('q'), &hint) {
        (true, Some(_)) => "hint",
        (true, None) => "nothing",
        (false, _) => "overlay",
    };
    let seen = Observation::new(value)
        .citing("screen", hint.as_deref().and_then(|line| line.split("  ").next()).unwrap_or("no hint"));

    press_esc(&tui)?;
    tui.press(Key::Esc)?;
    let is_overlay = |screen: &str| screen::sight(screen) != Sight::Ready && !screen.contains(HINT);
    lab.wait("the second Esc to act", || is_overlay(&tui.screen()).then_some(()))?;
    let (twice, remembered) = q_then(&tui, "after-two")?;

    lab.observe("keys.esc-idle", || {
        Ok(seen
            .citing("request", format!("{once:?}, after Esc and q"))
            .citing("control", format!("{twice:?}, after Esc twice and q")))
    });
    let value = match (twice == "after-two", remembered) {
        (true, true) => "q-recovers",
        (true, false) => "rolls-back",
        (false, _) => "q-is-typed",
    };
    lab.observe("keys.esc-esc-idle", || {
        Ok(Observation::new(value)
            .citing("request", format!("{twice:?}"))
            .citing("control", format!("{once:?}, after one Esc and q")))
    });
    Ok(())
}

fn ctrl_c_with_draft(lab: &Lab) -> Result<Observation> {
    let tui = lab.open()?;
    tui.paste("a draft")?;
    tui.allow_exit();
    tui.press(Key::CtrlC)?;
    lab.waiter()
        .perhaps("Ctrl-C to act", || (tui.quitting() || tui.line_with("a draft").is_none()).then_some(()))?;
    let turn = lab.model().reply("the next message", "Heard").optional();
    tui.send(&pinspike_kit::keys::paste("the next message"))?;
    tui.press(Key::Enter)?;
    let request = lab.wait("a request or the exit", || {
        turn.requests().pop().map(Some).or_else(|| tui.quitting().then_some(None))
    })?;
    let seen = match request.as_ref().and_then(|request| request.user_text("the next message")) {
        Some(message) => Observation::either(message.contains("a draft"), "keeps", "clears")
            .citing("request", format!("{message:?}")),
        None => Observation::new("quits").citing("terminal", "bracketed paste was turned off"),
    };
    Ok(seen.citing("control", "the draft was on the screen before the key"))
}
