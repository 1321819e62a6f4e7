//! `record`: the run that `check` makes, written to the records.

use std::path::PathBuf;

use pinspike_lab::{Check, Outcome};
use pinspike_rig::releases::Platform;
use semver::Version;

use crate::records::{FixtureChanges, Record, ReleaseFile};
use crate::schedule::Measured;
use crate::session::Subjects;
use crate::{Failure, Registration, Result, Run, Session, Target};

impl Session<'_> {
    /// The main job: runs the checks, and writes each release's file as soon as it is measured.
    pub fn record(&self, targets: &[Target]) -> Result<Run> {
        self.ensure_own_records("record")?;
        let all = self.subjects(targets, |row| self.open_to_record(row))?;
        let mut run = Run { accepted: true, ..Run::default() };
        let mut unfetched = false;
        // Tier 2 first, since it records what Tier 1 replays.
        for tier in [2, 1] {
            let is_due = |record: &Record, release: &Version, resumes: bool, check: &Check| {
                check.kind.tier() == tier && !(resumes && record.entry(release, &check.id).is_some())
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

    pub(crate) fn open_to_record(&self, row: Registration) -> Result<Record> {
        let record = self.store.open_for_writing(row)?;
        self.announce(&record);
        match record.other_platform() {
            Some(platform) => Err(Failure::usage(format!(
                "{} was recorded on {platform}; give --records a folder of its own for {}",
                record.source,
                Platform::CURRENT
            ))),
            None => Ok(record),
        }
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
                .for_each(|file| file.retain(|id| known.iter().any(|check| &*check.id == id)));
            if let (Some(listing), Some(oldest)) = (listing, record.releases.keys().next()) {
                record.published.available = listing.available.range(oldest..).cloned().collect();
                record.published.unpackaged = listing.unpackaged.range(oldest..).cloned().collect();
            }
            Ok(())
        })
    }
}
