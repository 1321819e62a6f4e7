//! How the composer takes text and the Enter after it.

use anyhow::Result;
use pinspike_contract::Operation;
use pinspike_kit::keys::{ENTER, paste};
use pinspike_lab::{Check, Lab, Observation, Sight, Spike, Tui};
use pinspike_rig::terminal::Key;

use crate::screen::{self, composer};

/// Typed text races the CLI's own timers, so one good try proves little.
const TRIES: usize = 20;

/// A line of the card that `/status` shows.
const STATUS_CARD: &str = "Token usage:";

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
    let spaces = Check::fact("keys.paste-spaces", "What becomes of the spaces around a pasted message?")
        .why("A recipe pads a reply with them, to keep the composer from acting on it.")
        .informs(Operation::Recipe);
    vec![
        Spike::new(spaces, spaces_around_a_paste),
        Spike::new(pasted, pasted_then_enter),
        Spike::new(typed, typed_then_enter),
        Spike::new(slash, slash_then_enter),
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

fn describe(message: &str) -> Observation {
    let value = match message.split_once("END-") {
        None => "submits",
        Some((before, _)) if before.ends_with('\n') => "newline",
        Some(_) => "ignored",
    };
    Observation::new(value).citing("request", format!("{message:?}"))
}

fn pasted_then_enter(lab: &Lab) -> Result<Observation> {
    let tui = lab.open()?;
    tui.paste("not-yet-")?;
    let message = first_message(&tui, &(paste("pasted words") + ENTER), "pasted words")?;
    Ok(describe(&message)
        .control(message.starts_with("not-yet-"), "a paste with no Enter stays in the composer"))
}

fn typed_then_enter(lab: &Lab) -> Result<Observation> {
    let mut message = String::new();
    for attempt in 1..=TRIES {
        let text = format!("typed words {attempt}.");
        message = first_message(&lab.open()?, &format!("{text}{ENTER}"), &text)?;
        if message != text {
            return Ok(describe(&message).citing("control", "Enter by itself, after a paste, submits"));
        }
    }
    Ok(describe(&message))
}

fn slash_then_enter(lab: &Lab) -> Result<Observation> {
    let tui = lab.open()?;
    tui.run_command("/status", || tui.line_with(STATUS_CARD))?;
    drop(tui);
    for _ in 0..TRIES {
        if let Some(instead) = merged_status(&lab.open()?)? {
            return Ok(Observation::new("unsafe")
                .citing("screen", instead)
                .citing("control", "pasted, with Enter apart, it runs"));
        }
    }
    Ok(Observation::new("safe").citing("screen", format!("the status card, {TRIES} times")))
}

/// What the screen shows in place of the status card, if the race is lost. It can cost the text some
/// of its letters, or run whichever command the list offered first.
fn merged_status(tui: &Tui) -> Result<Option<String>> {
    let ended = |sign: &str| {
        let screen = tui.screen();
        match (screen::sight(&screen), composer(&screen).contains(sign)) {
            _ if screen.contains(STATUS_CARD) => Some(None),
            (Sight::Dialog(question), _) => Some(Some(format!("another command's dialog: {question}"))),
            (_, shown) => shown.then(|| Some("no status card, and the text left in the composer".to_owned())),
        }
    };
    tui.send(&format!("/status{ENTER}"))?;
    tui.lab().waiter().perhaps("the text to show", || ended("tus"))?;
    // Input is handled in order, so by the time this shows, the Enter has been dealt with.
    tui.send(&paste("END"))?;
    tui.lab().wait("the status card or the composer", || ended("END"))
}

fn spaces_around_a_paste(lab: &Lab) -> Result<Observation> {
    let turn = lab.model().reply("padded", "Heard");
    let tui = lab.open()?;
    tui.send(&paste("  padded  words  "))?;
    tui.press(Key::Enter)?;
    let request = turn.started()?;
    let message = request.user_text("padded").unwrap_or_default();
    Ok(Observation::either(message == message.trim(), "trimmed", "kept")
        .citing("request", format!("{message:?}"))
        .control(message.contains("padded  words"), "the spaces inside it are kept"))
}
