//! `record`: the run that `check` makes, written to the records.

use std::path::PathBuf;

use pinspike_records::{Published, Run, has_record};

use crate::results::{finish, judge, merge, orders, untried};
use crate::schedule::measure;
use crate::subjects::{Subjects, subjects};
use crate::{Result, Runner, Target};

/// Runs the checks, and writes each release's file as soon as it is measured. With `prune`, it also
/// forgets the values of checks that no longer exist.
pub fn record(runner: &Runner, targets: &[Target], prune: bool) -> Result<Run> {
    runner.ensure_own_records()?;
    let all = subjects(runner, targets, |row| runner.open_to_write(row))?;
    let mut run = Run { accepted: true, ..Run::default() };
    let mut unfetched = false;
    // Tier 2 first, since it records what Tier 1 replays.
    for tier in [2, 1] {
        let orders = orders(runner, &all, |Subjects { suite, releases }, release, check| {
            check.kind.tier() == tier && !(releases[release] && suite.record.entry(release, check).is_some())
        });
        let earlier_failed = unfetched;
        measure(runner, &orders, |index, measured| {
            let order = &orders[index];
            run.results.extend(judge(runner, order, &measured));
            unfetched |= measured.unfetched.is_some();
            if measured.unfetched.is_none() && !earlier_failed {
                run.written.extend(
                    runner
                        .update(order.suite, |record, fixtures| merge(record, fixtures, order, &measured))?,
                );
            }
            Ok(())
        })?;
    }
    for subjects in all.iter().filter(|_| !unfetched) {
        run.written.extend(tidy(runner, subjects, prune)?);
    }
    // A range runs only what is missing, which may well be nothing.
    if !all.iter().all(|subjects| subjects.releases.values().all(|&by_range| by_range)) {
        run.untried = untried(runner, &all, &run.results);
    }
    Ok(finish(runner, &all, run))
}

/// Notes what a range found published, prunes if asked, and renders.
fn tidy(runner: &Runner, Subjects { suite, releases }: &Subjects, prune: bool) -> Result<Vec<PathBuf>> {
    if !has_record(&runner.store.destination(suite.row.id())) {
        return Ok(Vec::new());
    }
    let listing = releases
        .values()
        .any(|&by_range| by_range)
        .then(|| runner.downloads.listing(suite.row))
        .transpose()?;
    runner.update(suite, |record, _| {
        if prune {
            record
                .releases
                .values_mut()
                .for_each(|file| file.retain(|id| suite.record.runnable().any(|check| *check.id == *id)));
        }
        if let (Some(listing), Some(oldest)) = (listing, record.releases.keys().next()) {
            record.published = Published::new(
                listing.available.range(oldest..).cloned().collect(),
                listing.unpackaged.range(oldest..).cloned().collect(),
            );
        }
        Ok(())
    })
}
