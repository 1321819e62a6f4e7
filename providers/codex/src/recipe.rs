//! The keys that drive the TUI. None is Ctrl-C, which quits from an empty composer.

use pinspike_contract::RecipeStep::{Keys, UntilGone, UntilShown};
use pinspike_contract::{Error, Installation, Intent, Recipe, RecipeStep, Refusal, Result, TurnState};
use pinspike_kit::keys::{ENTER, ESC, paste, with_draft};
use pinspike_kit::process::{self, Limits};

use crate::releases;

/// On the screen while a turn works, and for a moment after the rollout says that it ended.
const BUSY: &str = "esc to interrupt";

/// In the footer while there is a draft and a turn runs, even in the moment after the turn's last
/// words, when [`BUSY`] is gone and a command would still be refused.
const QUEUEING: &str = "to queue message";

/// The name of no command.
const UNKNOWN: &str = "/¤";
/// Ctrl-E, then Ctrl-U.
const EMPTY_LINE: &str = "\x05\x15";

/// These leave the composer as it was last drawn.
const QUITTING: [&str; 3] = ["/quit", "/exit", "/logout"];

/// `/new` asks where to run on later releases; this rotates the transcript on all of them.
const CLEAR: &str = "/clear";

/// Codex turns down a longer message and leaves it in the composer.
const MAX_REPLY_CHARS: usize = 1 << 20;

pub(crate) fn recipe(cli: &Installation, intent: &Intent, state: TurnState) -> Result<Recipe> {
    let steps = match (intent, state) {
        (Intent::Reply(text), _) => submit(&reply(text)?),
        (Intent::Command(text), _) => command(text, state)?,
        (Intent::Clear, TurnState::Idle) => clear()?,
        (Intent::Clear, TurnState::Working) => {
            return Err(Error::refused(
                Refusal::WrongState,
                "Codex does not clear during a turn; interrupt it first",
            ));
        }
        (Intent::Interrupt, TurnState::Working) => interrupt(cli)?,
        (Intent::Interrupt, TurnState::Idle) => {
            let message = "no turn is working, and Esc when idle starts to roll the conversation back";
            return Err(Error::refused(Refusal::WrongState, message));
        }
    };
    Ok(Recipe { steps })
}

fn interrupt(cli: &Installation) -> Result<Vec<RecipeStep>> {
    let esc = vec![Keys(ESC.to_owned()), UntilGone(BUSY.to_owned())];
    // With no binary to ask, this is the newest release's recipe.
    match process::release(cli, Limits::of(cli)) {
        Err(error) if error.timed_out() => return Err(error),
        Ok(release) if releases::RESTORES_PROMPT.contains(release) => {}
        _ => return Ok(esc),
    }
    // Only an empty composer gets the prompt back, so a draft is put there for the while.
    Ok(with_draft(esc.into_iter().chain([UntilGone(QUEUEING.to_owned())])))
}

/// A reply that is sent before the old session's screen is wiped goes to that session, and is lost.
/// So a line is put on the screen first, by way of a command that does not exist, to be seen to go.
fn clear() -> Result<Vec<RecipeStep>> {
    let complaint = format!("'{UNKNOWN}'");
    let mark = [submit(UNKNOWN), vec![UntilShown(complaint.clone()), Keys(EMPTY_LINE.to_owned())]];
    Ok([mark.concat(), command(CLEAR, TurnState::Idle)?, vec![UntilGone(complaint)]].concat())
}

/// A bracketed paste needs no pause before Enter, unlike typed text.
fn submit(text: &str) -> Vec<RecipeStep> {
    [with_draft([]), vec![Keys(paste(text)), Keys(ENTER.to_owned())]].concat()
}

/// `text`, padded where the composer would act on it. Codex trims the padding before it sends.
fn reply(text: &str) -> Result<String> {
    let unsafe_text = |message: &str| Err(Error::refused(Refusal::UnsafeText, message));
    if text.trim().is_empty() {
        return unsafe_text("the reply is blank, and Codex would send nothing");
    }
    if text.trim_start().starts_with('!') {
        return unsafe_text(
            "Codex runs a reply that starts with `!` as a shell command; start it with a word",
        );
    }
    if text.chars().count() > MAX_REPLY_CHARS {
        return unsafe_text(&format!("Codex takes a reply of at most {MAX_REPLY_CHARS} characters"));
    }
    let not_a_command = if text.starts_with('/') { " " } else { "" };
    Ok(close_popup(&[not_a_command, text].concat()))
}

