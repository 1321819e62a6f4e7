//! `check` and `record`: the same run, compared with the records or written to them.

use std::collections::BTreeMap;
use std::path::PathBuf;

use pinspike_rig::releases::Platform;
use pinspike_rig::room::{self, Cost, Isolation};
use pinspike_rig::{Check, Outcome};
use semver::Version;
use serde::Serialize;

use crate::records::{FixtureChanges, Record, ReleaseFile};
use crate::schedule::{Measured, Order};
use crate::target::{ReleaseName, Releases};
use crate::{Exit, Failure, Registration, Result, Session, Status, Target, Verdict};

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

/// A provider's record, and the releases that the targets name.
pub(crate) struct Subjects {
    pub record: Record,
    /// Each with whether only a range named it.
    pub releases: BTreeMap<Version, bool>,
}

impl Session<'_> {
    /// The gate: runs the checks and compares them with the records.
    pub fn check(&self, targets: &[Target]) -> Result<Run> {
        let all = self.subjects(targets, |row| self.open_record(row))?;
        let mut run = Run::default();
        for Subjects { record, .. } in &all {
            run.stale.extend(record.stale_compat()?);
            if let Some(platform) = other_platform(record) {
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

    /// The main job: runs the checks, and writes each release's file as soon as it is measured.
    pub fn record(&self, targets: &[Target]) -> Result<Run> {
        self.ensure_own_records("record")?;
        let all = self.subjects(targets, |row| self.open_to_record(row))?;
        let mut run = Run { accepted: true, ..Run::default() };
        let mut unfetched = false;
        // Tier 2 first, since it records what Tier 1 replays.
        for tier in [2, 1] {
            let is_due = |record: &Record, release: &Version, resumes: bool, check: &Check| {
                check.kind.tier() == tier && !(resumes && record.entry(release, check.id).is_some())
            };
            let earlier_failed = unfetched;
            self.measure(&self.orders(&all, is_due), |order, measured| {
                run.results.extend(self.judge(order, &measured));
                unfetched |= measured.unfetched.is_some();
                if measured.unfetched.is_none() && !earlier_failed {
                    run.written.extend(self.store.update(order.record.row, |record, fixtures| {
                        self.merge(record, fixtures, &order.release, &measured)
                    })?);
                }
                Ok(())
            })?;
        }
        for subjects in all.iter().filter(|_| !unfetched) {
            run.written.extend(self.tidy(subjects)?);
        }
        Ok(self.conclude(run, &all))
    }

    pub(crate) fn ensure_own_records(&self, command: &str) -> Result<()> {
        if self.options.binary.is_some() && !self.store.was_given() {
            return Err(Failure::usage(format!(
                "`{command} --bin` needs a --records folder of its own, since that binary is not a checked download"
            )));
        }
        Ok(())
    }

    /// The one release that a target names; of the pins, the newest.
    pub(crate) fn single_subject(
        &self,
        target: &Target,
        open: impl Fn(Registration) -> Result<Record>,
    ) -> Result<(Record, Version)> {
        if matches!(target.releases, Releases::Range(..)) {
            return Err(Failure::usage("this takes one release, not a range"));
        }
        let Subjects { record, mut releases } = self.subjects(std::slice::from_ref(target), open)?.remove(0);
        Ok((record, releases.pop_last().expect("a target names a release").0))
    }

    pub(crate) fn open_to_record(&self, row: Registration) -> Result<Record> {
        let record = self.store.open_for_writing(row)?;
        self.announce(&record);
        match other_platform(&record) {
            Some(platform) => Err(Failure::usage(format!(
                "{} was recorded on {platform}; give --records a folder of its own for {}",
                record.source,
                Platform::CURRENT
            ))),
            None => Ok(record),
        }
    }

    pub(crate) fn subjects(
        &self,
        targets: &[Target],
        open: impl Fn(Registration) -> Result<Record>,
    ) -> Result<Vec<Subjects>> {
        let mut all: Vec<Subjects> = Vec::new();
        for (row, releases) in self.aims(targets)? {
            if all.iter().all(|subjects| subjects.record.row.id() != row.id()) {
                all.push(Subjects { record: open(row)?, releases: BTreeMap::new() });
            }
            let subjects =
                all.iter_mut().find(|subjects| subjects.record.row.id() == row.id()).expect("added above");
            let named = match &releases {
                Releases::One(ReleaseName::Exact(given)) if self.options.binary.is_some() => {
                    vec![given.clone()]
                }
                _ => self.releases(&subjects.record, &releases)?,
            };
            for release in named {
                *subjects.releases.entry(release).or_insert(true) &= matches!(releases, Releases::Range(..));
            }
        }
        self.options
            .selection
            .ensure_matches(&Vec::from_iter(all.iter().flat_map(|subjects| subjects.record.checks())))?;
        Ok(all)
    }

    /// The targets with their defaults filled in. An executable given with `--bin` is its own target.
    fn aims(&self, targets: &[Target]) -> Result<Vec<(Registration, Releases)>> {
        let mut aims = Vec::new();
        for target in targets {
            aims.push((self.table.find(&target.provider)?, target.releases.clone()));
        }
        let Some(binary) = &self.options.binary else {
            let pins =
                || self.store.providers(self.table).into_iter().map(|row| (row, Releases::Pins)).collect();
            return Ok(if aims.is_empty() { pins() } else { aims });
        };
        let (row, release) =
            self.identify(&aims.first().map_or(self.table.0.to_vec(), |(row, _)| vec![*row]), binary)?;
        let own = Releases::One(ReleaseName::Exact(release.clone()));
        if aims.len() > 1 || aims.iter().any(|(_, releases)| *releases != Releases::Pins && *releases != own)
        {
            let (id, binary) = (row.id(), binary.display());
            return Err(Failure::usage(format!(
                "--bin {binary} is {id} {release}, which is not the target; make the target just `{id}`"
            )));
        }
        Ok(vec![(row, own)])
    }

    fn orders<'a>(
        &self,
        all: &'a [Subjects],
        is_due: impl Fn(&Record, &Version, bool, &Check) -> bool,
    ) -> Vec<Order<'a>> {
        let mut orders = Vec::new();
        for Subjects { record, releases } in all {
            let selected = self.selected(record);
            for (release, &resumes) in releases {
                let due = selected.iter().filter(|check| is_due(record, release, resumes, check));
                orders.push(Order::new(self, record, release, due.cloned().collect()));
            }
        }
        orders
    }

    pub(crate) fn selected(&self, record: &Record) -> Vec<Check> {
        record.checks().into_iter().filter(|check| self.options.selection.has(check)).collect()
    }

    pub(crate) fn verdicts(&self, order: &Order, measured: &Measured) -> Vec<Verdict> {
        let judge = |check: &Check| {
            Some(Verdict::new(
                order,
                check,
                measured.sightings.get(check.id)?,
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

    /// Takes a measurement into the record. A pin's record never says `broken`, nor keeps a gap.
    pub(crate) fn merge(
        &self,
        record: &mut Record,
        fixtures: &mut FixtureChanges,
        release: &Version,
        measured: &Measured,
    ) -> Result<()> {
        let pinned = record.pins.has(release);
        let mut file =
            record.releases.get(release).cloned().unwrap_or_else(|| ReleaseFile::new(release.clone()));
        for (id, sighting) in &measured.sightings {
            if !(pinned && matches!(sighting.observation.outcome, Outcome::Broken | Outcome::Unmeasured)) {
                file.merge(id, &sighting.observation);
            }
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

    /// Drops checks that no longer exist, notes what a range found published, and renders.
    fn tidy(&self, Subjects { record, releases }: &Subjects) -> Result<Vec<PathBuf>> {
        let row = record.row;
        if !crate::records::has_record(&self.store.destination(row)) {
            return Ok(Vec::new());
        }
        let listing = releases.values().any(|&by_range| by_range).then(|| self.listing(row)).transpose()?;
        let known = row.checks();
        self.store.update(row, |record, _| {
            record
                .releases
                .values_mut()
                .for_each(|file| file.retain(|id| known.iter().any(|check| check.id == id)));
            if let (Some(listing), Some(oldest)) = (listing, record.releases.keys().next()) {
                record.published.available = listing.available.range(oldest..).cloned().collect();
                record.published.unpackaged = listing.unpackaged.range(oldest..).cloned().collect();
            }
            Ok(())
        })
    }

    fn conclude(&self, mut run: Run, all: &[Subjects]) -> Run {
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
        run.isolation = self.isolation_used();
        run.cost = *self.cost.lock().unwrap();
        // This process's own children are the rooms, which have reported for themselves.
        run.cost += Cost { children_cpu_seconds: 0.0, ..room::processes::cost() };
        run
    }
}

/// The platform of the record's files, if it is not this one.
fn other_platform(record: &Record) -> Option<&str> {
    record
        .releases
        .values()
        .map(|file| file.platform.as_str())
        .find(|platform| *platform != Platform::CURRENT.name())
}
