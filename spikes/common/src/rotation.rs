//! Starting a new conversation, and finding its transcript.

use std::path::PathBuf;

use anyhow::Result;
use pinspike_contract::{Intent, Operation, TurnState};
use pinspike_lab::{
    Check, Lab, Observation, RecordedSessions, ScreenState, Session, SessionStore, Spike, TerminalUi,
    UnderTest, agree, demand,
};

use serde::{Deserialize, Serialize};

use crate::keys::reply_arrives;

/// Two sessions in one workspace, from before and after a clear. Its name is `rotation`.
#[derive(Debug, Serialize, Deserialize)]
pub struct Rotation {
    /// The first session's path in the config home.
    pub before: PathBuf,
    /// The second's.
    pub after: PathBuf,
    pub files: RecordedSessions,
}

const OLD_ANSWER: &str = "The old answer";

pub fn spikes() -> Vec<Spike> {
    let clear = Check::fact("rotation.clear", "What does `/clear` do to the transcript?")
        .why("A host that keeps reading the old file shows a chat that has stopped.")
        .informs(Operation::Recipe);
    let follow = Check::guarantee(
        "rotation.follow",
        &[Operation::Recipe, Operation::Locate],
        "After the clear recipe and a reply, does `locate` give the new session?",
    )
    .why("This is how a host starts afresh without starting the CLI again.");
    [Spike::fact(clear, |lab| rotation_by(lab, "/clear", None)), Spike::proof(follow, follow_a_clear)]
        .into_iter()
        .map(|spike| spike.needs::<TerminalUi>().needs::<SessionStore>())
        .collect()
}

/// What `command` does between two turns. It has acted once the screen drops the old answer or
/// shows `notice`.
pub fn rotation_by(lab: &Lab, command: &str, notice: Option<&str>) -> Result<Observation> {
    let tui = lab.open()?;
    tui.ask("the old question", OLD_ANSWER)?;
    let acted =
        |screen: &str| !screen.contains(OLD_ANSWER) || notice.is_some_and(|notice| screen.contains(notice));
    let question = tui.run_command(command, || match tui.state() {
        ScreenState::Dialog(question) | ScreenState::TrustPrompt(question) => Some(Some(question)),
        ScreenState::Ready if acted(&tui.screen()) => Some(None),
        _ => None,
    })?;
    if let Some(question) = question {
        return Ok(Observation::seen("asks").citing("screen", question));
    }
    let turn = lab.model().reply("the new question", "The new answer");
    tui.submit("the new question")?;
    let remembered = turn.started()?.mentions(OLD_ANSWER);
    let same_file = lab.session_with("the new question")?.path == lab.session_with("the old question")?.path;
    let (value, files) = match same_file {
        true => ("same-file", "both prompts in one transcript"),
        false => ("rotates", "each prompt in its own transcript"),
    };
    Ok(Observation::seen(value).citing("files", files).citing(
        "request",
        if remembered { "still holds the old turn" } else { "holds nothing of the old turn" },
    ))
}

fn follow_a_clear(lab: &Lab, provider: &UnderTest) -> Result<Observation> {
    let locates = |when: &str, right: &Session| {
        agree(when, &Some(right.path.clone()), &provider.locate(lab.workspace())?)
    };
    let tui = lab.open()?;
    lab.model().reply("the old question", OLD_ANSWER);
    tui.submit("the old question")?;
    // A host learns of the turn's end from the transcript, which can be ahead of the screen.
    lab.wait_turn_end(0)?;
    locates("before the clear", &lab.session_with("the old question")?)?;

    tui.play(&provider.recipe(&Intent::Clear, TurnState::Idle)?)?;
    reply_arrives(&tui, provider, "after-clear", "after-clear: a new question")?;
    lab.wait_turn_end(1)?;
    let (before, after) = (lab.session_with("the old question")?, lab.session_with("after-clear")?);
    demand(before.path != after.path, "the clear recipe did not start a new transcript")?;
    locates("after the clear", &after)?;

    let name = |transcript: &Session| transcript.path.strip_prefix(lab.home()).map(ToOwned::to_owned);
    lab.keep_fixture(
        "rotation",
        &Rotation { before: name(&before)?, after: name(&after)?, files: lab.recorded(&[before, after])? },
    )?;
    Ok(Observation::holds().citing("located", "the old transcript before, and the new one after"))
}
