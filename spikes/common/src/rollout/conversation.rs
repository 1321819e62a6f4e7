//! Reading back a conversation that was scripted.

use anyhow::{Result, ensure};
use pinspike_contract::Operation;
use pinspike_lab::{Check, Lab, Observation, Spike, UnderTest};
use pinspike_rig::model::Step;
use pinspike_rig::terminal::Key;

use super::script::{Scripted, verify_reading};
use crate::keys::{FIRST_WORDS, mid_turn, start_streaming};

pub fn spike() -> Spike {
    let check = Check::guarantee(
        "rollout.conversation",
        &[Operation::Read],
        "Does `read` return exactly the conversation that was played?",
    )
    .why("Prose moves between record types from release to release, and a host's chat view must follow.");
    Spike::proof(check, conversation)
}

fn conversation(lab: &Lab, provider: &UnderTest) -> Result<Observation> {
    let (question, answer) =
        ("say it again, é日本", "Two lines,\nwith \"quotes\", é日本 and a\u{2028}separator.");
    let tui = lab.open()?;
    // Twice, since a reader that drops repeats to merge its streams would lose the second.
    tui.turn(question, [Step::say(answer)])?;
    tui.turn(question, [Step::say(answer)])?;
    let slow = start_streaming(&tui, "a slow question", mid_turn())?;
    tui.press(Key::Esc)?;
    ensure!(lab.wait_turn_end(2)?.interrupted, "Esc did not interrupt the turn");
    slow.release();
    tui.wait_ready()?;
    tui.turn("the last question", [Step::say("The last answer")])?;

    let (user, assistant) = (Scripted::user, Scripted::assistant);
    let repeated = [user(question), assistant(answer)];
    let interrupted = [user("a slow question"), assistant(FIRST_WORDS), Scripted::Interrupted];
    let script =
        [&repeated[..], &repeated, &interrupted, &[user("the last question"), assistant("The last answer")]]
            .concat();
    verify_reading(lab, provider, "conversation", lab.session_with("the last question")?, script)?;
    Ok(Observation::holds().citing("read", "four turns, of which two are the same and one was interrupted"))
}
