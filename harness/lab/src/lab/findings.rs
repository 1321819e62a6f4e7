//! Running a spike, and collecting what it saw.

use std::collections::BTreeMap;

use anyhow::Result;
use serde::{Deserialize, Serialize};

use crate::check::Body;
use crate::fixture::Fixtures;
use crate::{CheckId, Kind, Lab, Observation, Outcome, Spike};

/// What came of one spike.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Findings {
    pub observations: BTreeMap<String, Observation>,
    pub fixtures: Fixtures,
}

#[derive(Default)]
pub(super) struct Sheet {
    /// The checks that are wanted and not yet answered.
    open: BTreeMap<CheckId, Kind>,
    pub(super) findings: Findings,
}

impl Lab<'_> {
    /// Whether this run still wants an answer to the check `id`.
    pub fn wants(&self, id: &str) -> bool {
        self.sheet.borrow().open.contains_key(id)
    }

    /// Answers one check of a shared spike, if it is wanted. A failure is that check's alone.
    pub fn observe(&self, id: &str, look: impl FnOnce() -> Result<Observation>) {
        if self.wants(id) {
            let seen = look();
            self.answer(id, seen.as_ref());
        }
    }

    fn answer(&self, id: &str, seen: Result<&Observation, &anyhow::Error>) {
        let mut sheet = self.sheet.borrow_mut();
        let Some(kind) = sheet.open.remove(id) else { return };
        let mut seen = seen.map_or_else(|error| Observation::from_error(kind, error), Observation::clone);
        if let Outcome::Value(value) = &mut seen.outcome {
            *value = self.normalise(value);
        }
        seen.notes.iter_mut().for_each(|note| note.text = self.normalise(&note.text));
        sheet.findings.observations.insert(id.to_owned(), seen);
    }

    /// Runs `spike` for the checks named in `wanted`, and leaves the evidence.
    pub fn conduct(&self, spike: &Spike, wanted: &[String]) -> Findings {
        let checks = spike.checks.iter().filter(|check| wanted.iter().any(|id| **id == *check.id));
        self.sheet.borrow_mut().open = checks.map(|check| (check.id.clone(), check.kind)).collect();
        let ended = match spike.body {
            Body::One(body) => body(self).map(|seen| self.answer(&spike.checks[0].id, Ok(&seen))),
            Body::Shared(body) => body(self),
        };
        let failure =
            ended.err().unwrap_or_else(|| anyhow::anyhow!("the spike ended without answering this check"));
        wanted.iter().for_each(|id| self.answer(id, Err(&failure)));

        let mut findings = self.sheet.take().findings;
        let answered =
            |seen: &Observation| matches!(seen.outcome, Outcome::Value(_) | Outcome::Holds | Outcome::Absent);
        // A check that failed explains a script left unused. Otherwise no answer can be believed.
        if findings.observations.values().all(answered)
            && let Err(fault) = self.model.verify()
        {
            let doubted = findings.observations.values_mut().filter(|seen| seen.outcome != Outcome::Absent);
            doubted.for_each(|seen| *seen = Observation::unmeasured(&fault));
        }
        let _ = self.save_evidence(!findings.observations.values().all(answered));
        findings
    }
}
