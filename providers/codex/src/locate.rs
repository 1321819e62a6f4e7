//! Finds the session that a workspace used last, from the two ends of each rollout.

use std::path::{self, Path, PathBuf};

use jiff::Timestamp;
use memchr::memmem;
use pinspike_contract::{Error, Result};
use pinspike_kit::transcript::jsonl::Lines;
use pinspike_kit::transcript::latest::{in_tail, used_last};
use serde_json::Value;

use crate::rollout::files;
use crate::rollout::record::Record;

/// How many of the latest rollouts are searched for a session that was resumed from another folder.
/// That takes reading the whole last turn of each.
const SEARCHED_FOR_MOVES: usize = 100;

pub(crate) fn locate(home: &Path, workspace: &Path) -> Result<Option<PathBuf>> {
    let named = path::absolute(workspace).map_err(Error::io("find", workspace))?;
    // A workspace that has been removed is still found by its name.
    let real = named.canonicalize().ok();
    let is_workspace = |cwd: &Path| cwd == named || (real.is_some() && cwd.canonicalize().ok() == real);
    Ok(used_last(files::list(home)?, |file, later_files| {
        let (began, cwd) = start(file)?;
        let may_have_moved = later_files < SEARCHED_FOR_MOVES && !Lines::is_compressed(file);
        (is_workspace(&cwd) || (may_have_moved && is_workspace(&last_folder(file)?)))
            .then(|| last_turn(file).map_or(began, |time| time.max(began)))
    }))
}

/// When the session began, in UTC, and where: the time in the file's name is local. A file that is
/// only being born, or is damaged, is nobody's.
fn start(file: &Path) -> Option<(Timestamp, PathBuf)> {
    let mut lines = Lines::open(file, 0).ok()?;
    let Record { kind, payload, .. } = Record::parse(lines.next_line().ok()??)?;
    // Subagents and Codex's own housekeeping threads have the cwd of the session that began them.
    let source: Value = payload.source.parse().unwrap_or_default();
    let is_subagent = payload.thread_source.parse() == Some("subagent")
        || ["subagent", "internal"].iter().any(|kind| source.get(kind).is_some());
    (kind == "session_meta" && !is_subagent).then_some(())?;
    Some((payload.timestamp.string()?.parse().ok()?, payload.cwd.string()?.into()))
}

/// The folder in which the last turn ran.
fn last_folder(file: &Path) -> Option<PathBuf> {
    let folder = |line: &[u8]| {
        memmem::find(line, b"\"turn_context\"")?;
        let record = Record::parse(line).filter(|record| record.kind == "turn_context")?;
        Some((record.timestamp.string(), record.payload.cwd.string()?))
    };
    in_tail(file, folder).map(|(_, cwd)| cwd.into())
}

/// When a turn last added to the file. Other records come even after the user has left the session.
fn last_turn(file: &Path) -> Option<Timestamp> {
    in_tail(file, |line| {
        let Record { kind, payload, timestamp, .. } = Record::parse(line)?;
        let is_turn = matches!(kind, "response_item" | "turn_context")
            || matches!(payload.kind, "task_started" | "task_complete" | "user_message");
        is_turn.then(|| timestamp.parse::<&str>()?.parse().ok())?
    })
}
