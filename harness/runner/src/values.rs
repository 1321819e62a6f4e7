//! Values for `diff` and `bisect`: from the records where they have them, and measured where they do not.

use pinspike_records::{CheckInfo, Entry, Known, excerpt};
use semver::Version;

use crate::schedule::{Order, measure_all};
use crate::{Result, Runner, Suite};

/// For each release, the value of each check. What is measured here is not recorded.
pub(crate) fn values(
    runner: &Runner,
    suite: &Suite,
    releases: &[&Version],
    checks: &[&CheckInfo],
) -> Result<Vec<Vec<Known>>> {
    let order = |release: &&Version| {
        let missing = Vec::from_iter(
            checks.iter().copied().filter(|check| suite.record.known(release, check).is_none()),
        );
        if !missing.is_empty() {
            runner.progress.note(&format!(
                "{} {release}: measuring {} not on record",
                suite.row.id(),
                missing.len()
            ));
        }
        Order::new(runner, suite, release, missing)
    };
    let all = measure_all(runner, &Vec::from_iter(releases.iter().map(order)))?;
    let on_release = releases.iter().zip(all).map(|(release, measured)| {
        let value = |check: &&CheckInfo| match measured.checks.get(&check.id) {
            Some(found) => {
                Entry::of(&found.observation).ok_or_else(|| excerpt(&found.observation).join("; "))
            }
            None => Ok(suite.record.known(release, check).expect("the rest were measured").clone()),
        };
        checks.iter().map(value).collect()
    });
    Ok(on_release.collect())
}
