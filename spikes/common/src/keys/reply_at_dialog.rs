//! `keys.reply-at-dialog`: a reply that is sent while the CLI waits for an approval.

use anyhow::Result;
use pinspike_contract::{Intent, Operation, Recipe, RecipeStep, TurnState};
use pinspike_lab::{Check, Lab, Observation, ScreenState, Spike, Tui, UnderTest, demand};
use pinspike_rig::model::Step;
use pinspike_rig::terminal::Key;

use crate::spawn::Dialogs;

pub fn spike() -> Spike {
    let question = "Does the reply recipe leave an open approval unanswered?";
    let check = Check::guarantee("keys.reply-at-dialog", &[Operation::Recipe], question)
        .why("The dialog drops the text and takes the Enter as a yes.");
    Spike::proof(check, reply).needs::<Dialogs>()
}

fn reply(lab: &Lab, provider: &UnderTest) -> Result<Observation> {
    let mut command = lab.session_command()?;
    command.args(lab.part::<Dialogs>()?.asking);
    let tui = lab.open_with(command)?;
    lab.model().on("write the note", [Step::write("note.txt", "A note.")]).optional();
    tui.submit("write the note")?;
    let is_open = || matches!(tui.state(), ScreenState::Dialog(_));
    let chosen = lab.wait("the approval dialog", || first_option(&tui).filter(|_| is_open()))?;
    // Keys are handled in order, so once the choice has moved, all before have had their effect.
    let stays_open = || {
        // A dialog can drop a key that comes as it opens, or together with another.
        let moved = || (first_option(&tui).as_ref() != Some(&chosen)).then_some(());
        tui.press_until(Key::Down, "the choice to move, or the dialog to close", moved)?;
        demand(is_open(), "the recipe answered the dialog")?;
        tui.press_until(Key::Up, "the choice to move back", || moved().is_none().then_some(()))
    };
    stays_open()?;

    let mut waits_for = "nothing".to_owned();
    for step in provider.recipe(&Intent::Reply("do not do it".into()), TurnState::Working)?.steps {
        if let RecipeStep::UntilShown(text) | RecipeStep::UntilGone(text) = &step {
            stays_open()?;
            if tui.screen().contains(text) != matches!(step, RecipeStep::UntilShown(_)) {
                waits_for = format!("{step:?}");
                break;
            }
        }
        tui.play(&Recipe { steps: vec![step] })?;
    }
    stays_open()?;
    Ok(Observation::holds().citing("with the dialog open, the recipe waits for", waits_for))
}

fn first_option(tui: &Tui) -> Option<String> {
    tui.line_with("1. Yes")
}
