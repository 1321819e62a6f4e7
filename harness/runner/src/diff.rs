//! `diff`: what differs between two releases.

use pinspike_lab::Kind;
use semver::Version;
use serde::Serialize;

use crate::{Exit, Failure, ReleaseName, Result, Session};

#[derive(Debug, Serialize)]
pub struct Diff {
    pub provider: &'static str,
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
    pub fn exit(&self) -> Exit {
        match (self.changes.is_empty(), self.unmeasured.is_empty()) {
            (false, _) => Exit::ChangedOrBroken,
            (true, false) => Exit::Unmeasured,
            (true, true) => Exit::Fine,
        }
    }
}

impl Session<'_> {
    pub fn diff(&self, id: &str, from: &ReleaseName, to: &ReleaseName) -> Result<Diff> {
        let record = self.open_record(self.table.find(id)?)?;
        self.ensure_selection_matches(&[&record])?;
        let live: Vec<_> =
            record.checks().into_iter().filter(|check| check.kind != Kind::Obligation).collect();
        self.options.selection.ensure_matches(&live).map_err(|_| {
            Failure::usage("obligations are about the provider, not the release; select facts or guarantees")
        })?;
        let checks: Vec<_> = live.into_iter().filter(|check| self.options.selection.has(check)).collect();
        let (from, to) = (self.release(&record, from)?, self.release(&record, to)?);
        if from == to {
            return Err(Failure::usage(format!("both ends are {id} {from}; name two releases")));
        }
        let values = self.values(&record, &[&from, &to], &checks)?;

        let (mut changes, mut unmeasured, mut same) = (Vec::new(), Vec::new(), 0);
        for check in &checks {
            let mut value_on = |release: &Version| {
                let known = values[&(release.clone(), check.id.clone())].clone();
                known
                    .map_err(|reason| {
                        unmeasured.push(Gap { check: check.id.to_string(), release: release.clone(), reason })
                    })
                    .ok()
            };
            match value_on(&from).zip(value_on(&to)) {
                Some((before, after)) if before.value == after.value => same += 1,
                Some((before, after)) => changes.push(Change {
                    check: check.id.to_string(),
                    from: before.value,
                    to: after.value,
                    question: check.question.clone(),
                    from_excerpt: before.excerpt,
                    to_excerpt: after.excerpt,
                    relied_on: record.row.relied_on(check),
                    inventory: check.inventory,
                }),
                None => {}
            }
        }
        changes.sort_by_key(|change| change.inventory);
        Ok(Diff { provider: record.row.id(), from_release: from, to_release: to, changes, unmeasured, same })
    }
}
