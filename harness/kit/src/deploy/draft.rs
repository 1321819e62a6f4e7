//! A deploy that has not been written yet.

use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use super::diff;
use super::ledger::Ledger;
use crate::edit::files::{self, Access, Plan};
use pinspike_contract::{Deployment, Profile, Result};

/// A deploy that has not been written yet.
pub struct Draft<'a> {
    /// The changes so far. Read through it any file that may change.
    pub plan: Plan,
    pub(super) home: &'a Path,
    pub(super) profile: &'a Profile,
    /// What is ours before this deploy.
    pub(super) deployed: Ledger,
    /// What is ours after it.
    pub(super) ledger: Ledger,
    /// Whether the file that is about to be saved has been given a server's settings, which may be secret.
    pub(super) adding_secret: bool,
    /// The files whose strings the diff masks.
    settings: Vec<PathBuf>,
    notes: Vec<String>,
}

impl Draft<'_> {
    /// Plans for a JSON or TOML file to hold `text`. Such a file may hold secrets, so a new one is
    /// private and the diff masks it.
    pub fn save(&mut self, path: &Path, text: impl Into<Vec<u8>>) -> Result<()> {
        self.settings.push(path.to_owned());
        let secret = std::mem::take(&mut self.adding_secret);
        if secret && path.metadata().is_ok_and(|file| file.mode() & 0o004 != 0) {
            self.note(format!(
                "{} gets settings that may be secret, so it is closed to other users",
                path.display()
            ));
        }
        self.plan.write(path, text, if secret { Access::Secret } else { Access::Private })
    }

    /// Tells the user something.
    pub fn note(&mut self, note: impl Into<String>) {
        self.notes.push(note.into());
    }
}

/// Deploys `profile` into `home`, with the changes that `fill` drafts to any of `files`.
pub fn deploy(
    home: &Path,
    files: &[PathBuf],
    profile: &Profile,
    dry_run: bool,
    fill: impl Fn(&mut Draft) -> Result<()>,
) -> Result<Deployment> {
    let attempt = |write: bool| {
        let mut plan = Plan::default();
        let (deployed, ledger) = (Ledger::read(home, &mut plan)?, Ledger::default());
        let (settings, notes) = Default::default();
        let mut draft =
            Draft { plan, home, profile, deployed, ledger, adding_secret: false, settings, notes };
        fill(&mut draft)?;

        let Draft { mut plan, deployed, ledger, settings, notes, .. } = draft;
        let (mask, changes) = (diff::Mask::new(profile, &deployed), plan.changes().to_vec());
        ledger.save(deployed, home, &mut plan)?;
        let changed = if write { plan.apply()? } else { plan.paths() };
        let diffs = changes
            .iter()
            .map(|change| diff::unified(change, settings.contains(&change.path).then_some(&mask)));
        Ok(Deployment { changed, diff: diffs.collect(), notes })
    };
    // Locking creates the home, which neither a dry run nor a failure may do.
    if !home.exists() {
        let deployment = attempt(false)?;
        if dry_run {
            return Ok(deployment);
        }
    }
    let _locks = files::lock_files(files)?;
    files::retrying(|| attempt(!dry_run))
}
