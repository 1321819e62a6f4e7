//! The releases at which a value changes.

mod search;

use std::collections::BTreeMap;

use pinspike_rig::releases::Platform;
use semver::Version;
use serde::Serialize;

use self::search::{Probe, narrow};
use crate::{Entry, Finding, Known, Published};

/// What is known of one question, by release.
pub type Values = BTreeMap<Version, Known>;

#[derive(Debug, Serialize)]
pub struct Bisection {
    #[serde(flatten)]
    pub subject: Subject,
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
}

/// What was bisected: a check, or a command.
#[derive(Debug, Default, Serialize)]
pub struct Subject {
    pub provider: String,
    pub check: String,
    pub question: String,
    #[serde(skip)]
    pub inventory: bool,
    #[serde(skip)]
    pub is_command: bool,
    /// The name and the text of its `.spike` file.
    #[serde(skip)]
    pub file: Option<(String, String)>,
}

#[derive(Debug, Clone, Serialize)]
pub struct Boundary {
    pub last_before: Version,
    pub first_after: Version,
    pub from: String,
    pub to: String,
    pub from_excerpt: Vec<String>,
    pub to_excerpt: Vec<String>,
    /// For an inventory, what came and went.
    pub findings: Vec<Finding>,
    /// Releases between the two that have no value, at any of which the change may have come.
    pub between: Vec<Version>,
}

#[derive(Debug, Serialize)]
pub struct Skipped {
    pub release: Version,
    pub reason: String,
}

/// Narrows the earliest change among `values` to two neighbours, and no other, which bounds the
/// downloads. `measure` is asked for about log2 of the releases between them.
pub fn narrow_first<E>(
    values: &mut Values,
    published: &Published,
    mut measure: impl FnMut(&Version) -> Result<Known, E>,
) -> Result<(), E> {
    let Some(((low, start), (high, _))) = changes(values).next() else { return Ok(()) };
    let start = start.value.clone();
    let inner = published.available.range(low..high).filter(|release| !values.contains_key(release));
    let line: Vec<_> = [low].into_iter().chain(inner).chain([high]).cloned().collect();
    let probe = |position: usize| {
        let known = measure(&line[position])?;
        let probe = known
            .as_ref()
            .map_or(Probe::Unknown, |entry| if entry.value == start { Probe::Same } else { Probe::Differs });
        values.insert(line[position].clone(), known);
        Ok(probe)
    };
    narrow(0, line.len() - 1, probe).map(drop)
}

pub fn has_change(values: &Values) -> bool {
    changes(values).next().is_some()
}

impl Bisection {
    /// `values` must show a change.
    pub fn new(
        subject: Subject,
        range: [Version; 2],
        values: &Values,
        published: &Published,
        measured: Vec<Version>,
    ) -> Self {
        let boundaries: Vec<_> =
            changes(values).map(|(before, after)| boundary(before, after, published)).collect();
        let unpackaged = published
            .unpackaged
            .range(&range[0]..=&range[1])
            .map(|release| (release, format!("it has no {} package", Platform::CURRENT)));
        let unmeasurable = values.iter().filter_map(|(release, value)| Some((release, value.clone().err()?)));
        let skipped = BTreeMap::from_iter(unpackaged.chain(unmeasurable)).into_iter();
        let skipped = skipped.map(|(release, reason)| Skipped { release: release.clone(), reason }).collect();
        Self { subject, first: boundaries[0].clone(), boundaries, skipped, measured, range }
    }
}

type Point<'a> = (&'a Version, &'a Entry);

/// Each pair of neighbours, among the releases with a value, whose values differ.
fn changes(known: &Values) -> impl Iterator<Item = (Point<'_>, Point<'_>)> {
    let points = known.iter().filter_map(|(release, value)| Some((release, value.as_ref().ok()?)));
    points.clone().zip(points.skip(1)).filter(|(before, after)| before.1.value != after.1.value)
}

fn boundary((last_before, from): Point, (first_after, to): Point, published: &Published) -> Boundary {
    let between = published
        .available
        .union(&published.unpackaged)
        .filter(|release| last_before < *release && *release < first_after);
    Boundary {
        last_before: last_before.clone(),
        first_after: first_after.clone(),
        from: from.value.clone(),
        to: to.value.clone(),
        from_excerpt: from.excerpt.clone(),
        to_excerpt: to.excerpt.clone(),
        findings: Vec::new(),
        between: between.cloned().collect(),
    }
}
