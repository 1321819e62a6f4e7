//! Finds the session that a workspace used last, from the two ends of each transcript.
//!
//! A transcript need not be in the workspace's folder under `projects/`: it moves with its session,
//! and `CLAUDE_CODE_PROJECT_DIR_NAME` gives the folder any name.

use std::path::{self, Path, PathBuf};

use jiff::Timestamp;
use pinspike_contract::{Error, Result};
use pinspike_kit::surrogates::mended;
use pinspike_kit::transcript::jsonl::Lines;
use pinspike_kit::transcript::latest::{in_tail, used_last};

use crate::transcript::record::Record;
use crate::transcript::{PROJECTS, transcripts};

/// A longer name for a project's folder is cut here, and given a hash.
const MAX_SLUG: usize = 200;

pub(crate) fn locate(home: &Path, workspace: &Path) -> Result<Option<PathBuf>> {
    // The sessions of a workspace that is gone can still be asked for.
    let cwd = workspace
        .canonicalize()
        .or_else(|_| path::absolute(workspace))
        .map_err(Error::io("find", workspace))?;
    let cwd: PathBuf = cwd.components().collect();
    let letter = |unit| u8::try_from(unit).ok().filter(u8::is_ascii_alphanumeric).map_or('-', char::from);
    let slug: String = cwd.to_string_lossy().encode_utf16().take(MAX_SLUG).map(letter).collect();

    let moved_here = |file: &Path| {
        let folder = file.parent()?.file_name()?.to_str()?;
        let is_ours = folder == slug || (slug.len() == MAX_SLUG && folder.starts_with(&slug));
        let is_likely = is_ours || (!folder.starts_with('-') && last_message(file)?.1?.starts_with(&cwd));
        Some(is_likely && last_move(file)? == cwd)
    };
    Ok(used_last(transcripts(&home.join(PROJECTS), 2)?, |file, _| {
        (started_in(file)? == cwd || moved_here(file)?)
            .then(|| last_message(file).map_or(Timestamp::UNIX_EPOCH, |(time, _)| time))
    }))
}

/// The folder in which the session began. A subagent's file, and one with no message yet, have none.
fn started_in(file: &Path) -> Option<PathBuf> {
    let mut lines = Lines::open(file, 0).ok()?;
    loop {
        if let Some(Record { cwd: Some(cwd), is_sidechain, .. }) =
            Record::parse(&mended(lines.next_line().ok()??))
        {
            return (!is_sidechain).then(|| cwd.into());
        }
    }
}

/// Where `/cd` or a worktree last took the session. A message's `cwd` also follows the shell's `cd`.
fn last_move(file: &Path) -> Option<PathBuf> {
    let (mut lines, mut last) = (Lines::open(file, 0).ok()?, None);
    while let Ok(Some(line)) = lines.next_line() {
        last = Record::parse(line).and_then(|record| record.relocated_cwd).or(last);
    }
    last.map(Into::into)
}

/// Its time and folder. Neither the file's time nor its first message's would do: a cleared session is
/// written to once more, after the new one has begun, and a fork starts with its parent's messages.
fn last_message(file: &Path) -> Option<(Timestamp, Option<PathBuf>)> {
    in_tail(file, |line| {
        let line = mended(line);
        let message = Record::parse(&line).filter(|record| matches!(record.kind, "user" | "assistant"))?;
        Some((message.timestamp?.parse().ok()?, message.cwd.map(Into::into)))
    })
}
