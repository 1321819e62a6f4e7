//! What Esc and Ctrl-C do between turns.

use anyhow::Result;
use pinspike_contract::Operation;
use pinspike_kit::keys::paste;
use pinspike_lab::{Check, Lab, Observation, ScreenState, Spike, Tui};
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
    vec![Spike::facts(esc, esc_when_idle), Spike::fact(draft, ctrl_c_with_draft)]
}

/// Presses Esc, and returns the hint if the footer shows one.
fn press_esc(tui: &Tui) -> Result<Option<String>> {
    let reaction = |screen: &str| {
        let hint = screen.lines().find(|line| line.contains(HINT)).map(|line| line.trim().to_owned());
        (hint.is_some() || screen::state(screen) != ScreenState::Ready).then_some(hint)
    };
    Ok(tui.reaction_to(Key::Esc.bytes(), reaction)?.flatten())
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

/// Whether the `q` is typed tells the composer from an overlay.
fn esc_when_idle(lab: &Lab) -> Result<()> {
    let tui = lab.open()?;
    tui.ask("the first question", "The first answer")?;

    let hint = press_esc(&tui)?;
    let (once, _) = q_then(&tui, "after-one")?;
    press_esc(&tui)?;
    tui.press(Key::Esc)?;
    let is_overlay = |screen: &str| screen::state(screen) != ScreenState::Ready && !screen.contains(HINT);
    lab.wait("the second Esc to act", || is_overlay(&tui.screen()).then_some(()))?;
    let (twice, remembered) = q_then(&tui, "after-two")?;

    let (typed_once, typed_twice) = (once.contains('q'), twice != "after-two");
    lab.observe("keys.esc-idle", || {
        let seen = match hint {
            Some(hint) if typed_once => {
                Observation::seen("hint").citing("screen", hint.split("  ").next().unwrap_or_default())
            }
            _ => Observation::whether(!typed_once, "overlay", "nothing").control("Esc twice", !typed_twice),
        };
        Ok(seen.citing("request", format!("{once:?}, after Esc and q")))
    });
    lab.observe("keys.esc-esc-idle", || {
        Ok(Observation::whether(
            typed_twice,
            "q-is-typed",
            if remembered { "q-recovers" } else { "rolls-back" },
        )
        .citing("request", format!("{twice:?}"))
        .control("after one Esc", typed_once))
    });
    Ok(())
}

fn ctrl_c_with_draft(lab: &Lab) -> Result<Observation> {
    let tui = lab.open()?;
    tui.paste("one draft")?;
    let without_key = tui.ask("the first message", "Heard it")?.mentions("one draft");

    tui.paste("another draft")?;
    tui.allow_exit();
    let turn = lab.model().reply("the next message", "Heard").optional();
    [Key::CtrlC.bytes(), &paste("the next message"), Key::Enter.bytes()]
        .iter()
        .try_for_each(|keys| tui.send(keys))?;
    let request = lab.wait("a request or the exit", || {
        turn.requests().pop().map(Some).or_else(|| tui.quitting().then_some(None))
    })?;
    Ok(match request.as_ref().and_then(|request| request.user_text("the next message")) {
        Some(message) => Observation::whether(message.contains("another draft"), "keeps", "clears")
            .citing("request", format!("{message:?}"))
            .control("with no key", without_key),
        None => Observation::seen("quits").citing("terminal", "bracketed paste was turned off"),
    })
}