/// A last word that starts with `@` or `$` opens a list of completions, which takes the Enter.
fn close_popup(text: &str) -> String {
    let opens = text.rsplit(char::is_whitespace).next().is_some_and(|word| word.starts_with(['@', '$']));
    [text, if opens { " " } else { "" }].concat()
}

fn command(text: &str, state: TurnState) -> Result<Vec<RecipeStep>> {
    let named = text.strip_prefix('/').is_some_and(|name| name.starts_with(char::is_alphanumeric));
    if !named || text.contains(char::is_control) {
        return Err(Error::refused(Refusal::UnsafeText, "a command is one line that starts like `/status`"));
    }
    let name = text.split(' ').next().unwrap_or(text);
    if state == TurnState::Working || QUITTING.contains(&name) {
        return Ok(submit(&close_popup(text)));
    }
    let draft = format!("› {name}");
    Ok(vec![
        // The space closes the list of commands, which would cover the footer.
        Keys(paste(&format!("{text} "))),
        UntilShown(draft.clone()),
        UntilGone(QUEUEING.to_owned()),
        Keys(ENTER.to_owned()),
        // A reply sent before the composer lets go of the command can go to a session that is ending.
        UntilGone(draft),
    ])
}

#[cfg(test)]
mod tests {
    use pinspike_contract::Provider;

    use super::*;

    fn on(release: &str, intent: &Intent, state: TurnState) -> Result<Recipe> {
        let cli = Installation::new(crate::Codex.identity(), "home").with_release(release.parse().unwrap());
        super::recipe(&cli, intent, state)
    }

    fn recipe(intent: &Intent, state: TurnState) -> Result<Recipe> {
        on("0.177.4", intent, state)
    }

    #[test]
    fn an_interrupt_is_one_esc_unless_the_release_would_put_the_prompt_back() {
        let steps = |release| on(release, &Intent::Interrupt, TurnState::Working).unwrap().steps;
        assert_eq!(steps("0.177.4"), [Keys(ESC.into()), UntilGone(BUSY.into())]);
        assert_eq!(steps("0.140.0")[..2], with_draft([])[..2]);
    }

    fn refusal(intent: Intent, state: TurnState) -> Option<Refusal> {
        recipe(&intent, state).err()?.refusal()
    }

    #[test]
    fn a_reply_is_padded_only_where_the_composer_would_act_on_it() {
        for (text, pasted) in [
            ("see a@b and $HOME too", "see a@b and $HOME too"),
            ("/quit", " /quit"),
            ("see\n@src", "see\n@src "),
            ("/ costs $5", " / costs $5 "),
        ] {
            let steps = recipe(&Intent::Reply(text.into()), TurnState::Working).unwrap().steps;
            assert_eq!(steps[..4], with_draft([]));
            assert_eq!(steps[4..], [Keys(format!("\x1b[200~{pasted}\x1b[201~")), Keys("\r".into())]);
        }
    }

    #[test]
    fn text_that_would_not_arrive_as_text_is_refused() {
        for text in [" \n", "\n !rm -r x", &"x".repeat(MAX_REPLY_CHARS + 1)] {
            assert_eq!(refusal(Intent::Reply(text.into()), TurnState::Idle), Some(Refusal::UnsafeText));
        }
        for text in ["status", "/", "/status\n!ls"] {
            assert_eq!(refusal(Intent::Command(text.into()), TurnState::Idle), Some(Refusal::UnsafeText));
        }
    }

    #[test]
    fn clear_needs_an_idle_session_and_interrupt_a_working_one() {
        assert_eq!(refusal(Intent::Clear, TurnState::Working), Some(Refusal::WrongState));
        assert_eq!(refusal(Intent::Interrupt, TurnState::Idle), Some(Refusal::WrongState));
        assert_eq!(
            recipe(&Intent::Clear, TurnState::Idle).unwrap().steps.last(),
            Some(&UntilGone("'/¤'".into()))
        );
    }
}
