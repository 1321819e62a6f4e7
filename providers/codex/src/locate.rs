//! Finds a workspace's newest session from the first line of each rollout.

use std::path::{self, Path, PathBuf};

use jiff::Timestamp;
use pinspike_contract::{Error, Result};
use pinspike_kit::transcript::jsonl::Lines;
use rayon::prelude::*;
use serde_json::Value;

use crate::rollout::files;
use crate::rollout::record::Record;

pub(crate) fn locate(home: &Path, workspace: &Path) -> Result<Option<PathBuf>> {
    let named = path::absolute(workspace).map_err(Error::io("find", workspace))?;
    // A workspace that has been removed is still found by its name.
    let real = named.canonicalize().ok();
    let is_workspace = |cwd: &Path| cwd == named || (real.is_some() && cwd.canonicalize().ok() == real);
    let sessions =
        files::list(home)?.into_par_iter().filter_map(|file| Some((started(&file, is_workspace)?, file)));
    Ok(sessions.max().map(|(_, file)| file))
}

/// When the session began, in UTC: the time in the file's name is local. A file that is only being
/// born, or is damaged, is nobody's.
fn started(file: &Path, is_workspace: impl Fn(&Path) -> bool) -> Option<Timestamp> {
    let mut lines = Lines::open(file, 0).ok()?;
    let Record { kind, payload } = Record::parse(lines.next_line().ok()??)?;
    // Subagents and Codex's own housekeeping threads have the cwd of the session that began them.
    let source: Value = payload.source.parse().unwrap_or_default();
    let is_subagent = payload.thread_source.parse() == Some("subagent")
        || ["subagent", "internal"].iter().any(|kind| source.get(kind).is_some());
    let ours = kind == "session_meta" && !is_subagent && is_workspace(payload.cwd.string()?.as_ref());
    ours.then(|| payload.timestamp.string()?.parse().ok())?
}
