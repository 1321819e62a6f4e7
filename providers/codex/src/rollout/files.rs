//! Finds the rollout files of a home.

use std::path::{Path, PathBuf};

use pinspike_contract::Result;
use pinspike_kit::transcript::walk;

const FOLDERS: [&str; 2] = ["sessions", "archived_sessions"];

/// Every rollout in `home`, live or archived, plain or compressed, in order of path.
///
/// While Codex compresses or restores a file, both forms exist. Only the plain one is listed, as
/// it is the one that can grow.
pub(crate) fn list(home: &Path) -> Result<Vec<PathBuf>> {
    let mut files = Vec::new();
    for folder in FOLDERS {
        files.extend(walk(&home.join(folder), usize::MAX, |entry| {
            entry.file_type().is_file() && is_rollout(entry.file_name().as_encoded_bytes())
        })?);
    }
    files.sort_unstable_by(|a, b| a.as_os_str().cmp(b.as_os_str()));
    files.dedup_by(|later, plain| {
        later.as_os_str().as_encoded_bytes().strip_suffix(b".zst")
            == Some(plain.as_os_str().as_encoded_bytes())
    });
    Ok(files)
}

/// The home that holds a rollout: it is filed there by date, or archived.
pub(crate) fn home_of(rollout: &Path) -> Option<&Path> {
    let is_store = |folder: &&Path| FOLDERS.iter().any(|name| folder.ends_with(name));
    rollout.ancestors().take(5).find(is_store)?.parent()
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
