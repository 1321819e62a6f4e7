//! The keys that drive the TUI. None is Ctrl-C, and none waits for the footer's hints, which a
//! draft or a status line of the user's hides.

use pinspike_contract::RecipeStep::{Keys, PauseMs};
use pinspike_contract::{Error, Intent, Recipe, RecipeStep, Refusal, Result, TurnState};
use pinspike_kit::keys::{ENTER, ESC, paste, with_draft};

use crate::prompt;

/// An Enter that is read together with a paste can be lost, and a key that is read together with
/// an Esc makes a chord of it.
const SETTLE_MS: u64 = 300;

pub(crate) fn recipe(intent: &Intent, state: TurnState) -> Result<Recipe> {
    let wrong_state = |message| Err(Error::refused(Refusal::WrongState, message));
    let steps = match (intent, state) {
        (Intent::Reply(text), _) => prompt::check(text).map(|()| submit(&prompt::for_composer(text)))?,
        (Intent::Command(text), _) => command(text)?,
        (Intent::Clear, TurnState::Idle) => command("/clear")?,
        (Intent::Interrupt, TurnState::Working) => interrupt(),
        (Intent::Clear, TurnState::Working) => {
            return wrong_state("Claude Code would clear only when the turn ends; interrupt it first");
        }
        (Intent::Interrupt, TurnState::Idle) => {
            return wrong_state("no turn is working, and a second Esc when idle opens the rewind menu");
        }
    };
    Ok(Recipe { steps })
}

/// At start-up the composer is drawn before it has the keys, so the draft is needed then too.
fn submit(text: &str) -> Vec<RecipeStep> {
    [with_draft([]), vec![Keys(paste(text)), PauseMs(SETTLE_MS), Keys(ENTER.into())]].concat()
}

fn command(text: &str) -> Result<Vec<RecipeStep>> {
    match text.strip_prefix('/') {
        Some(name) if name.starts_with(char::is_alphanumeric) && !name.contains(char::is_control) => {
            Ok(submit(&prompt::close_last_word(text)))
        }
        _ => Err(Error::refused(
            Refusal::UnsafeText,
            "a command is a slash and a name, with any arguments on that line",
        )),
    }
}

/// An Esc before the model's first words puts the prompt back in an empty composer, where the next
/// reply would be added to it, and leaves no trace in the transcript. With a draft there, it is an
/// interrupt like any other.
fn interrupt() -> Vec<RecipeStep> {
    with_draft([Keys(ESC.into()), PauseMs(SETTLE_MS)])
}
