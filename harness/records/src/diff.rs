//! What differs between two releases.

use pinspike_contract::Error;
use semver::Version;
use serde::Serialize;

use crate::{CheckInfo, Entry, Exit, Finding, Published, Record};

/// A check's value on a release, or why there is none.
pub type Known = Result<Entry, String>;

#[derive(Debug, Serialize)]
pub struct Diff {
    pub provider: String,
    pub from_release: Version,
    pub to_release: Version,
    /// Each difference, with those that can break a host first.
    pub findings: Vec<Finding>,
    /// How many source files were searched for them, if any were asked for.
    pub scanned: Option<usize>,
    /// The checks whose values differ.
    pub changes: Vec<Change>,
    /// The checks that have no value on one of the two.
    pub unmeasured: Vec<Gap>,
    /// How many checks have the same value on both.
    pub same: usize,
}

#[derive(Debug, Serialize)]
pub struct Change {
    pub check: String,
    pub from: String,
    pub to: String,
    pub question: String,
    pub from_excerpt: Vec<String>,
    pub to_excerpt: Vec<String>,
    pub relied_on: Vec<String>,
    /// Whether the values stand for sets of items.
    pub inventory: bool,
}

#[derive(Debug, Serialize)]
pub struct Gap {
    pub check: String,
    pub release: Version,
    pub reason: String,
}

impl Diff {
    /// Compares each check's two values.
    pub fn new<'a>(
        record: &Record,
        [from, to]: [&Version; 2],
        values: impl Iterator<Item = (&'a CheckInfo, [Known; 2])>,
    ) -> Result<Self, Error> {
        let (mut changes, mut findings, mut unmeasured, mut same) = (Vec::new(), Vec::new(), Vec::new(), 0);
        for (check, [before, after]) in values {
            let mut value_on = |release: &Version, known: Known| {
                known
                    .map_err(|reason| {
                        unmeasured.push(Gap { check: check.id.to_string(), release: release.clone(), reason })
                    })
                    .ok()
            };
            match value_on(from, before).zip(value_on(to, after)) {
                Some((before, after)) if before.value == after.value => same += 1,
                Some((before, after)) => {
                    findings.extend(dated_findings(record, check, [(from, &before), (to, &after)])?);
                    changes.push(Change {
                        check: check.id.to_string(),
                        from: before.value,
                        to: after.value,
                        question: check.question.clone(),
                        from_excerpt: before.excerpt,
                        to_excerpt: after.excerpt,
                        relied_on: check.relied_on.clone(),
                        inventory: check.inventory,
                    });
                }
                None => {}
            }
        }
        changes.sort_by_key(|change| change.inventory);
        Ok(Self {
            provider: record.id().to_owned(),
            findings: Finding::merged(findings),
            scanned: None,
            from_release: from.clone(),
            to_release: to.clone(),
            changes,
            unmeasured,
            same,
        })
    }

    pub fn exit(&self) -> Exit {
        match (self.changes.is_empty(), self.unmeasured.is_empty()) {
            (false, _) => Exit::ChangedOrBroken,
            (true, false) => Exit::Unmeasured,
            (true, true) => Exit::Fine,
        }
    }
}

/// How a check's two values differ, each finding with the last place in the records where it happens.
fn dated_findings(
    record: &Record,
    check: &CheckInfo,
    ends: [(&Version, &Entry); 2],
) -> Result<Vec<Finding>, Error> {
    let [(from, before), (to, after)] = ends;
    let mut findings = record.findings(check, before, after)?;
    let inner = record.known_releases().into_iter().filter(|release| from < *release && *release < to);
    let inner = inner.filter_map(|release| Some((release, record.known(release, check)?)));
    let points = Vec::from_iter([ends[0]].into_iter().chain(inner).chain([ends[1]]));
    let published = record.published_between([from, to]);
    for pair in points.windows(2).filter(|_| from < to) {
        let [(last, old), (first, new)] = [pair[0], pair[1]];
        let are_neighbours = |published: &Published| published.available.range(last..first).count() == 1;
        for step in record.findings(check, old, new)? {
            if let Ok(index) = findings.binary_search_by(|finding| finding.key().cmp(&step.key())) {
                findings[index].between = Some([last.clone(), first.clone()]);
                findings[index].since = published.as_ref().is_some_and(are_neighbours).then(|| first.clone());
            }
        }
    }
    Ok(findings)
}
