//! A spike: the experiment that answers a check.

use anyhow::{Result, anyhow};
use pinspike_contract::Provider;

use crate::violation::observation_of;
use crate::{Answers, Check, CheckId, Kind, Lab, Observation, Outcome, Part, UnderTest};

/// An experiment that runs in a room of its own, and answers one check or several.
pub struct Spike {
    pub checks: Vec<Check>,
    body: Box<Body>,
}

type Body = dyn Fn(&Lab, &UnderTest) -> Result<()>;

impl Spike {
    /// A fact. Its body is not handed the provider.
    pub fn fact(check: Check, body: impl Fn(&Lab) -> Result<Observation> + 'static) -> Self {
        let id = check.id.clone();
        Self::facts([check], move |lab| body(lab).map(|seen| lab.observe(&id, || Ok(seen))))
    }

    /// Facts that share a launch. The body answers each through [`Lab::observe`]; if it fails, so
    /// does every check that it has not yet answered.
    pub fn facts(checks: impl Into<Vec<Check>>, body: impl Fn(&Lab) -> Result<()> + 'static) -> Self {
        Self::new(checks.into(), true, Box::new(move |lab, _| body(lab)))
    }

    /// A guarantee or an obligation.
    pub fn proof(check: Check, body: impl Fn(&Lab, &UnderTest) -> Result<Observation> + 'static) -> Self {
        let id = check.id.clone();
        Self::proofs([check], move |lab, provider| {
            body(lab, provider).map(|seen| lab.observe(&id, || Ok(seen)))
        })
    }

    /// Guarantees that share a launch, as for [`Spike::facts`].
    pub fn proofs(
        checks: impl Into<Vec<Check>>,
        body: impl Fn(&Lab, &UnderTest) -> Result<()> + 'static,
    ) -> Self {
        Self::new(checks.into(), false, Box::new(body))
    }

    fn new(checks: Vec<Check>, facts: bool, body: Box<Body>) -> Self {
        for check in &checks {
            assert_eq!(
                check.kind == Kind::Fact,
                facts,
                "{}: all but facts are handed the provider",
                check.id
            );
        }
        Self { checks, body }
    }

    /// Makes its checks `n/a` for a CLI that lacks the part.
    pub fn needs<P: Part>(mut self) -> Self {
        self.checks.iter_mut().for_each(|check| check.parts.push(P::NAME.to_owned()));
        self
    }

    /// Answers the checks that are `wanted`, and leaves the evidence.
    pub fn run(&self, lab: &Lab, provider: &dyn Provider, wanted: &[CheckId]) -> Answers {
        let checks = self.checks.iter().filter(|check| wanted.contains(&check.id));
        *lab.unanswered.borrow_mut() = checks.map(|check| (check.id.clone(), check.kind)).collect();
        let ended = (self.body)(lab, &UnderTest::new(provider, lab.cli()));
        let failure = ended.err().unwrap_or_else(|| anyhow!("the spike ended without answering this check"));
        wanted.iter().for_each(|id| lab.answer(id, |kind| observation_of(kind, &failure)));

        let mut answers = lab.answers.take();
        let answered =
            |seen: &Observation| matches!(seen.outcome, Outcome::Value(_) | Outcome::Holds | Outcome::Absent);
        // A check that failed explains a script left unused. Otherwise no answer can be believed.
        if answers.observations.values().all(answered)
            && let Err(fault) = lab.model().verify()
        {
            let doubted = answers.observations.values_mut().filter(|seen| seen.outcome != Outcome::Absent);
            doubted.for_each(|seen| *seen = Observation::unmeasured(&fault));
        }
        let _ = lab.save_evidence(!answers.observations.values().all(answered));
        answers
    }
}

impl Lab<'_> {
    /// Whether this run still wants an answer to the check `id`.
    pub fn wants(&self, id: &str) -> bool {
        self.unanswered.borrow().contains_key(id)
    }

    /// Answers one check of a shared spike, if it is wanted. A failure is that check's alone.
    pub fn observe(&self, id: &str, look: impl FnOnce() -> Result<Observation>) {
        self.answer(id, |kind| look().unwrap_or_else(|error| observation_of(kind, &error)));
    }

    fn answer(&self, id: &str, look: impl FnOnce(Kind) -> Observation) {
        let Some((id, kind)) = self.unanswered.borrow_mut().remove_entry(id) else { return };
        let mut seen = look(kind);
        if let Some(inventory) = seen.inventory.take() {
            let steady =
                self.normalise(&String::from(inventory)).try_into().expect("only paths are replaced");
            seen = Observation { notes: seen.notes, ..Observation::listing(steady) };
        } else if let Outcome::Value(value) = &mut seen.outcome {
            *value = self.normalise(value);
        }
        seen.notes.iter_mut().for_each(|note| note.text = self.normalise(&note.text));
        self.answers.borrow_mut().observations.insert(id, seen);
    }
}
