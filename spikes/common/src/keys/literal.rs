//! Replies that a composer would act on instead of sending.

use anyhow::{Context, Result, bail};
use pinspike_contract::{Intent, Operation, Refusal, TurnState};
use pinspike_kit::keys::paste;
use pinspike_lab::{Check, Lab, Observation, Spike, UnderTest, agree, demand};
use pinspike_rig::terminal::Key;

/// Each is special to some CLI. The workspace and the home have something to complete `not` to.
const TEXTS: [&str; 9] = [
    "/status of the build",
    "/usr/bin is full",
    "!touch ran",
    "# a heading",
    "look at @not",
    "it costs $not",
    "that is a :smile",
    "it ends in C:\\",
    "exit",
];
const LATER: &str = "a later message";

pub fn spikes() -> Vec<Spike> {
    let question =
        "Does a reply that looks like a command or a mention arrive as text, unless it is refused?";
    let literal = Check::guarantee("keys.reply-literal", &[Operation::Recipe], question).why(
        "Even in a paste, `/` and `!` run commands, and a last word can open a list that takes the Enter.",
    );
    vec![Spike::proof(literal, literal_replies)]
}

fn literal_replies(lab: &Lab, provider: &UnderTest) -> Result<Observation> {
    lab.write(lab.workspace().join("notes.txt"), "")?;
    let skill = "---\nname: notary\ndescription: A completion.\n---\nNothing.\n";
    lab.write(lab.home().join("skills/notary/SKILL.md"), skill)?;
    let tui = lab.open()?;
    let mut seen = Observation::holds();
    for text in TEXTS {
        let recipe = match provider.recipe(&Intent::Reply(text.into()), TurnState::Idle) {
            Err(error) if error.refusal() == Some(Refusal::UnsafeText) => {
                seen = seen.citing("refused", text);
                continue;
            }
            recipe => recipe?,
        };
        let (turn, ended) = (lab.model().reply(text, "Only text."), lab.turn_ends().len());
        tui.play(&recipe)?;
        if tui.reaction_to("", |_| turn.requests().pop())?.is_none() {
            // Messages reach the model in order, so once a later one has, this one never will.
            tui.send(&paste(LATER))?;
            tui.press(Key::Enter)?;
            let later = || lab.model().requests().into_iter().find(|request| request.mentions(LATER));
            let request = lab.wait("a later message to reach the model", later)?;
            demand(
                !turn.requests().is_empty() || request.mentions(text),
                format!("{text:?} did not reach the model"),
            )?;
            bail!("{text:?} was too slow to reach the model to be told from the next message");
        }
        lab.wait_turn_end(ended).with_context(|| format!("after {text:?}"))?;
        // A CLI may keep the space that made it text.
        let request = turn.started()?;
        agree("the reply that the model got", &Some(text), &request.user_text(text).map(str::trim_start))?;
        tui.wait_ready()?;
        seen = seen.citing("arrived", text);
    }
    Ok(seen)
}
