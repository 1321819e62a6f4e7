//! Comparing a meter's answers with the truth, case by case.

use std::fmt::Display;
use std::path::Path;

use anyhow::Result;
use pinspike_contract::{Tokens, Usage};
use pinspike_lab::{Lab, Observation, Outcome, UnderTest, agree, demand};
use serde_json::{Value, json};

/// The cases of one check. Every one that fails is reported.
#[derive(Default)]
pub struct Cases {
    passed: Vec<String>,
    failed: Option<Observation>,
}

impl Cases {
    /// Adds a case, in which the provider metered `home`.
    pub fn compare(&mut self, case: impl Display, home: &Path, [expected, got]: [Value; 2]) {
        if expected == got {
            return self.passed.push(case.to_string());
        }
        let failed = self.failed.take().unwrap_or_else(|| Observation::of(Outcome::Broken));
        let named = failed.citing("case", case).citing("input", home.display());
        self.failed = Some(named.citing("expected", expected).citing("got", got));
    }

    /// With no case at all, the adapter has left out the figure that the check is about.
    pub fn verdict(self) -> Observation {
        self.failed.unwrap_or_else(|| match self.passed.is_empty() {
            true => Observation::of(Outcome::Absent).citing("reason", "the answer leaves out this figure"),
            false => Observation::holds().citing("cases", self.passed.join("; ")),
        })
    }
}

/// The true totals and the metered ones, without the figures that an adapter has left out.
pub fn figures(truth: Tokens, metered: &Usage) -> Result<[Value; 2]> {
    demand(has_tokens(metered), "the answer has neither `input` nor `output`")?;
    Ok([truth, metered.tokens].map(|tokens| {
        // Not every release records cache writes apart, so they have a check of their own.
        let mut figures = json!(Tokens { cache_write_input: 0, ..tokens });
        figures
            .as_object_mut()
            .into_iter()
            .for_each(|all| all.retain(|key, _| !metered.left_out.contains(&&**key)));
        figures
    }))
}

pub(super) fn has_tokens(metered: &Usage) -> bool {
    ["input", "output"].iter().any(|key| !metered.left_out.contains(key))
}

/// What the stand-in has served up to some moment.
#[derive(Clone, Default)]
pub struct Served {
    pub conversation: Tokens,
    side: Vec<Tokens>,
}

impl Served {
    pub fn so_far(lab: &Lab) -> Self {
        let conversation = Tokens { cache_write_input: lab.model().cache_writes(), ..lab.model().served() };
        Self { conversation, side: lab.model().side_served() }
    }

    pub fn since(self, earlier: &Self) -> Self {
        let (now, then) = (self.conversation, earlier.conversation);
        let conversation = Tokens {
            responses: now.responses - then.responses,
            input: now.input - then.input,
            cached_input: now.cached_input - then.cached_input,
            cache_write_input: now.cache_write_input - then.cache_write_input,
            output: now.output - then.output,
        };
        Self { conversation, side: self.side[earlier.side.len()..].to_vec() }
    }

    /// The conversation, and the side requests that `metered` has exactly counted too. Releases
    /// differ on which of those they record.
    pub fn truth_for(&self, metered: &Usage) -> Tokens {
        let mut sums = vec![self.conversation];
        for &side in &self.side {
            let with_it = sums.iter().map(|&sum| [sum, side].into_iter().sum::<Tokens>());
            let within =
                |sum: &Tokens| sum.output <= metered.tokens.output || sum.input <= metered.tokens.input;
            sums.extend(Vec::from_iter(with_it.filter(within)));
        }
        let agrees = |sum: &Tokens| figures(*sum, metered).is_ok_and(|[truth, answer]| truth == answer);
        sums.into_iter().find(agrees).unwrap_or(self.conversation)
    }

    /// [`figures`] for that truth.
    pub fn beside(&self, metered: &Usage) -> Result<[Value; 2]> {
        figures(self.truth_for(metered), metered)
    }
}

/// Demands that the provider meters the room's home as what the stand-in has served.
pub fn meters_as_served(lab: &Lab, provider: &UnderTest) -> Result<Usage> {
    let metered = provider.usage(None)?;
    let [truth, answer] = Served::so_far(lab).beside(&metered)?;
    agree(lab.home().display(), &truth, &answer).map(|()| metered)
}
