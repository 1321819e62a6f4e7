//! From targets to the records, releases and checks that a command is about.

use std::collections::BTreeMap;

use pinspike_lab::{Check, Kind};
use semver::Version;

use crate::records::{PINS, Record};
use crate::schedule::Order;
use crate::{Failure, Registration, ReleaseName, Releases, Result, Session, Target};

/// A provider's record, and the releases that the targets name.
pub(crate) struct Subjects {
    pub record: Record,
    /// Each with whether only a range named it.
    pub releases: BTreeMap<Version, bool>,
}

impl Session<'_> {
    /// Opens a provider's record, and says where it was found.
    pub(crate) fn open_record(&self, row: Registration) -> Result<Record> {
        self.store.open(row).inspect(|record| self.announce(record))
    }

    pub(crate) fn announce(&self, record: &Record) {
        self.progress.note(&format!("{} records: {}", record.row.id(), record.source));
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
        self.ensure_selection_matches(&Vec::from_iter(all.iter().map(|subjects| &subjects.record)))?;
        Ok(all)
    }

    /// Tells a mistyped check from one that the project's own list leaves out.
    pub(crate) fn ensure_selection_matches(&self, records: &[&Record]) -> Result<()> {
        let selection = &self.options.selection;
        let eligible = Vec::from_iter(records.iter().flat_map(|record| self.eligible(record)));
        selection.ensure_matches(&eligible).or_else(|_| {
            selection
                .ensure_matches(&Vec::from_iter(records.iter().flat_map(|record| record.row.checks())))?;
            let listing = records.iter().filter(|record| !record.pins.checks.is_empty());
            let files =
                crate::render::list(listing.map(|record| record.source.path(PINS).display().to_string()));
            Err(Failure::usage(format!(
                "the `checks` list in {files} leaves out what was selected; add it there"
            )))
        })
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
        let (row, release) = self
            .rooms
            .identify(&aims.first().map_or(self.table.0.to_vec(), |(row, _)| vec![*row]), binary)?;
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

    /// The checks that a record lists and, for an adapter, every obligation and guarantee: a list
    /// that held none of its operations would pass it untried.
    fn eligible(&self, record: &Record) -> Vec<Check> {
        let tries_adapter = |check: &Check| self.options.adapter.is_some() && check.kind != Kind::Fact;
        record
            .row
            .checks()
            .into_iter()
            .filter(|check| record.scope.has(check) || tries_adapter(check))
            .collect()
    }

    pub(crate) fn selected(&self, record: &Record) -> Vec<Check> {
        self.eligible(record).into_iter().filter(|check| self.options.selection.has(check)).collect()
    }

    /// An order for each release, with the selected checks that are due on it.
    pub(crate) fn orders<'a>(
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
}
