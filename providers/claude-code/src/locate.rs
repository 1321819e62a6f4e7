//! Finds the session that a workspace used last, from the two ends of each of its transcripts.

use std::path::{self, Path, PathBuf};

use jiff::Timestamp;
use pinspike_contract::{Error, Result};
use pinspike_kit::surrogates::mended;
use pinspike_kit::transcript::jsonl::Lines;
use pinspike_kit::transcript::walk;
use rayon::prelude::*;

use crate::transcript::record::Record;
use crate::transcript::{PROJECTS, transcripts};

/// A longer name for a project's folder is cut here, and given a hash.
const MAX_SLUG: usize = 200;

/// How much of a file's end is first searched for a message.
const TAIL: u64 = 16 << 10;

pub(crate) fn locate(home: &Path, workspace: &Path) -> Result<Option<PathBuf>> {
    // The sessions of a workspace that is gone can still be asked for.
    let cwd = workspace
        .canonicalize()
        .or_else(|_| path::absolute(workspace))
        .map_err(Error::io("find", workspace))?;
    let cwd: PathBuf = cwd.components().collect();
    let mut files = Vec::new();
    for folder in project_folders(&home.join(PROJECTS), &cwd)? {
        files.extend(transcripts(&folder, 1)?);
    }
    // Different paths can share a folder, as `a.b` and `a-b` do.
    let own = files.into_par_iter().filter(|file| started_in(file).is_some_and(|start| start == cwd));
    Ok(own.map(|file| (last_message(&file), file)).max().map(|(_, file)| file))
}

fn project_folders(projects: &Path, cwd: &Path) -> Result<Vec<PathBuf>> {
    let letter = |unit| u8::try_from(unit).ok().filter(u8::is_ascii_alphanumeric).map_or('-', char::from);
    let slug: String = cwd.to_string_lossy().encode_utf16().map(letter).collect();
    if slug.len() <= MAX_SLUG {
        return Ok(vec![projects.join(slug)]);
    }
    let mut folders = walk(projects, 1, |entry| entry.file_type().is_dir())?;
    folders.retain(|folder| {
        folder
            .file_name()
            .is_some_and(|name| name.as_encoded_bytes().starts_with(&slug.as_bytes()[..MAX_SLUG]))
    });
    Ok(folders)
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

/// Neither the file's time nor its first message's would do: a cleared session is written to once
/// more, after the new one has begun, and a fork starts with its parent's messages.
fn last_message(file: &Path) -> Option<Timestamp> {
    let (length, mut reach) = (file.metadata().ok()?.len(), TAIL);
    loop {
        let (mut lines, mut latest) = (Lines::open(file, length.saturating_sub(reach)).ok()?, None);
        while let Ok(Some(line)) = lines.next_line() {
            let line = mended(line);
            let message = Record::parse(&line).filter(|record| matches!(record.kind, "user" | "assistant"));
            latest = latest.max(message.and_then(|record| record.timestamp?.parse().ok()));
        }
        if latest.is_some() || reach >= length {
            return latest;
        }
        reach *= 8;
    }
}
