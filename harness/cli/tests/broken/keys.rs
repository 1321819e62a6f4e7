//! Flaws in key recipes.

use pinspike_contract::{Intent, Recipe, RecipeStep, TurnState};
use pinspike_kit::keys::{ENTER, PASTE_END, PASTE_START};

use crate::flawed::Flaw;

pub fn flaws() -> Vec<Flaw> {
    vec![
        Flaw {
            recipe: |sound, cli, intent, state| match intent {
                Intent::Reply(text) => Ok(bursts(&[
                    &format!("{PASTE_START}{}{PASTE_END}", text.replace(['\r', '\x03', '\x04'], "")),
                    ENTER,
                ])),
                _ => sound.recipe(cli, intent, state),
            },
            ..Flaw::of("recipes.hazards", "pastes-text-as-it-is", "can end the paste")
        },
        Flaw {
            recipe: |sound, cli, intent, state| {
                if *intent == Intent::Clear {
                    Ok(bursts(&["/clear\r"]))
                } else {
                    sound.recipe(cli, intent, state)
                }
            },
            ..Flaw::of("recipes.hazards", "merges-text-and-enter", "shares a burst")
        },
        Flaw {
            recipe: |sound, cli, intent, state| {
                if *intent == Intent::Interrupt {
                    Ok(bursts(&["\x03"]))
                } else {
                    sound.recipe(cli, intent, state)
                }
            },
            ..Flaw::of("recipes.hazards", "interrupts-with-ctrl-c", "Ctrl-C")
        },
        Flaw {
            recipe: |sound, cli, intent, state| {
                sound.recipe(
                    cli,
                    intent,
                    if *intent == Intent::Interrupt { TurnState::Working } else { state },
                )
            },
            ..Flaw::of("recipes.hazards", "interrupts-when-idle", "when idle")
        },
        Flaw {
            recipe: |sound, cli, intent, state| match intent {
                Intent::Reply(text) => sound.recipe(cli, &Intent::Reply(text.replace('\n', " ")), state),
                _ => sound.recipe(cli, intent, state),
            },
            ..Flaw::of("keys.reply", "joins-the-lines", "reply-lines")
        },
        Flaw {
            recipe: |sound, cli, intent, state| match intent {
                Intent::Interrupt => Ok(bursts(&[])),
                _ => sound.recipe(cli, intent, state),
            },
            ..Flaw::of("keys.interrupt", "does-not-interrupt", "the turn ran on")
        },
        Flaw {
            recipe: |sound, cli, intent, state| match intent {
                Intent::Reply(text) if text.starts_with('/') => {
                    sound.recipe(cli, &Intent::Reply(format!("\\{text}")), state)
                }
                _ => sound.recipe(cli, intent, state),
            },
            ..Flaw::of("keys.reply-literal", "escapes-a-slash", "the reply that the model got")
        },
        Flaw {
            recipe: |sound, cli, intent, state| match intent {
                Intent::Clear => Ok(bursts(&[])),
                _ => sound.recipe(cli, intent, state),
            },
            ..Flaw::of("rotation.follow", "does-not-clear", "did not start a new transcript")
        },
        Flaw {
            recipe: |sound, cli, intent, state| {
                let mut recipe = sound.recipe(cli, intent, state)?;
                recipe.steps.retain(|step| matches!(step, RecipeStep::Keys(_) | RecipeStep::PauseMs(_)));
                Ok(recipe)
            },
            ..Flaw::of("keys.reply-at-dialog", "presses-enter-blindly", "answered the dialog")
        },
    ]
}

fn bursts(keys: &[&str]) -> Recipe {
    Recipe { steps: keys.iter().map(|keys| RecipeStep::Keys((*keys).to_owned())).collect() }
}
