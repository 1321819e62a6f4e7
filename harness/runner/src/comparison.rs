//! Values for `diff` and `bisect`: from the record where it has them, and measured where it does not.

use std::collections::BTreeMap;

use pinspike_lab::Check;
use semver::Version;

use crate::records::{Entry, Record, excerpt};
use crate::schedule::Order;
use crate::{Result, Session};

/// A check's value on a release, or why there is none.
pub(crate) type Known = Result<Entry, String>;

/// What the record says of a check: its value, or why a run got none.
pub(crate) fn on_record(record: &Record, release: &Version, check: &str) -> Option<Known> {
    let file = record.releases.get(release)?;
    file.checks.get(check).cloned().map(Ok).or_else(|| file.unmeasured.get(check).cloned().map(Err))
}

impl Session<'_> {
    /// Each check's value on each release. What is measured here is not recorded.
    pub(crate) fn values(
        &self,
        record: &Record,
        releases: &[&Version],
        checks: &[Check],
    ) -> Result<BTreeMap<(Version, pinspike_lab::CheckId), Known>> {
        let (mut values, mut orders) = (BTreeMap::new(), Vec::new());
        for &release in releases {
            let mut missing = Vec::new();
            for check in checks {
                match on_record(record, release, &check.id) {
                    Some(known) => drop(values.insert((release.clone(), check.id.clone()), known)),
                    None => missing.push(check.clone()),
                }
            }
            if !missing.is_empty() {
                self.progress.note(&format!(
                    "{} {release}: measuring {} not on record",
                    record.row.id(),
                    missing.len()
                ));
            }
            orders.push(Order::new(self, record, release, missing));
        }
        self.measure(&orders, |order, measured| {
            for check in &order.checks {
                let seen = &measured.sightings[&*check.id].observation;
                values.insert(
                    (order.release.clone(), check.id.clone()),
                    Entry::of(seen).ok_or_else(|| excerpt(seen).join("; ")),
                );
            }
            Ok(())
        })?;
        Ok(values)
    }
}
