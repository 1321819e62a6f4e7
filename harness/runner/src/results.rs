//! From what was measured to verdicts, to a whole run, and into the record.

use pinspike_contract::{Error, Operation};
use pinspike_lab::Outcome;
use pinspike_records::{CheckInfo, FixtureChanges, Record, ReleaseFile, Run, Verdict};
use pinspike_rig::room::{self, Cost};

use crate::Runner;
use crate::schedule::{Measured, Order};
use crate::subjects::{Subjects, selected};

/// An order for each release, with the selected checks that are due on it.
pub(crate) fn orders<'a>(
    runner: &Runner,
    all: &'a [Subjects],
    is_due: impl Fn(&Subjects, &semver::Version, &CheckInfo) -> bool,
) -> Vec<Order<'a>> {
    let mut orders = Vec::new();
    for subjects in all {
        let selected = selected(runner, &subjects.suite);
        for release in subjects.releases.keys() {
            let due = selected.iter().copied().filter(|check| is_due(subjects, release, check));
            orders.push(Order::new(runner, &subjects.suite, release, due.collect()));
        }
    }
    orders
}

pub(crate) fn verdicts(runner: &Runner, order: &Order, measured: &Measured) -> Vec<Verdict> {
    let judge = |check: &&CheckInfo| {
        let by_adapter = runner.options.adapter.is_some();
        Some(Verdict::new(
            &order.suite.record,
            &order.release,
            &order.compare_as,
            check,
            measured.checks.get(&check.id)?,
            by_adapter,
        ))
    };
    order.checks.iter().filter_map(judge).collect()
}

/// The verdicts, with a line of progress.
pub(crate) fn judge(runner: &Runner, order: &Order, measured: &Measured) -> Vec<Verdict> {
    let verdicts = verdicts(runner, order, measured);
    runner.progress.note(&format!("{}: {}", order.name(), pinspike_render::tally(&verdicts)));
    verdicts
}

/// Why these results prove nothing, if they do not.
pub(crate) fn untried(runner: &Runner, all: &[Subjects], results: &[Verdict]) -> Option<String> {
    let calls_provider = |verdict: &Verdict| {
        let suite = &all
            .iter()
            .find(|subjects| subjects.suite.row.id() == verdict.provider)
            .expect("it was a subject")
            .suite;
        let calls = suite.definition(&verdict.check.parse().expect("it is an id")).calls();
        calls.iter().any(|operation| *operation != Operation::Describe)
    };
    let mut tried = results.iter().filter(|verdict| verdict.was_tried());
    let reason = match runner.options.adapter {
        Some(_) if !tried.any(calls_provider) => {
            "no selected check calls an operation that the adapter declares"
        }
        None if tried.next().is_none() => "every selected check is n/a, or was passed over",
        _ => return None,
    };
    Some(reason.to_owned())
}

/// Puts the results in order, and adds what the runner knows of the run.
pub(crate) fn finish(runner: &Runner, all: &[Subjects], mut run: Run) -> Run {
    run.records.extend(
        all.iter().map(|Subjects { suite, .. }| (suite.row.id().to_owned(), suite.record.source.to_string())),
    );
    let position = |id: &str| runner.table.0.iter().position(|row| row.id() == id);
    run.results.sort_by_cached_key(|verdict| {
        (position(&verdict.provider), verdict.release.clone(), verdict.kind, verdict.check.clone())
    });
    run.written.sort();
    run.written.dedup();
    run.isolation = runner.rooms.isolation_used();
    let (rooms, own) = (*runner.cost.lock().unwrap(), room::processes::cost());
    // All that this process started, less what the rooms ran, is the rooms' own making and unmaking.
    let harness_cpu_seconds = own.harness_cpu_seconds + own.children_cpu_seconds - rooms.children_cpu_seconds;
    run.cost = Cost {
        harness_cpu_seconds,
        harness_peak_mb: own.harness_peak_mb.max(rooms.harness_peak_mb),
        ..rooms
    };
    run
}

/// Takes a measurement into the record. A pin's record never says `broken`, nor keeps a gap.
pub(crate) fn merge(
    record: &mut Record,
    fixtures: &mut FixtureChanges,
    order: &Order,
    measured: &Measured,
) -> Result<(), Error> {
    let release = &order.release;
    let pinned = record.pins.has(release);
    let mut file = record.releases.get(release).cloned().unwrap_or_else(|| ReleaseFile::new(release.clone()));
    for check in record.about.checks.iter() {
        let seen = measured.checks.get(&check.id).map(|found| &found.observation);
        seen.filter(|seen| !(pinned && matches!(seen.outcome, Outcome::Broken | Outcome::Unmeasured)))
            .inspect(|seen| file.merge(check, seen));
    }
    file.digest = measured.digest.clone().or(file.digest);
    // A download on which nothing can be measured is worth explaining; a wrapper is not.
    if !file.checks.is_empty() || (file.digest.is_some() && !file.unmeasured.is_empty()) {
        record.releases.insert(release.clone(), file);
    }
    if pinned && measured.digest.is_some() {
        let stored = record.own_fixtures(release)?;
        let lacking = measured.fixtures.iter().filter(|(name, _)| !stored.contains_key(*name));
        fixtures.insert(
            release.clone(),
            Some(lacking.map(|(name, text)| (name.clone(), text.clone())).collect()),
        );
    }
    Ok(())
}
