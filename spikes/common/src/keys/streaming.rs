//! A turn that is held open, for keys to act on. Release it once it has been interrupted: a CLI may
//! read an abandoned response to its end before it sends another request.

use anyhow::Result;
use pinspike_lab::{Tui, TurnEnd};
use pinspike_rig::model::{Step, Turn};

/// What the model says before a streaming turn is held.
pub(crate) const FIRST_WORDS: &str = "Thinking it over";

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

/// Sends `keys` during a held turn, and returns how the turn ends: by itself or, once the keys have
/// been seen to do nothing, when it is released. `None` means that the CLI quit.
pub(crate) fn end_after(tui: &Tui, keys: &str, turn: &Turn, ended_before: usize) -> Result<Option<TurnEnd>> {
    let lab = tui.lab();
    tui.allow_exit();
    if tui
        .reaction_to(keys, |_| (tui.quitting() || lab.turn_ends().len() > ended_before).then_some(()))?
        .is_none()
    {
        turn.release();
    }
    let end = (!tui.quitting()).then(|| lab.wait_turn_end(ended_before)).transpose();
    turn.release();
    end
}
