//! Comparing files before and after.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::Result;
use walkdir::WalkDir;

/// Every file under `folder`, with its content.
pub fn snapshot(folder: &Path) -> Result<BTreeMap<PathBuf, Vec<u8>>> {
    let files = WalkDir::new(folder).into_iter().flatten().filter(|entry| entry.file_type().is_file());
    files.map(|file| Ok((file.path().to_owned(), std::fs::read(file.path())?))).collect()
}

/// Whether `after` is `before` with bytes added and none taken away or moved.
pub fn only_grew(before: &str, after: &str) -> bool {
    let mut rest = after.bytes();
    before.bytes().all(|byte| rest.any(|kept| kept == byte))
}
