//! The transcripts under `projects/`.

pub(crate) mod record;
pub(crate) mod speech;

use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use pinspike_contract::{Error, Result};
use walkdir::WalkDir;

pub(crate) const PROJECTS: &str = "projects";

/// What is in `folder`, down to `depth`. One that does not exist, or no longer does, is empty.
pub(crate) fn entries(folder: &Path, depth: usize) -> Result<Vec<PathBuf>> {
    let keep = |entry: Result<walkdir::DirEntry, walkdir::Error>| match entry {
        Ok(entry) => Some(Ok(entry.into_path())),
        Err(error) => {
            let path = error.path().unwrap_or(folder).to_owned();
            let cause = error.into_io_error().filter(|cause| cause.kind() != ErrorKind::NotFound)?;
            Some(Err(Error::io("list", &path)(cause)))
        }
    };
    WalkDir::new(folder)
        .follow_links(true)
        .min_depth(1)
        .max_depth(depth)
        .into_iter()
        .filter_map(keep)
        .collect()
}

/// The transcripts in `folder`, down to `depth`.
pub(crate) fn transcripts(folder: &Path, depth: usize) -> Result<Vec<PathBuf>> {
    let mut paths = entries(folder, depth)?;
    paths.retain(|path| path.extension().is_some_and(|ending| ending == "jsonl") && path.is_file());
    Ok(paths)
}
