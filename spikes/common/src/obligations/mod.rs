//! Tier 1: what every provider must do. Each obligation is written once, against the contract, and
//! runs in a room with a fake CLI and the release's fixtures.

mod auth_status;
mod profiles;
mod recipes;
mod seed_idempotent;
mod sessions;
mod spawn_argv;
mod transcript;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::Result;
use pinspike_lab::Spike;
use walkdir::WalkDir;

pub fn all() -> Vec<Spike> {
    let core = [
        spawn_argv::spike(),
        auth_status::spike(),
        recipes::spike(),
        transcript::read(),
        transcript::locate(),
        seed_idempotent::spike(),
    ];
    core.into_iter().chain(sessions::all()).chain(profiles::all()).collect()
}

/// Every file under `folder`, with its content.
fn snapshot(folder: &Path) -> Result<BTreeMap<PathBuf, Vec<u8>>> {
    let files = WalkDir::new(folder).into_iter().flatten().filter(|entry| entry.file_type().is_file());
    files.map(|file| Ok((file.path().to_owned(), std::fs::read(file.path())?))).collect()
}

/// Whether `after` is `before` with bytes added and none taken away or moved.
fn only_grew(before: &str, after: &str) -> bool {
    let mut rest = after.bytes();
    before.bytes().all(|byte| rest.any(|kept| kept == byte))
}
