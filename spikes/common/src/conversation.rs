//! Reading back a conversation that was scripted.

use anyhow::{Result, ensure};
use pinspike_contract::{Operation, TurnState};
use pinspike_lab::fixture::{Conversation, Said};
use pinspike_lab::{Check, Lab, Observation, RawTranscript, Spike, agree};
use pinspike_rig::model::Step;
use pinspike_rig::terminal::Key;

use crate::keys::{FIRST_WORDS, mid_turn, start_streaming};

pub fn spikes() -> Vec<Spike> {
    let check = Check::guarantee(
        "rollout.conversation",
        &[Operation::Read],
        "Does `read` return exactly the conversation that was played?",
    )
    .why("Prose moves between record types from release to release, and a host's chat view must follow.");
    vec![Spike::new(check, conversation)]
}

/// Keeps a finished transcript as the fixture `name`, which starts with `conversation`, and demands
/// that the provider reads `script` from it.
pub fn verify_reading(lab: &Lab, name: &str, transcript: RawTranscript, script: Vec<Said>) -> Result<()> {
    let path = transcript.path.clone();
    let fixture = Conversation { script, files: lab.recorded_files(&[transcript])? };
    lab.keep_fixture(name, &fixture)?;
    let read = lab.provider().read(&path, 0)?;
    agree(path.display(), &fixture.script, &Said::heard(&read.events, &fixture.script))?;
    agree(format!("the state of {}", path.display()), &TurnState::Idle, &read.state)
}

fn conversation(lab: &Lab) -> Result<Observation> {
    let (question, answer) =
        ("say it again, é日本", "Two lines,\nwith \"quotes\", é日本 and a\u{2028}separator.");
    let tui = lab.open()?;
    // Twice, since a reader that drops repeats to merge its streams would lose the second.
    tui.turn(question, [Step::say(answer)])?;
    tui.turn(question, [Step::say(answer)])?;
    start_streaming(&tui, "a slow question", mid_turn())?;
    tui.press(Key::Esc)?;
    ensure!(lab.wait_turn_end(2)?.interrupted, "Esc did not interrupt the turn");
    tui.wait_ready()?;
    tui.turn("the last question", [Step::say("The last answer")])?;

    let (user, assistant) = (|text: &str| Said::User(text.into()), |text: &str| Said::Assistant(text.into()));
    let repeated = [user(question), assistant(answer)];
    let interrupted = [user("a slow question"), assistant(FIRST_WORDS), Said::Interrupted];
    let script =
        [&repeated[..], &repeated, &interrupted, &[user("the last question"), assistant("The last answer")]]
            .concat();
    verify_reading(lab, "conversation", lab.transcript_with("the last question")?, script)?;
    Ok(Observation::holds().citing("read", "four turns, of which two are the same and one was interrupted"))
}
