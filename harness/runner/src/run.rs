//! `check`, and the outcome that it shares with `record` and `repin`.

use std::collections::BTreeMap;
use std::path::PathBuf;

use pinspike_lab::Check;
use pinspike_rig::releases::Platform;
use pinspike_rig::room::{self, Cost, Isolation};
use serde::Serialize;

use crate::schedule::{Measured, Order};
use crate::session::Subjects;
use crate::{Exit, Result, Session, Status, Target, Verdict};

/// The outcome of `check` or `record`.
#[derive(Debug, Default, Serialize)]
pub struct Run {
    pub results: Vec<Verdict>,
    /// Each `compat.md` that is not what its record renders to.
    pub stale: Vec<PathBuf>,
    /// The files that were changed.
    pub written: Vec<PathBuf>,
    /// Where each provider's record is.
    pub records: BTreeMap<&'static str, String>,
    pub isolation: Option<Isolation>,
    pub cost: Cost,
    /// Whether new and changed values were accepted.
    #[serde(skip)]
    pub accepted: bool,
}

impl Run {
    pub fn exit(&self) -> Exit {
        let stale = self.stale.iter().map(|_| Exit::ChangedOrBroken);
        self.results.iter().map(|verdict| self.exit_for(verdict)).chain(stale).max().unwrap_or(Exit::Fine)
    }

    /// What one verdict means for this run.
    pub fn exit_for(&self, verdict: &Verdict) -> Exit {
        match verdict.status {
            Status::New | Status::Changed if self.accepted => Exit::Fine,
            status => status.exit(),
        }
    }
}

impl Session<'_> {
    /// The gate: runs the checks and compares them with the records.
    pub fn check(&self, targets: &[Target]) -> Result<Run> {
        let all = self.subjects(targets, |row| self.open_record(row))?;
        let mut run = Run::default();
        for Subjects { record, .. } in &all {
            run.stale.extend(record.stale_compat()?);
            if let Some(platform) = record.other_platform() {
                self.progress.note(&format!(
                    "{}: comparing with records from {platform}, not {}",
                    record.row.id(),
                    Platform::CURRENT
                ));
            }
        }
        self.measure(&self.orders(&all, |_, _, _, _| true), |order, measured| {
            run.results.extend(self.judge(order, &measured));
            Ok(())
        })?;
        Ok(self.conclude(run, &all))
    }

    pub(crate) fn verdicts(&self, order: &Order, measured: &Measured) -> Vec<Verdict> {
        let judge = |check: &Check| {
            Some(Verdict::new(
                order,
                check,
                measured.sightings.get(&*check.id)?,
                self.options.adapter.is_some(),
            ))
        };
        order.checks.iter().filter_map(judge).collect()
    }

    /// The verdicts, with a line of progress.
    pub(crate) fn judge(&self, order: &Order, measured: &Measured) -> Vec<Verdict> {
        let verdicts = self.verdicts(order, measured);
        self.progress.note(&format!(
            "{} {}: {}",
            order.record.row.id(),
            order.release,
            crate::render::tally(&verdicts)
        ));
        verdicts
    }

    /// Adds what is on record and has vanished, and finishes the run.
    pub(crate) fn conclude(&self, mut run: Run, all: &[Subjects]) -> Run {
        for Subjects { record, releases } in all {
            let known = record.row.checks();
            run.results
                .extend(releases.keys().flat_map(|release| Verdict::vanished(record, release, &known)));
            run.records.insert(record.row.id(), record.source.to_string());
        }
        self.finish(run)
    }

    /// Puts the results in order, and adds what the session knows of the run.
    pub(crate) fn finish(&self, mut run: Run) -> Run {
        let position = |id: &str| self.table.0.iter().position(|row| row.id() == id);
        run.results.sort_by_cached_key(|verdict| {
            (position(verdict.provider), verdict.release.clone(), verdict.kind, verdict.check.clone())
        });
        run.written.sort();
        run.written.dedup();
        run.isolation = self.rooms.isolation_used();
        let (rooms, own) = (*self.cost.lock().unwrap(), room::processes::cost());
        // All that this process started, less what the rooms ran, is the rooms' own making and unmaking.
        let harness_cpu_seconds =
            own.harness_cpu_seconds + own.children_cpu_seconds - rooms.children_cpu_seconds;
        run.cost = Cost {
            harness_cpu_seconds,
            harness_peak_mb: own.harness_peak_mb.max(rooms.harness_peak_mb),
            ..rooms
        };
        run
    }
}
