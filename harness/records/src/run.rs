//! The outcome of `check`, `record` and `repin`.

use std::collections::BTreeMap;
use std::path::PathBuf;

use pinspike_rig::room::{Cost, Isolation};
use semver::Version;
use serde::Serialize;

use crate::{Exit, Status, Verdict};

/// The outcome of `check` or `record`.
#[derive(Debug, Default, Serialize)]
pub struct Run {
    pub results: Vec<Verdict>,
    /// Each `compat.md` that is behind its record.
    pub stale: Vec<PathBuf>,
    /// Why the run proves nothing, if it does not.
    pub untried: Option<String>,
    /// The files that were changed.
    pub written: Vec<PathBuf>,
    /// Where each provider's record is.
    pub records: BTreeMap<String, String>,
    pub isolation: Option<Isolation>,
    pub cost: Cost,
    /// Whether new and changed values were accepted.
    #[serde(skip)]
    pub accepted: bool,
    /// Whether [`Verdict::is_loss`] fails the run even so.
    #[serde(skip)]
    pub refuses_losses: bool,
}

impl Run {
    pub fn exit(&self) -> Exit {
        let stale = self.stale.iter().map(|_| Exit::ChangedOrBroken);
        self.results
            .iter()
            .map(|verdict| self.exit_for(verdict))
            .chain(stale)
            .chain(self.untried.iter().map(|_| Exit::Unmeasured))
            .max()
            .unwrap_or(Exit::Fine)
    }

    /// What one verdict means for this run.
    pub fn exit_for(&self, verdict: &Verdict) -> Exit {
        match verdict.status {
            _ if self.refuses_losses && verdict.is_loss() => Exit::ChangedOrBroken,
            Status::New | Status::Changed if self.accepted => Exit::Fine,
            status => status.exit(),
        }
    }
}

#[derive(Debug, Serialize)]
pub struct Repin {
    pub provider: String,
    pub release: Version,
    /// The pin that it was compared with.
    pub previous: Version,
    pub replaced: Option<Version>,
    /// Whether the pins, records and fixtures were updated.
    pub pinned: bool,
    /// What happened when one home moved between the two releases. It informs, and does not block.
    pub upgrade: Vec<Verdict>,
    #[serde(flatten)]
    pub run: Run,
}
