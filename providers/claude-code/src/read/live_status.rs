//! What a running session says of itself, in the home's `sessions/<pid>.json`.
//!
//! Much leaves no record in the transcript: an Esc before the model's first words, a `!` command or a
//! Stop hook that is still running, and the end of the process.

use std::fs;
use std::path::{self, Path};

use jiff::{SignedDuration, Timestamp};
use pinspike_contract::TurnState;
use pinspike_kit::transcript::walk;
use serde::Deserialize;

use super::process::Process;
use crate::transcript::PROJECTS;

/// A session can call itself idle before its last words are in the transcript, but not by this much.
const WRITE_DELAY: SignedDuration = SignedDuration::from_secs(2);

/// How far the transcript shows the last turn to have come.
#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) enum Phase {
    /// The model has said nothing yet.
    Asked,
    Answering,
    /// The model has finished, and a Stop hook may yet send it back to work.
    Answered,
    #[default]
    Over,
}

impl Phase {
    pub(crate) fn state(self) -> TurnState {
        match self {
            Self::Asked | Self::Answering => TurnState::Working,
            Self::Answered | Self::Over => TurnState::Idle,
        }
    }
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Report {
    session_id: Option<String>,
    entrypoint: Option<String>,
    /// A run with no terminal has none on 2.1.198.
    status: Option<String>,
    status_updated_at: Option<i64>,
    #[serde(flatten)]
    process: Process,
}

/// The state of the session whose `transcript` has been in `phase` since that time, if its home shows it.
pub(crate) fn state(
    transcript: &Path,
    session: &str,
    phase: Phase,
    since: Timestamp,
    is_subagent: bool,
) -> Option<TurnState> {
    let reports =
        reports(transcript)?.into_iter().filter(|report| report.session_id.as_deref() == Some(session));
    let living =
        reports.map(|report| (report.process.is_running(), report)).filter(|(runs, _)| *runs != Some(false));
    let Some((runs, report)) = living.max_by_key(|(_, report)| report.status_updated_at) else {
        return Some(TurnState::Idle);
    };
    if is_subagent {
        return None;
    }
    let changed = Timestamp::from_millisecond(report.status_updated_at?).ok()?;
    let is_settled = phase == Phase::Asked || Timestamp::now().duration_since(changed) > WRITE_DELAY;
    // Only a terminal's transcript marks the end of the Stop hooks.
    let is_stopping = phase == Phase::Answered && report.entrypoint.as_deref() == Some("cli");
    match &*report.status? {
        "idle" if changed > since && is_settled => Some(TurnState::Idle),
        "busy" if runs == Some(true) && (changed > since || is_stopping) => Some(TurnState::Working),
        _ => None,
    }
}

/// Every report in the transcript's home. `None` if it is in no home, or a report is being written.
fn reports(transcript: &Path) -> Option<Vec<Report>> {
    let folder_for = |transcript: &Path| {
        // A subagent's file is two folders further down.
        let projects =
            transcript.ancestors().skip(2).step_by(2).take(2).find(|folder| folder.ends_with(PROJECTS))?;
        Some(projects.with_file_name("sessions")).filter(|folder| folder.is_dir())
    };
    let folder = folder_for(&path::absolute(transcript).ok()?)
        .or_else(|| folder_for(&transcript.canonicalize().ok()?))?;
    let files = walk(&folder, 1, |entry| entry.path().extension() == Some("json".as_ref())).ok()?;
    files.iter().map(|file| serde_json::from_slice(&fs::read(file).ok()?).ok()).collect()
}
