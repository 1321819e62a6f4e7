//! `fetch`: fills the cache.

use std::path::PathBuf;

use semver::Version;
use serde::Serialize;

use crate::subjects::{Subjects, subjects};
use crate::{Result, Runner, Target};

#[derive(Debug, Serialize)]
pub struct Fetched {
    pub provider: &'static str,
    pub release: Version,
    pub path: PathBuf,
    pub digest: String,
}

pub fn fetch(runner: &Runner, targets: &[Target]) -> Result<Vec<Fetched>> {
    let mut fetched = Vec::new();
    for Subjects { suite, releases } in subjects(runner, targets, |row| runner.open_quietly(row))? {
        for release in releases.into_keys() {
            let cached = runner.downloads.fetch(&suite, &release)?;
            fetched.push(Fetched {
                provider: suite.row.id(),
                release,
                path: cached.executable,
                digest: cached.digest,
            });
        }
    }
    let evicted = fetched.iter().filter(|release| !release.path.exists()).count();
    if evicted > 0 {
        runner.progress.note(&format!(
            "{evicted} of these did not fit in the cache; raise PINSPIKE_CACHE_MAX_MB to keep them all"
        ));
    }
    Ok(fetched)
}
