//! What a running session says of itself, in the home's `sessions/<pid>.json`.
//!
//! An Esc before the model's first words ends the turn and adds nothing to the transcript, so
//! only this file tells such a turn from one that is still waiting for the model.

use std::fs;
use std::path::Path;

use jiff::Timestamp;
use pinspike_kit::transcript::walk;
use serde::Deserialize;

use crate::transcript::PROJECTS;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct LiveStatus {
    session_id: String,
    status: String,
    status_updated_at: i64,
}

/// Whether the session that writes `transcript` has turned idle since the time `asked`.
pub(crate) fn went_idle(transcript: &Path, session: &str, asked: &str) -> bool {
    let look = || {
        let real = transcript.canonicalize().ok()?;
        let home = real.ancestors().nth(2).filter(|folder| folder.ends_with(PROJECTS))?.parent()?;
        let asked = asked.parse::<Timestamp>().ok()?.as_millisecond();
        let files =
            walk(&home.join("sessions"), 1, |entry| entry.path().extension() == Some("json".as_ref()))
                .ok()?;
        let reports =
            files.iter().filter_map(|file| serde_json::from_slice::<LiveStatus>(&fs::read(file).ok()?).ok());
        let latest = reports
            .filter(|report| report.session_id == session)
            .max_by_key(|report| report.status_updated_at)?;
        Some(latest.status == "idle" && latest.status_updated_at > asked)
    };
    look().unwrap_or(false)
}
