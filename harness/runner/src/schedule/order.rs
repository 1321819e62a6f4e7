//! What is to be measured on a release, and what came of it.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::time::Duration;

use pinspike_lab::Fixtures;
use pinspike_lab::{Check, Observation, Outcome};
use pinspike_rig::releases::FetchError;
use semver::Version;

use crate::Session;
use crate::records::Record;

/// Some checks to run on one release.
pub(crate) struct Order<'a> {
    pub record: &'a Record,
    pub release: Version,
    pub checks: Vec<Check>,
    pub stock: bool,
    /// The release to compare with, if not this one or the nearest below.
    pub baseline: Option<Version>,
    /// The release that spikes on upgrading start from.
    pub upgrade_from: Option<Version>,
    /// Fixtures that are not on record yet.
    pub fresh_fixtures: Fixtures,
}

impl<'a> Order<'a> {
    pub fn new(session: &Session, record: &'a Record, release: &Version, checks: Vec<Check>) -> Self {
        Self {
            record,
            release: release.clone(),
            checks,
            stock: session.options.stock,
            baseline: None,
            upgrade_from: None,
            fresh_fixtures: Fixtures::new(),
        }
    }
}

/// What was seen for one check.
#[derive(Debug, Clone)]
pub(crate) struct Sighting {
    pub observation: Observation,
    pub evidence: Option<PathBuf>,
    pub time: Duration,
}

/// What came of an order.
#[derive(Debug, Default)]
pub(crate) struct Measured {
    pub sightings: BTreeMap<String, Sighting>,
    pub fixtures: Fixtures,
    /// The digest of the package that was run.
    pub digest: Option<String>,
    /// Why the release could not be had, in which case no live check ran.
    pub unfetched: Option<FetchError>,
}

impl Measured {
    /// Takes in one sighting of a check, of which there may be several.
    pub(super) fn add(&mut self, check: String, sighting: Sighting) {
        let combined = match self.sightings.remove(&check) {
            Some(earlier) => combine(earlier, sighting),
            None => sighting,
        };
        self.sightings.insert(check, combined);
    }
}

/// Repeats give a result only if they all agree.
fn combine(earlier: Sighting, later: Sighting) -> Sighting {
    match (&earlier.observation.outcome, &later.observation.outcome) {
        (Outcome::Unmeasured, _) => earlier,
        (_, Outcome::Unmeasured) => later,
        (first, second) if first == second => earlier,
        (first, second) => {
            let mut observation =
                Observation::unmeasured(format!("repeats disagree: {first}, and then {second}"));
            let odd_one = if *first == Outcome::Broken { earlier } else { later };
            observation.notes.extend(odd_one.observation.notes);
            Sighting { observation, ..odd_one }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn repeats_give_a_value_only_if_they_all_agree() {
        let combined = |seen: &[Observation]| {
            let sightings = seen.iter().map(|seen| Sighting {
                observation: seen.clone(),
                evidence: None,
                time: Duration::ZERO,
            });
            sightings.reduce(combine).unwrap().observation
        };
        let (yes, no, lost) =
            (Observation::seen("yes"), Observation::seen("no"), Observation::unmeasured("timed out"));
        assert_eq!(combined(&[yes.clone(), yes.clone()]), yes);
        assert_eq!(combined(&[yes.clone(), lost.clone(), yes.clone()]), lost);
        assert_eq!(
            combined(&[yes.clone(), no, yes]),
            Observation::unmeasured("repeats disagree: yes, and then no")
        );
    }
}
