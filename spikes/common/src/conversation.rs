//! Reading back a conversation that was scripted.

use anyhow::Result;
use pinspike_contract::{Operation, TurnState};
use pinspike_rig::fixture::{Conversation, Said};
use pinspike_rig::model::Step;
use pinspike_rig::{Check, Lab, Observation, RawTranscript, Spike, agree};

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
    let answer = "Two lines,\nwith \"quotes\", é日本 and a\u{2028}separator.";
    let tui = lab.open()?;
    tui.turn("first question", [Step::say(answer)])?;
    let script = vec![Said::User("first question".into()), Said::Assistant(answer.into())];
    verify_reading(lab, "conversation", lab.transcript_with("first question")?, script)?;
    Ok(Observation::holds())
}
