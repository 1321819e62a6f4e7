//! What is to be measured on a release, and what came of it.

use std::collections::BTreeMap;

use pinspike_lab::{CheckId, Fixtures};
use pinspike_records::{CheckInfo, Measurement};
use pinspike_rig::releases::FetchError;
use semver::Version;

use crate::{Runner, Suite};

/// Some checks to run on one release.
pub(crate) struct Order<'a> {
    pub suite: &'a Suite,
    pub release: Version,
    pub checks: Vec<&'a CheckInfo>,
    pub stock: bool,
    /// The release whose baseline the results are compared with: this one, or the pin that it follows.
    pub compare_as: Version,
    /// The release that spikes on upgrading start from.
    pub upgrade_from: Option<Version>,
    /// Fixtures that are not on record yet.
    pub fresh_fixtures: Fixtures,
    /// Whether to tell each step of a `.spike` file as it begins.
    pub show_steps: bool,
}

impl<'a> Order<'a> {
    pub fn new(runner: &Runner, suite: &'a Suite, release: &Version, checks: Vec<&'a CheckInfo>) -> Self {
        Self {
            suite,
            release: release.clone(),
            checks,
            stock: runner.options.stock,
            compare_as: release.clone(),
            upgrade_from: None,
            fresh_fixtures: Fixtures::new(),
            show_steps: false,
        }
    }

    /// Such as `cli 1.2.3`.
    pub fn name(&self) -> String {
        format!("{} {}", self.suite.row.id(), self.release)
    }
}

/// What came of an order.
#[derive(Debug, Default)]
pub(crate) struct Measured {
    pub checks: BTreeMap<CheckId, Measurement>,
    pub fixtures: Fixtures,
    /// The digest of the package that was run.
    pub digest: Option<String>,
    /// Why the release could not be had, in which case no live check ran.
    pub unfetched: Option<FetchError>,
}

impl Measured {
    /// Takes in what one room found. With repeats, several rooms answer the same check.
    pub(super) fn absorb(&mut self, mut room: Self) {
        self.fixtures.append(&mut room.fixtures);
        for (id, later) in room.checks {
            let combined = match self.checks.remove(&id) {
                Some(earlier) => earlier.with_repeat(later),
                None => later,
            };
            self.checks.insert(id, combined);
        }
    }
}
