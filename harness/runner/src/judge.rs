//! Judging an observation against the record.

use std::fmt;
use std::path::PathBuf;

use pinspike_lab::{Check, Kind, Note, Outcome};
use semver::Version;
use serde::Serialize;

use crate::Exit;
use crate::records::{BROKEN, Entry, HOLDS, NOT_APPLICABLE, Record};
use crate::schedule::{Order, Sighting};

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Status {
    #[serde(rename = "n/a")]
    NotApplicable,
    Ok,
    New,
    Unmeasured,
    Changed,
    Broken,
}

impl Status {
    /// What it means for the gate.
    pub fn exit(self) -> Exit {
        match self {
            Self::Ok | Self::NotApplicable => Exit::Fine,
            Self::Unmeasured => Exit::Unmeasured,
            Self::New | Self::Changed | Self::Broken => Exit::ChangedOrBroken,
        }
    }
}

impl fmt::Display for Status {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(formatter)
    }
}

/// One check on one release, judged.
#[derive(Debug, Clone, Serialize)]
pub struct Verdict {
    pub provider: &'static str,
    pub release: Version,
    pub check: String,
    pub tier: u8,
    pub kind: Kind,
    pub status: Status,
    pub value: Option<String>,
    pub recorded: Option<String>,
    /// The release that `recorded` is from.
    pub compared_with: Option<Version>,
    pub notes: Vec<Note>,
    pub relied_on: Vec<String>,
    /// The folder of full evidence.
    pub evidence: Option<PathBuf>,
    pub seconds: f64,
    #[serde(skip)]
    pub inventory: bool,
}

/// The records say what the linked provider does, so an adapter is held to the demand alone.
fn status(outcome: &Outcome, value: Option<&str>, recorded: Option<&str>, by_adapter: bool) -> Status {
    match outcome {
        Outcome::Unmeasured => Status::Unmeasured,
        Outcome::Broken => Status::Broken,
        Outcome::Unsealed => Status::NotApplicable,
        Outcome::Absent if by_adapter || value == recorded => Status::NotApplicable,
        Outcome::Holds if by_adapter => Status::Ok,
        _ if value == recorded => Status::Ok,
        _ if recorded.is_none() => Status::New,
        _ => Status::Changed,
    }
}

impl Verdict {
    pub(crate) fn new(order: &Order, check: &Check, sighting: &Sighting, by_adapter: bool) -> Self {
        let Order { record, release, .. } = order;
        let baseline = record.baseline(order.baseline.as_ref().unwrap_or(release));
        let recorded = baseline.and_then(|file| file.value(&check.id));
        let value = Entry::of(&sighting.observation).map(|entry| entry.value);
        let stood_in = by_adapter && check.kind != Kind::Fact;
        Self {
            provider: record.row.id(),
            release: release.clone(),
            check: check.id.to_string(),
            tier: check.kind.tier(),
            kind: check.kind,
            status: status(&sighting.observation.outcome, value.as_deref(), recorded, stood_in),
            value,
            recorded: recorded.map(str::to_owned),
            compared_with: baseline.map(|file| file.release.clone()),
            notes: sighting.observation.notes.clone(),
            relied_on: if by_adapter { Vec::new() } else { record.row.relied_on(check) },
            evidence: sighting.evidence.clone(),
            seconds: sighting.time.as_millis() as f64 / 1000.0,
            inventory: check.inventory,
        }
    }

    /// A verdict on each check that is on record and no longer exists.
    pub(crate) fn vanished(record: &Record, release: &Version, known: &[Check]) -> Vec<Self> {
        let Some(baseline) = record.baseline(release) else { return Vec::new() };
        let is_gone = |id: &str| record.scope.has_id(id) && known.iter().all(|check| &*check.id != id);
        let verdict = |(id, entry): (&String, &Entry)| Self {
            provider: record.row.id(),
            release: release.clone(),
            check: id.clone(),
            tier: 2,
            kind: if [HOLDS, BROKEN, NOT_APPLICABLE].contains(&entry.value.as_str()) {
                Kind::Guarantee
            } else {
                Kind::Fact
            },
            status: Status::Changed,
            value: None,
            recorded: Some(entry.value.clone()),
            compared_with: Some(baseline.release.clone()),
            notes: vec![Note {
                label: "reason".into(),
                text: "it is on record, but there is no such check any more".into(),
            }],
            relied_on: Vec::new(),
            evidence: None,
            seconds: 0.0,
            inventory: false,
        };
        baseline.checks.iter().filter(|(id, _)| is_gone(id)).map(verdict).collect()
    }
}

#[cfg(test)]
mod tests {
    use pinspike_lab::Observation;

    use super::*;

    fn judged(outcome: Outcome, recorded: Option<&str>, by_adapter: bool) -> Status {
        let value = Entry::of(&Observation::of(outcome.clone())).map(|entry| entry.value);
        status(&outcome, value.as_deref(), recorded, by_adapter)
    }

    #[test]
    fn a_fact_is_judged_by_the_record() {
        let shown = || Outcome::Value("shown".into());
        assert_eq!(judged(shown(), Some("shown"), false), Status::Ok);
        assert_eq!(judged(shown(), Some("absent"), false), Status::Changed);
        assert_eq!(judged(shown(), None, false), Status::New);
        assert_eq!(judged(Outcome::Unmeasured, None, false), Status::Unmeasured);
        assert_eq!(judged(Outcome::Unsealed, Some("shown"), false), Status::NotApplicable);
    }

    #[test]
    fn broken_never_passes_and_an_unexpected_pass_fails() {
        assert_eq!(judged(Outcome::Broken, Some(BROKEN), false), Status::Broken);
        assert_eq!(judged(Outcome::Holds, Some(BROKEN), false), Status::Changed);
    }

    #[test]
    fn losing_a_capability_fails_the_provider_but_not_an_adapter() {
        assert_eq!(judged(Outcome::Absent, Some(HOLDS), false), Status::Changed);
        assert_eq!(judged(Outcome::Absent, Some(NOT_APPLICABLE), false), Status::NotApplicable);
        assert_eq!(judged(Outcome::Absent, Some(HOLDS), true), Status::NotApplicable);
        assert_eq!(judged(Outcome::Holds, Some(NOT_APPLICABLE), true), Status::Ok);
        assert_eq!(judged(Outcome::Broken, Some(HOLDS), true), Status::Broken);
    }

    #[test]
    fn a_change_outranks_a_gap() {
        let worst = [Status::Ok, Status::Unmeasured, Status::New, Status::NotApplicable].map(Status::exit);
        assert_eq!(worst.map(Exit::code), [0, 3, 1, 0]);
        assert_eq!(worst.into_iter().max(), Some(Exit::ChangedOrBroken));
    }
}
