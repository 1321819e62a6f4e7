//! `keys.reply-at-dialog`: a reply that is sent while the CLI waits for an approval.

use anyhow::Result;
use pinspike_contract::{Intent, Operation, Recipe, RecipeStep, TurnState};
use pinspike_lab::{Check, Lab, Observation, ScreenState, Spike, Tui, UnderTest, demand};
use pinspike_rig::model::Step;
use pinspike_rig::terminal::Key;

use crate::spawn::Dialogs;

const UP: &str = "\x1b[A";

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
    // A dialog drops the keys that come just as it opens.
    tui.press_until(Key::Down, "the dialog to take keys", || {
        first_option(&tui).filter(|now| *now != chosen)
    })?;
    let back_to_yes = || {
        while let Some(before) =
            Some(tui.screen()).filter(|_| first_option(&tui).is_some_and(|now| now != chosen))
        {
            tui.send(UP)?;
            lab.wait("the choice to move up", || (options(&tui.screen()) != options(&before)).then_some(()))?;
        }
        anyhow::Ok(())
    };
    // Keys are handled in order, so once the choice has moved, all before have had their effect.
    let stays_open = || {
        tui.press(Key::Down)?;
        lab.wait("the choice to move, or the dialog to close", || {
            (first_option(&tui).as_ref() != Some(&chosen)).then_some(())
        })?;
        demand(is_open(), "the recipe answered the dialog")?;
        back_to_yes()
    };
    back_to_yes()?;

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

/// The lines from the first option down, one of which has the cursor.
fn options(screen: &str) -> Vec<&str> {
    screen.lines().skip_while(|line| !line.contains("1. Yes")).collect()
}
