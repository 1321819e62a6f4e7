//! Finds a workspace's newest session from the first line of each rollout.

use std::borrow::Cow;
use std::path::{self, Path, PathBuf};

use jiff::Timestamp;
use pinspike_contract::{Error, Result};
use pinspike_kit::transcript::jsonl::Lines;
use rayon::prelude::*;
use serde::Deserialize;
use serde_json::Value;

use crate::rollout::files;

#[derive(Deserialize)]
#[serde(bound = "'de: 'a")]
struct FirstLine<'a> {
    #[serde(rename = "type")]
    kind: &'a str,
    payload: Meta<'a>,
}

#[derive(Deserialize)]
struct Meta<'a> {
    #[serde(borrow)]
    cwd: Cow<'a, str>,
    timestamp: &'a str,
    #[serde(default)]
    source: Value,
    thread_source: Option<&'a str>,
}

impl Meta<'_> {
    /// Subagents and Codex's own housekeeping threads have the cwd of the session that began them.
    fn is_helper(&self) -> bool {
        self.thread_source == Some("subagent")
            || ["subagent", "internal"].iter().any(|kind| self.source.get(kind).is_some())
    }
}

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
    let FirstLine { kind, payload: meta } = serde_json::from_slice(lines.next_line().ok()??).ok()?;
    let ours = kind == "session_meta" && !meta.is_helper() && is_workspace(Path::new(&*meta.cwd));
    ours.then(|| meta.timestamp.parse().ok())?
}
