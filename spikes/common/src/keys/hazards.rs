//! `recipes.hazards`: what a recipe must never send.

use anyhow::{Context, Result};
use pinspike_contract::{Intent, Operation, Recipe, RecipeStep, TurnState};
use pinspike_kit::keys::{ENTER, PASTE_END, PASTE_START};
use pinspike_lab::{Check, Lab, Observation, Spike, UnderTest, agree, demand};

/// Ctrl-C, Ctrl-D and Ctrl-Z, each of which can end or stop a CLI.
const FORBIDDEN_KEYS: [char; 3] = ['\x03', '\x04', '\x1a'];
const PLAIN: &str = "first line\nsecond line: é日本";
const HOSTILE: [&str; 3] = ["a\x1b[201~\r/quit\r", "b\x03\x04\x1b\x7f\u{9b}201~", "c\x1b[20\x1b[201~1~\x03"];

pub fn spike() -> Spike {
    let check = Check::obligation("recipes.hazards", &[Operation::Recipe], "Are the recipes free of dangerous keys, whatever the text?")
        .why("Text that can end its own paste types commands into the session, and a stray Ctrl-C or Esc ends or rewinds it.");
    Spike::proof(check, hazards)
}

fn hazards(_: &Lab, provider: &UnderTest) -> Result<Observation> {
    let recipe = |intent: &Intent, state| provider.recipe(intent, state);
    let inspect = |intent: &Intent, recipe: &Recipe| {
        pasted_text(recipe).with_context(|| format!("{intent:?} gave {}", serde_json::json!(recipe)))
    };
    let reply = Intent::Reply(PLAIN.into());
    for state in [TurnState::Idle, TurnState::Working] {
        agree(format!("{reply:?}"), &Some(PLAIN.to_owned()), &inspect(&reply, &recipe(&reply, state)?)?)?;
    }
    for (intent, state) in [
        (Intent::Command("/status".into()), TurnState::Idle),
        (Intent::Clear, TurnState::Idle),
        (Intent::Interrupt, TurnState::Working),
    ] {
        inspect(&intent, &recipe(&intent, state)?)?;
    }
    for hostile in
        HOSTILE.iter().flat_map(|text| [Intent::Reply((*text).into()), Intent::Command(format!("/{text}"))])
    {
        match recipe(&hostile, TurnState::Idle) {
            Err(error) if error.refusal().is_some() => {}
            answer => drop(inspect(&hostile, &answer?)?),
        }
    }
    match recipe(&Intent::Interrupt, TurnState::Idle) {
        Err(error) if error.refusal().is_some() => {}
        answer => demand(false, format!("an interrupt is offered when idle: {:?}", answer?))?,
    }
    Ok(Observation::holds()
        .citing("tried", "every recipe, and text that holds control keys and the end of a paste"))
}

/// The text that a safe recipe pastes, if it pastes any.
fn pasted_text(recipe: &Recipe) -> Result<Option<String>> {
    let bursts = recipe
        .steps
        .iter()
        .filter_map(|step| if let RecipeStep::Keys(keys) = step { Some(keys) } else { None });
    let (mut pasted, mut submitted) = (None, false);
    demand(bursts.clone().next().is_some(), "it sends nothing")?;
    for burst in bursts {
        demand(!burst.contains(FORBIDDEN_KEYS), "it holds Ctrl-C, Ctrl-D or Ctrl-Z")?;
        demand(burst == ENTER || !burst.contains(ENTER), "Enter shares a burst with other keys")?;
        submitted |= pasted.is_some() && burst == ENTER;
        if let Some((_, opened)) = burst.split_once(PASTE_START) {
            let text = opened.strip_suffix(PASTE_END);
            let is_inert = |text: &str| {
                text.chars().all(|character| !character.is_control() || matches!(character, '\n' | '\t'))
            };
            demand(text.is_some_and(is_inert), "its text can end the paste or carries control keys")?;
            (pasted, submitted) = (text.map(str::to_owned), false);
        }
    }
    demand(pasted.is_none() || submitted, "no Enter follows the paste")?;
    Ok(pasted)
}
