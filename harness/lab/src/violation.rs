//! The ways in which a spike stops short, and what each means for its check.

use std::fmt::{self, Display};

use anyhow::Result;
use pinspike_contract::{Error, Refusal};
use pinspike_kit::text::clip;
use serde::Serialize;

use crate::{Kind, Observation, Outcome};

/// The provider did not do what a guarantee or an obligation demands.
#[derive(Debug, thiserror::Error)]
pub struct Violation(Vec<(&'static str, String)>);

impl Violation {
    pub fn new(fault: impl Display) -> Self {
        Self(vec![("fault", fault.to_string())])
    }
}

impl Display for Violation {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let lines: Vec<_> = self.0.iter().map(|(label, text)| format!("{label}: {text}")).collect();
        formatter.write_str(&lines.join("; "))
    }
}

/// Breaks the check, with `fault` as the reason, unless `met`.
pub fn demand(met: bool, fault: impl Display) -> Result<()> {
    if met { Ok(()) } else { Err(Violation::new(fault).into()) }
}

/// Breaks the check unless the provider's answer for `input` is the right one.
pub fn agree<T: Serialize + PartialEq + ?Sized>(input: impl Display, right: &T, answer: &T) -> Result<()> {
    if right == answer {
        return Ok(());
    }
    let (right, answer) = (serde_json::to_string(right)?, serde_json::to_string(answer)?);
    // Long answers are shown from just before where they part.
    let shared = right.chars().zip(answer.chars()).take_while(|(left, right)| left == right).count();
    let shown = |text: &str| match shared.checked_sub(400) {
        Some(skipped @ 1..) => format!("…{}", text.chars().skip(skipped).take(800).collect::<String>()),
        _ => clip(text, 1200),
    };
    Err(Violation(vec![("input", input.to_string()), ("expected", shown(&right)), ("got", shown(&answer))])
        .into())
}

/// The provider failed a call. Unless the spike expects that, it breaks the check.
#[derive(Debug, thiserror::Error)]
#[error(transparent)]
pub struct ProviderError(#[from] Error);

impl ProviderError {
    pub fn refusal(&self) -> Option<Refusal> {
        self.0.refusal()
    }

    /// Whether the provider turned its input down, as it must one that is damaged.
    pub fn is_rejection(&self) -> bool {
        matches!(self.0, Error::Invalid { .. } | Error::Refused { .. })
    }
}

#[derive(Debug, thiserror::Error)]
#[error("{0} is not offered by this provider")]
struct NotApplicable(String);

/// The error that makes a check `n/a` because the provider does not declare `what`.
pub fn not_applicable(what: &str) -> anyhow::Error {
    NotApplicable(what.to_owned()).into()
}

/// What a spike's failure means for a check of this kind. All but the provider's own faults leave
/// it unmeasured, and so does a CLI that is too slow for the provider.
pub(crate) fn observation_of(kind: Kind, error: &anyhow::Error) -> Observation {
    if kind != Kind::Fact {
        if let Some(Violation(notes)) = error.downcast_ref() {
            let cases = error.chain().take_while(|link| !link.is::<Violation>());
            let broken = cases.fold(Observation::of(Outcome::Broken), |seen, case| seen.citing("case", case));
            return notes.iter().fold(broken, |seen, (label, text)| seen.citing(label, text));
        }
        if error.downcast_ref().is_some_and(|ProviderError(cause)| !cause.timed_out()) {
            return Observation::of(Outcome::Broken).citing("provider", format!("{error:#}"));
        }
        if let Some(absent) = error.downcast_ref::<NotApplicable>() {
            return Observation::of(Outcome::Absent).citing("reason", absent);
        }
    }
    Observation::unmeasured(format!("{error:#}"))
}

#[cfg(test)]
mod tests {
    use anyhow::{Context, anyhow};

    use super::*;

    fn outcome(kind: Kind, error: impl Into<anyhow::Error>) -> Outcome {
        observation_of(kind, &error.into().context("reading")).outcome
    }

    #[test]
    fn only_the_provider_can_break_a_guarantee() {
        let bad_file = || Error::invalid("file", None, "bad");
        assert_eq!(outcome(Kind::Guarantee, ProviderError(bad_file())), Outcome::Broken);
        assert_eq!(outcome(Kind::Guarantee, ProviderError(Error::Absent("`read`".into()))), Outcome::Broken);
        assert_eq!(outcome(Kind::Guarantee, bad_file()), Outcome::Unmeasured);
        assert_eq!(outcome(Kind::Guarantee, anyhow!("timed out")), Outcome::Unmeasured);
        assert_eq!(outcome(Kind::Guarantee, not_applicable("login")), Outcome::Absent);
        assert_eq!(outcome(Kind::Fact, Violation::new("no")), Outcome::Unmeasured);
    }

    #[test]
    fn a_disagreement_shows_the_case_the_input_and_both_answers() {
        let error = agree("a fork", &1, &2).context("second try").unwrap_err();
        let seen = observation_of(Kind::Obligation, &error);
        let notes: Vec<_> = seen.notes.iter().map(|note| format!("{}: {}", note.label, note.text)).collect();
        assert_eq!(notes, ["case: second try", "input: a fork", "expected: 1", "got: 2"]);
    }

    #[test]
    fn long_answers_are_shown_where_they_part() {
        let long = "x".repeat(50_000);
        let error = agree("input", &format!("{long}left"), &format!("{long}right")).unwrap_err().to_string();
        assert!(error.contains("xleft") && error.contains("xright") && error.len() < 2000, "{error}");
    }

    #[test]
    fn a_demand_breaks_the_check_only_if_it_is_not_met() {
        assert!(demand(true, "no fault").is_ok());
        assert_eq!(outcome(Kind::Obligation, demand(false, "a fault").unwrap_err()), Outcome::Broken);
    }
}
