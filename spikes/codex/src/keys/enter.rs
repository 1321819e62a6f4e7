//! How the composer takes text and the Enter after it.

use anyhow::Result;
use pinspike_contract::Operation;
use pinspike_kit::keys::{ENTER, paste};
use pinspike_lab::{Check, Lab, Observation, ScreenState, Spike, Tui};

use crate::screen::{self, composer};

/// Typed text races the CLI's own timers, so one good try proves little.
const TRIES: usize = 20;

/// A line of the card that `/status` shows, whatever the login.
const STATUS_CARD: &str = "Model:";

pub fn spikes() -> Vec<Spike> {
    let pasted = Check::fact("keys.paste-enter", "What do a bracketed paste and Enter do in one write?")
        .why("If they submit, a reply needs no pause.")
        .informs(Operation::Recipe)
        .believed("newline", "Enter needs a gap after a paste");
    let typed = Check::fact("keys.typed-enter", "What do plain text and Enter do in one write?")
        .why("This is what `tmux send-keys TEXT Enter` sends.")
        .informs(Operation::Recipe);
    let slash =
        Check::fact("keys.slash-merged", "Does a plain `/status` with Enter in one write always run?")
            .why("It is a race, which a host may win in testing. `safe` takes 20 tries that all run it.")
            .informs(Operation::Recipe);
    vec![
        Spike::fact(pasted, pasted_then_enter),
        Spike::fact(typed, typed_then_enter),
        Spike::fact(slash, slash_then_enter),
    ]
}

/// Sends `burst`, which holds `text` and Enter, then a second message. Returns the text that the
/// model got with `text` in it.
fn first_message(tui: &Tui, burst: &str, text: &str) -> Result<String> {
    let lab = tui.lab();
    let turn = lab.model().reply(text, "Heard");
    tui.send(burst)?;
    tui.wait_for(text)?;
    tui.submit(&format!("END-{}", lab.model().requests().len()))?;
    Ok(turn.started()?.user_text(text).unwrap_or_default().to_owned())
}

fn describe(tui: &Tui, message: &str) -> Result<Observation> {
    let seen = match message.split_once("END-") {
        None => Observation::seen("submits"),
        Some((before, _)) if before.ends_with('\n') => Observation::seen("newline"),
        Some(_) => {
            tui.lab().wait_turn_end(0)?;
            tui.wait_ready()?;
            tui.paste("words apart")?;
            let apart = first_message(tui, ENTER, "words apart")?;
            Observation::whether(false, "submits", "ignored")
                .control("Enter in a write of its own", !apart.contains("END-"))
        }
    };
    Ok(seen.citing("request", format!("{message:?}")))
}

fn pasted_then_enter(lab: &Lab) -> Result<Observation> {
    let tui = lab.open()?;
    tui.paste("not-yet-")?;
    let message = first_message(&tui, &(paste("pasted words") + ENTER), "pasted words")?;
    let bare_paste = if message.starts_with("not-yet-") { "stays" } else { "submits" };
    Ok(describe(&tui, &message)?.control("a paste with no Enter", "stays", bare_paste))
}

fn typed_then_enter(lab: &Lab) -> Result<Observation> {
    for attempt in 1..=TRIES {
        let (tui, text) = (lab.open()?, format!("typed words {attempt}."));
        let message = first_message(&tui, &format!("{text}{ENTER}"), &text)?;
        if message != text {
            return describe(&tui, &message);
        }
    }
    Ok(Observation::seen("submits").citing("request", format!("the text alone, {TRIES} times")))
}

fn slash_then_enter(lab: &Lab) -> Result<Observation> {
    // A composer can be up before its session is, and a card asked for then may never show.
    let settled = || lab.open().and_then(|tui| tui.turn("settle in", []).map(|_| tui));
    for _ in 0..TRIES {
        if let Some(instead) = merged_status(&settled()?)? {
            let tui = lab.as_control(settled)?;
            let card = tui.run_command("/status", || tui.line_with(STATUS_CARD));
            return Ok(Observation::whether(false, "safe", "unsafe")
                .citing("screen", instead)
                .control("pasted, with Enter apart", card.is_ok()));
        }
    }
    Ok(Observation::seen("safe").citing("screen", format!("the status card, {TRIES} times")))
}

/// What the screen shows in place of the status card, if the race is lost. It can cost the text some
/// of its letters, or run whichever command the list offered first.
fn merged_status(tui: &Tui) -> Result<Option<String>> {
    let ended = |screen: &str, sign: &str| match (screen::state(screen), composer(screen).contains(sign)) {
        _ if screen.contains(STATUS_CARD) => Some(None),
        (ScreenState::Dialog(question), _) => Some(Some(format!("another command's dialog: {question}"))),
        (_, shown) => shown.then(|| Some("no status card, and the text left in the composer".to_owned())),
    };
    tui.reaction_to(&format!("/status{ENTER}"), |screen| ended(screen, "tus"))?;
    // Input is handled in order, so by the time this shows, the Enter has been dealt with.
    tui.send(&paste("END"))?;
    tui.lab().wait("the status card or the composer", || ended(&tui.screen(), "END"))
}
