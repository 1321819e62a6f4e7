//! What differs between two releases.

use semver::Version;
use serde::Serialize;

use crate::{CheckInfo, Entry, Exit};

/// A check's value on a release, or why there is none.
pub type Known = Result<Entry, String>;

#[derive(Debug, Serialize)]
pub struct Diff {
    pub provider: String,
    pub from_release: Version,
    pub to_release: Version,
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
    /// Whether the values are sets of words, separated by spaces.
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
        provider: &str,
        [from, to]: [&Version; 2],
        values: impl Iterator<Item = (&'a CheckInfo, [Known; 2])>,
    ) -> Self {
        let (mut changes, mut unmeasured, mut same) = (Vec::new(), Vec::new(), 0);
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
                Some((before, after)) => changes.push(Change {
                    check: check.id.to_string(),
                    from: before.value,
                    to: after.value,
                    question: check.question.clone(),
                    from_excerpt: before.excerpt,
                    to_excerpt: after.excerpt,
                    relied_on: check.relied_on.clone(),
                    inventory: check.inventory,
                }),
                None => {}
            }
        }
        changes.sort_by_key(|change| change.inventory);
        Self {
            provider: provider.to_owned(),
            from_release: from.clone(),
            to_release: to.clone(),
            changes,
            unmeasured,
            same,
        }
    }

    pub fn exit(&self) -> Exit {
        match (self.changes.is_empty(), self.unmeasured.is_empty()) {
            (false, _) => Exit::ChangedOrBroken,
            (true, false) => Exit::Unmeasured,
            (true, true) => Exit::Fine,
        }
    }
}
