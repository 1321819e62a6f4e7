//! Starting a new conversation, and finding its transcript.

use anyhow::Result;
use pinspike_contract::{Intent, Operation, TurnState};
use pinspike_lab::fixture::Rotation;
use pinspike_lab::{Check, Lab, Observation, RawTranscript, Sight, Spike, agree, demand};

use crate::recipes::reply_arrives;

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
    vec![Spike::new(clear, |lab| rotation_by(lab, "/clear", None)), Spike::new(follow, follow_a_clear)]
}

/// What `command` does between two turns. It has acted once the screen drops the old answer or
/// shows `notice`.
pub fn rotation_by(lab: &Lab, command: &str, notice: Option<&str>) -> Result<Observation> {
    let tui = lab.open()?;
    tui.ask("the old question", OLD_ANSWER)?;
    let files_before = lab.transcripts().len();
    let acted =
        |screen: &str| !screen.contains(OLD_ANSWER) || notice.is_some_and(|notice| screen.contains(notice));
    let question = tui.run_command(command, || match tui.sight() {
        Sight::Dialog(question) | Sight::TrustPrompt(question) => Some(Some(question)),
        Sight::Ready if acted(&tui.screen()) => Some(None),
        _ => None,
    })?;
    let seen = match question {
        Some(question) => Observation::new("asks").citing("screen", question),
        None => {
            let turn = lab.model().reply("the new question", "The new answer");
            tui.submit("the new question")?;
            let remembered = turn.started()?.mentions(OLD_ANSWER);
            let same_file = lab.transcript_with("the new question")?.path
                == lab.transcript_with("the old question")?.path;
            Observation::either(same_file, "same-file", "rotates")
                .citing(
                    "files",
                    if same_file {
                        "both prompts in one transcript"
                    } else {
                        "each prompt in its own transcript"
                    },
                )
                .citing(
                    "request",
                    if remembered { "still holds the old turn" } else { "holds nothing of the old turn" },
                )
        }
    };
    Ok(seen.control(files_before == 1, "there was one transcript before the command"))
}

fn follow_a_clear(lab: &Lab) -> Result<Observation> {
    let locates = |when: &str, right: &RawTranscript| {
        agree(when, &Some(right.path.clone()), &lab.provider().locate(lab.home(), lab.workspace())?)
    };
    let tui = lab.open()?;
    lab.model().reply("the old question", OLD_ANSWER);
    tui.submit("the old question")?;
    // A host learns of the turn's end from the transcript, which can be ahead of the screen.
    lab.wait_turn_end(0)?;
    locates("before the clear", &lab.transcript_with("the old question")?)?;

    tui.play(&lab.provider().recipe(&lab.cli(), &Intent::Clear, TurnState::Idle)?)?;
    reply_arrives(&tui, "after-clear", "after-clear: a new question")?;
    lab.wait_turn_end(1)?;
    let (before, after) = (lab.transcript_with("the old question")?, lab.transcript_with("after-clear")?);
    demand(before.path != after.path, "the clear recipe did not start a new transcript")?;
    locates("after the clear", &after)?;

    let name = |transcript: &RawTranscript| transcript.path.strip_prefix(lab.home()).map(ToOwned::to_owned);
    lab.keep_fixture(
        "rotation",
        &Rotation {
            before: name(&before)?,
            after: name(&after)?,
            files: lab.recorded_files(&[before, after])?,
        },
    )?;
    Ok(Observation::holds().citing("located", "the old transcript before, and the new one after"))
}
