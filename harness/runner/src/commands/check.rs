//! `check`: the gate.

use std::cell::RefCell;
use std::collections::BTreeSet;

use pinspike_lab::Kind;
use pinspike_records::{BROKEN, CheckInfo, Record, Run, Verdict};
use pinspike_rig::releases::Platform;
use semver::Version;

use crate::results::{finish, judge, orders, untried};
use crate::schedule::measure;
use crate::subjects::{Subjects, subjects};
use crate::{Result, Runner, Target};

/// Runs the checks and compares them with the records.
pub fn check(runner: &Runner, targets: &[Target]) -> Result<Run> {
    let all = subjects(runner, targets, |row| runner.open(row))?;
    let passed_over = RefCell::new(BTreeSet::new());
    let orders = orders(runner, &all, |Subjects { suite, .. }, release, check| {
        let is_due = runner.options.selection.has_patterns()
            || (runner.options.adapter.is_some() && check.kind != Kind::Fact)
            || is_in_gate(&suite.record, release, check);
        passed_over.borrow_mut().extend((!is_due).then(|| check.id.clone()));
        is_due
    });
    if let count @ 1.. = passed_over.borrow().len() {
        runner.progress.note(&format!(
            "passing over {count} checks that your records predate; `pinspike record` adds them"
        ));
    }
    let mut run = Run::default();
    for record in all.iter().map(|subjects| &subjects.suite.record) {
        run.stale.extend(record.stale_page()?);
        if let Some(platform) = record.other_platform() {
            runner.progress.note(&format!(
                "{}: comparing with records from {platform}, not {}",
                record.id(),
                Platform::CURRENT
            ));
        }
    }
    measure(runner, &orders, |index, measured| {
        run.results.extend(judge(runner, &orders[index], &measured));
        Ok(())
    })?;
    run.untried = untried(runner, &all, &run.results);
    for Subjects { suite, releases } in &all {
        run.results.extend(releases.keys().flat_map(|release| Verdict::vanished(&suite.record, release)));
    }
    Ok(finish(runner, &all, run))
}

/// A check that came with a newer pinspike joins a project's gate only where it is known to pass,
/// so that upgrading alone never fails the gate.
fn is_in_gate(record: &Record, release: &Version, check: &CheckInfo) -> bool {
    let is_asked_for = check.file.is_some() || record.scope.names(&check.id) || record.releases.is_empty();
    is_asked_for
        || record
            .baseline(release, check)
            .is_some_and(|(own, entry)| entry.value != BROKEN || record.entry(own, check).is_some())
}
