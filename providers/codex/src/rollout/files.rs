//! Finds the rollout files of a home.

use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use pinspike_contract::{Error, Result};
use walkdir::WalkDir;

const FOLDERS: [&str; 2] = ["sessions", "archived_sessions"];

/// Every rollout in `home`, live or archived, plain or compressed, in order of path.
///
/// While Codex compresses or restores a file, both forms exist. Only the plain one is listed, as
/// it is the one that can grow.
pub(crate) fn list(home: &Path) -> Result<Vec<PathBuf>> {
    let mut files = Vec::new();
    for entry in FOLDERS.iter().flat_map(|folder| WalkDir::new(home.join(folder)).follow_links(true)) {
        match entry {
            Ok(entry) if entry.file_type().is_file() && is_rollout(entry.file_name().as_encoded_bytes()) => {
                files.push(entry.into_path());
            }
            Ok(_) => {}
            // A folder that was never made, a file that has just moved, or a link that leads back.
            Err(error) if error.io_error().is_none_or(|cause| cause.kind() == ErrorKind::NotFound) => {}
            Err(error) => {
                let path = error.path().unwrap_or(home).to_owned();
                return Err(Error::io("list", &path)(error.into_io_error().expect("loops are passed over")));
            }
        }
    }
    files.sort_unstable_by(|a, b| a.as_os_str().cmp(b.as_os_str()));
    files.dedup_by(|later, plain| {
        later.as_os_str().as_encoded_bytes().strip_suffix(b".zst")
            == Some(plain.as_os_str().as_encoded_bytes())
    });
    Ok(files)
}

fn is_rollout(name: &[u8]) -> bool {
    name.starts_with(b"rollout-") && (name.ends_with(b".jsonl") || name.ends_with(b".jsonl.zst"))
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::*;

    #[test]
    fn lists_each_rollout_once_in_whatever_form() {
        let home = tempfile::tempdir().unwrap();
        assert!(list(home.path()).unwrap().is_empty());

        let listed = [
            "archived_sessions/rollout-a.jsonl",
            "sessions/2026/01/02/rollout-b.jsonl",
            "sessions/2026/01/02/rollout-c.jsonl.zst",
        ];
        let others =
            ["sessions/2026/01/02/rollout-b.jsonl.zst", "sessions/rollout-d.jsonl.tmp", "history.jsonl"];
        for path in listed.iter().chain(&others).map(|name| home.path().join(name)) {
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(path, "").unwrap();
        }
        assert_eq!(list(home.path()).unwrap(), listed.map(|name| home.path().join(name)));
    }
}
