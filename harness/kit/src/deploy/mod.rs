//! Plans a deploy in memory, shows it, and writes it all or not at all.

mod diff;
mod groups;
mod instructions;
mod ledger;
mod servers;

use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

pub use self::groups::{Approval, unmet_need};
use self::ledger::Ledger;
pub use self::servers::Settings;
use crate::edit::files::{Access, Plan};
use crate::edit::locks::lock_files;
use pinspike_contract::{Deployment, Profile, Result};

/// A deploy that has not been written yet.
pub struct Draft<'a> {
    profile: &'a Profile,
    plan: Plan,
    ledger: Ledger,
    /// The files whose strings the diff masks.
    settings: Vec<PathBuf>,
    /// Whether the file that is about to be saved has been given a secret.
    adding_secret: bool,
    notes: Vec<String>,
}

impl Draft<'_> {
    /// Plans for a JSON or TOML file to hold `text`. Such a file may hold secrets, so a new one is
    /// private and the diff masks it.
    pub fn save(&mut self, path: &Path, text: &str) -> Result<()> {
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
    // Locking creates the home, which neither a dry run nor a failure may do.
    if !home.exists() {
        let (_, deployment) = draft(home, profile, &fill)?;
        if dry_run {
            return Ok(deployment);
        }
    }
    let _locks = lock_files(files)?;
    let (plan, deployment) = draft(home, profile, &fill)?;
    if !dry_run {
        plan.apply()?;
    }
    Ok(deployment)
}

fn draft(
    home: &Path,
    profile: &Profile,
    fill: impl Fn(&mut Draft) -> Result<()>,
) -> Result<(Plan, Deployment)> {
    let before = Ledger::read(home)?;
    let mut draft = Draft {
        profile,
        plan: Plan::default(),
        ledger: before.clone(),
        settings: Vec::new(),
        adding_secret: false,
        notes: Vec::new(),
    };
    fill(&mut draft)?;

    let Draft { mut plan, ledger, settings, notes, .. } = draft;
    let mask = diff::Mask::new(profile, &before);
    let diffs = plan
        .changes()
        .iter()
        .map(|change| diff::unified(change, settings.contains(&change.path).then_some(&mask)));
    let diff = diffs.collect();
    if ledger != before {
        ledger.save(home, &mut plan)?;
    }
    let changed = plan.changes().iter().map(|change| change.path.clone()).collect();
    Ok((plan, Deployment { changed, diff, notes }))
}
