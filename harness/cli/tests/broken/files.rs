//! Ways for a flaw to tamper with files.

use std::fs;
use std::path::{Path, PathBuf};

use walkdir::WalkDir;

pub fn files(folder: &Path) -> Vec<PathBuf> {
    let entries = WalkDir::new(folder).into_iter().flatten();
    entries.filter(|entry| entry.file_type().is_file()).map(|entry| entry.into_path()).collect()
}

/// Changes each text file at the top of `folder`.
pub fn rewrite(folder: &Path, change: fn(String) -> String) {
    for file in fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
        if let Ok(text) = fs::read_to_string(&file) {
            fs::write(&file, change(text)).unwrap();
        }
    }
}
