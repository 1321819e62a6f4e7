//! `bisect`: the release at which a check's value changes.

mod search;

use std::collections::BTreeMap;

use pinspike_rig::releases::{Listing, Platform};
use semver::Version;
use serde::Serialize;

use self::search::{Probe, narrow};
use crate::comparison::{Known, on_record};
use crate::records::{Entry, Record};
use crate::{Failure, ReleaseName, Result, Selection, Session};

#[derive(Debug, Serialize)]
pub struct Bisection {
    pub provider: &'static str,
    pub check: String,
    pub question: String,
    /// The earliest boundary.
    #[serde(flatten)]
    pub first: Boundary,
    /// Every boundary that the known values show, the earliest included.
    pub boundaries: Vec<Boundary>,
    /// The releases in the range that could not be tried.
    pub skipped: Vec<Skipped>,
    /// The releases that were measured, and not read from the record.
    pub measured: Vec<Version>,
    pub range: [Version; 2],
    #[serde(skip)]
    pub inventory: bool,
}

#[derive(Debug, Clone, Serialize)]
pub struct Boundary {
    pub last_before: Version,
    pub first_after: Version,
    pub from: String,
    pub to: String,
    pub from_excerpt: Vec<String>,
    pub to_excerpt: Vec<String>,
    /// Releases between the two that have no value, at any of which the change may have come.
    pub between: Vec<Version>,
}

#[derive(Debug, Serialize)]
pub struct Skipped {
    pub release: Version,
    pub reason: String,
}

impl Session<'_> {
    pub fn bisect(
        &self,
        id: &str,
        check: &str,
        first: &ReleaseName,
        last: &ReleaseName,
    ) -> Result<Bisection> {
        let record = self.open_record(self.table.find(id)?)?;
        let checks = record.row.checks();
        Selection::new(None, &[check])?.ensure_matches(&checks)?;
        let found = checks.into_iter().find(|known| &*known.id == check);
        let check = found
            .ok_or_else(|| Failure::usage(format!("`{check}` is a pattern; bisect takes one check's id")))?;
        let (first, last) = (self.release(&record, first)?, self.release(&record, last)?);
        if first >= last {
            let fault = if first == last { "empty" } else { "reversed" };
            return Err(Failure::usage(format!(
                "the range {first} to {last} is {fault}; give the older release, then the newer"
            )));
        }

        let recorded = record
            .releases
            .range(&first..=&last)
            .filter_map(|(release, _)| Some((release.clone(), on_record(&record, release, &check.id)?)));
        let mut known: BTreeMap<Version, Known> = recorded.collect();
        let mut measured = Vec::new();
        let mut learn = |known: &mut BTreeMap<Version, Known>, releases: &[&Version]| -> Result<()> {
            let unknown: Vec<_> =
                releases.iter().copied().filter(|release| !known.contains_key(release)).collect();
            measured.extend(unknown.iter().copied().cloned());
            let values = self.values(&record, &unknown, std::slice::from_ref(&check))?;
            known.extend(values.into_iter().map(|((release, _), value)| (release, value)));
            Ok(())
        };
        learn(&mut known, &[&first, &last])?;
        let value_at = |end: &Version| match &known[end] {
            Ok(entry) => Ok(entry.value.clone()),
            Err(reason) => Err(Failure::unmeasured(format!(
                "{} has no value on {id} {end} ({reason}); choose another end",
                check.id
            ))),
        };
        let (start, _) = (value_at(&first)?, value_at(&last)?);
        let Some((low, high)) = changes(&known).next().map(|(low, high)| (low.0.clone(), high.0.clone()))
        else {
            let value = crate::render::brief(&start, check.inventory);
            return Err(Failure::usage(format!(
                "{} is `{value}` on both {first} and {last}, so there is no change to find; widen the range",
                check.id
            )));
        };

        // Only the earliest boundary is narrowed by measuring, which bounds the downloads.
        let listing = self.published(&record, &first, &last)?;
        let inner = listing.available.range(&low..&high).filter(|release| !known.contains_key(release));
        let line: Vec<_> = [&low].into_iter().chain(inner).chain([&high]).collect();
        narrow(0, line.len() - 1, |position| {
            learn(&mut known, &[line[position]])?;
            Ok::<_, Failure>(known[line[position]].as_ref().map_or(Probe::Unknown, |entry| {
                if entry.value == start { Probe::Same } else { Probe::Differs }
            }))
        })?;

        let boundaries: Vec<_> =
            changes(&known).map(|(before, after)| boundary(before, after, &listing)).collect();
        let unpackaged = listing
            .unpackaged
            .range(&first..=&last)
            .map(|release| (release, format!("it has no {} package", Platform::CURRENT)));
        let unmeasurable = known.iter().filter_map(|(release, value)| Some((release, value.clone().err()?)));
        let skipped = BTreeMap::from_iter(unpackaged.chain(unmeasurable));
        Ok(Bisection {
            provider: record.row.id(),
            check: check.id.to_string(),
            question: check.question.clone(),
            first: boundaries[0].clone(),
            boundaries,
            skipped: skipped
                .into_iter()
                .map(|(release, reason)| Skipped { release: release.clone(), reason })
                .collect(),
            measured,
            range: [first, last],
            inventory: check.inventory,
        })
    }

    /// The published releases: from the record if it covers the range, which needs no network.
    fn published(&self, record: &Record, first: &Version, last: &Version) -> Result<Listing> {
        let published = &record.published;
        if published.available.contains(first) && published.available.contains(last) {
            return Ok(Listing {
                available: published.available.clone(),
                unpackaged: published.unpackaged.clone(),
            });
        }
        self.listing(record.row)
    }
}

type Point<'a> = (&'a Version, &'a Entry);

/// Each pair of neighbours, among the releases with a value, whose values differ.
fn changes(known: &BTreeMap<Version, Known>) -> impl Iterator<Item = (Point<'_>, Point<'_>)> {
    let points = known.iter().filter_map(|(release, value)| Some((release, value.as_ref().ok()?)));
    points.clone().zip(points.skip(1)).filter(|(before, after)| before.1.value != after.1.value)
}

fn boundary((last_before, from): Point, (first_after, to): Point, listing: &Listing) -> Boundary {
    let between = listing
        .available
        .union(&listing.unpackaged)
        .filter(|release| last_before < *release && *release < first_after);
    Boundary {
        last_before: last_before.clone(),
        first_after: first_after.clone(),
        from: from.value.clone(),
        to: to.value.clone(),
        from_excerpt: from.excerpt.clone(),
        to_excerpt: to.excerpt.clone(),
        between: between.cloned().collect(),
    }
}
