//! Judging an observation against the record.

use std::fmt;
use std::path::PathBuf;
use std::time::Duration;

use pinspike_lab::spike_file::FAILS;
use pinspike_lab::{Kind, Note, Observation, Outcome};
use semver::Version;
use serde::Serialize;

use crate::{CheckInfo, Entry, Finding, HOLDS, NOT_APPLICABLE, Record};

/// How a command ends, in the order in which one outranks another.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Exit {
    Fine,
    Unmeasured,
    ChangedOrBroken,
    BadUsage,
}

impl Exit {
    pub fn code(self) -> u8 {
        match self {
            Self::Fine => 0,
            Self::ChangedOrBroken => 1,
            Self::BadUsage => 2,
            Self::Unmeasured => 3,
        }
    }
}

/// What was seen for one check on one release.
#[derive(Debug, Clone)]
pub struct Measurement {
    pub observation: Observation,
    pub evidence: Option<PathBuf>,
    pub time: Duration,
}

impl From<Observation> for Measurement {
    fn from(observation: Observation) -> Self {
        Self { observation, evidence: None, time: Duration::ZERO }
    }
}

impl Measurement {
    /// Repeats give a result only if they all agree.
    pub fn with_repeat(self, later: Self) -> Self {
        match (&self.observation.outcome, &later.observation.outcome) {
            (Outcome::Unmeasured, _) => self,
            (_, Outcome::Unmeasured) => later,
            (first, second) if first == second => self,
            (first, second) => {
                let mut observation =
                    Observation::unmeasured(format!("repeats disagree: {first}, and then {second}"));
                let odd_one = if *first == Outcome::Broken { self } else { later };
                observation.notes.extend(odd_one.observation.notes);
                Self { observation, ..odd_one }
            }
        }
    }
}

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
    pub provider: String,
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
    /// What differs from the value on record.
    pub findings: Vec<Finding>,
    #[serde(skip)]
    pub inventory: bool,
    #[serde(skip)]
    pub by_adapter: bool,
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
    /// Judges what was measured on `release` against the baseline of `compare_as`.
    pub fn new(
        record: &Record,
        release: &Version,
        compare_as: &Version,
        check: &CheckInfo,
        measured: &Measurement,
        by_adapter: bool,
    ) -> Self {
        let (baseline, entry) = (record.baseline(compare_as, check), Entry::of(&measured.observation));
        let mut notes = measured.observation.notes.clone();
        let findings = baseline.zip(entry.as_ref()).map(|((_, from), to)| record.findings(check, from, to));
        let findings = findings.transpose().unwrap_or_else(|error| {
            notes.push(Note { label: "on record".into(), text: error.to_string() });
            None
        });
        let (compared_with, recorded) =
            baseline.map(|(release, entry)| (release.clone(), entry.value.clone())).unzip();
        let value = entry.map(|entry| entry.value);
        let stood_in = by_adapter && check.kind != Kind::Fact;
        Self {
            provider: record.id().to_owned(),
            release: release.clone(),
            check: check.id.to_string(),
            tier: check.kind.tier(),
            kind: check.kind,
            status: status(&measured.observation.outcome, value.as_deref(), recorded.as_deref(), stood_in),
            value,
            recorded,
            compared_with,
            notes,
            findings: findings.unwrap_or_default(),
            relied_on: if by_adapter { Vec::new() } else { check.relied_on.clone() },
            evidence: measured.evidence.clone(),
            seconds: measured.time.as_millis() as f64 / 1000.0,
            inventory: check.inventory,
            by_adapter,
        }
    }

    /// A verdict on each of the project's own checks that has a value and no longer a file.
    pub fn vanished(record: &Record, release: &Version) -> Vec<Self> {
        let gone = Observation::of(Outcome::Unsealed)
            .citing("reason", "it is on record, but its file is gone; `pinspike record --prune` forgets it");
        let verdict = |check| Self {
            status: Status::Changed,
            ..Self::new(record, release, release, check, &gone.clone().into(), false)
        };
        let own = record.about.checks.iter().filter(|check| !check.exists && !check.built_in);
        own.map(verdict).filter(|verdict| verdict.recorded.is_some()).collect()
    }

    /// Whether anything was put to the test.
    pub fn was_tried(&self) -> bool {
        self.status != Status::NotApplicable && self.value.as_deref() != Some(NOT_APPLICABLE)
    }

    /// Whether something that worked no longer does, though no guarantee broke: one can no longer be
    /// tried, or a command of the project's fails.
    pub fn is_loss(&self) -> bool {
        match (self.recorded.as_deref(), self.value.as_deref()) {
            (Some(HOLDS), Some(NOT_APPLICABLE)) => true,
            (recorded, Some(FAILS)) => recorded != Some(FAILS),
            _ => false,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::BROKEN;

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
    fn repeats_give_a_value_only_if_they_all_agree() {
        let combined = |seen: &[Observation]| {
            let all = seen.iter().cloned().map(Measurement::from);
            all.reduce(Measurement::with_repeat).unwrap().observation
        };
        let (yes, no, lost) =
            (Observation::seen("yes"), Observation::seen("no"), Observation::unmeasured("timed out"));
        assert_eq!(combined(&[yes.clone(), yes.clone()]), yes);
        assert_eq!(combined(&[yes.clone(), lost.clone(), yes.clone()]), lost);
        assert_eq!(
            combined(&[yes.clone(), no, yes]),
            Observation::unmeasured("repeats disagree: yes, and then no")
        );
    }

    #[test]
    fn a_change_outranks_a_gap() {
        let worst = [Status::Ok, Status::Unmeasured, Status::New, Status::NotApplicable].map(Status::exit);
        assert_eq!(worst.map(Exit::code), [0, 3, 1, 0]);
        assert_eq!(worst.into_iter().max(), Some(Exit::ChangedOrBroken));
    }
}
