//! What a spike saw. The runner, not the spike, judges it against the record.

use std::fmt::{self, Display};

use anyhow::Result;
use pinspike_contract::Error;
use pinspike_kit::text::clip;
use serde::{Deserialize, Serialize};

use crate::Kind;

/// How a check came out.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub enum Outcome {
    /// A fact's value.
    Value(String),
    /// A guarantee or obligation was met.
    Holds,
    /// It was not.
    Broken,
    /// The provider does not offer what the check is about.
    Absent,
    /// The check needs isolation that this run lacks.
    Unsealed,
    /// A timeout, a crash, a failed control, or repeats that disagree.
    Unmeasured,
}

impl Display for Outcome {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(match self {
            Self::Value(value) => value,
            Self::Holds => "holds",
            Self::Broken => "broken",
            Self::Absent | Self::Unsealed => "n/a",
            Self::Unmeasured => "unmeasured",
        })
    }
}

/// One line of evidence: where it was seen, and what.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Note {
    pub label: String,
    pub text: String,
}

/// An outcome, with a few lines of evidence.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Observation {
    pub outcome: Outcome,
    pub notes: Vec<Note>,
}

impl Observation {
    /// A fact's value.
    pub fn new(value: impl Into<String>) -> Self {
        Self::of(Outcome::Value(value.into()))
    }

    /// `yes` or `no`, as `condition` has it.
    pub fn either(condition: bool, yes: &str, no: &str) -> Self {
        Self::new(if condition { yes } else { no })
    }

    /// A fact whose value is a set of words.
    pub fn inventory(words: impl IntoIterator<Item = impl Into<String>>) -> Self {
        let words: std::collections::BTreeSet<String> = words.into_iter().map(Into::into).collect();
        Self::new(Vec::from_iter(words).join(" "))
    }

    /// A guarantee or obligation that was met. Fail one with [`demand`] or [`agree`].
    pub fn holds() -> Self {
        Self::of(Outcome::Holds)
    }

    pub fn unmeasured(reason: impl Display) -> Self {
        Self::of(Outcome::Unmeasured).citing("reason", reason)
    }

    pub fn of(outcome: Outcome) -> Self {
        Self { outcome, notes: Vec::new() }
    }

    /// Adds a short excerpt, such as a line of the screen. Never a vendor's prompt.
    pub fn citing(mut self, label: &str, text: impl Display) -> Self {
        self.notes.push(Note { label: label.to_owned(), text: clip(text.to_string().trim(), 2000) });
        self
    }

    /// Adds the twin observation which shows that the fact could have come out the other way.
    /// `claim` says what should have been seen; if it was not, there is no value.
    pub fn control(self, seen: bool, claim: &str) -> Self {
        if seen {
            self.citing("control", claim)
        } else {
            Self::unmeasured(format!("the control failed: {claim}"))
        }
    }

    /// What a spike's failure means for a check of this kind.
    pub(crate) fn from_error(kind: Kind, error: &anyhow::Error) -> Self {
        let provider_error = error.downcast_ref::<Error>().filter(|_| kind != Kind::Fact);
        match (error.downcast_ref::<Violation>(), provider_error) {
            (Some(violation), _) if kind != Kind::Fact => {
                let cases = error.chain().take_while(|link| !link.is::<Violation>());
                let broken = cases.fold(Self::of(Outcome::Broken), |seen, case| seen.citing("case", case));
                violation.0.iter().fold(broken, |seen, (label, text)| seen.citing(label, text))
            }
            (_, Some(absent @ Error::Absent(_))) => Self::of(Outcome::Absent).citing("reason", absent),
            (_, Some(_)) => Self::of(Outcome::Broken).citing("provider", format!("{error:#}")),
            _ => Self::unmeasured(format!("{error:#}")),
        }
    }
}

/// The provider did not do what a guarantee or an obligation demands.
///
/// The provider's own errors count as one too, so inside a spike a [`pinspike_contract::Error`] must
/// come from the provider alone. Any other error leaves the check unmeasured.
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

/// The error that makes a check `n/a` because the provider lacks `what`.
pub fn not_applicable(what: &str) -> anyhow::Error {
    Error::Absent(what.to_owned()).into()
}

#[cfg(test)]
mod tests {
    use anyhow::{Context, anyhow};

    use super::*;

    fn outcome(kind: Kind, error: anyhow::Error) -> Outcome {
        Observation::from_error(kind, &error).outcome
    }

    #[test]
    fn only_the_provider_can_break_a_guarantee() {
        let provider_error = || anyhow::Error::from(Error::invalid("file", None, "bad")).context("reading");
        assert_eq!(outcome(Kind::Guarantee, provider_error()), Outcome::Broken);
        assert_eq!(outcome(Kind::Guarantee, anyhow!("timed out")), Outcome::Unmeasured);
        assert_eq!(outcome(Kind::Guarantee, not_applicable("login")), Outcome::Absent);
        assert_eq!(outcome(Kind::Fact, provider_error()), Outcome::Unmeasured);
        assert_eq!(outcome(Kind::Fact, Violation::new("no").into()), Outcome::Unmeasured);
    }

    #[test]
    fn a_disagreement_shows_the_case_the_input_and_both_answers() {
        let error = agree("a fork", &1, &2).context("second try").unwrap_err();
        let seen = Observation::from_error(Kind::Obligation, &error);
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
    fn a_failed_control_takes_the_value_away() {
        assert_eq!(
            Observation::new("absent").control(false, "a prompt was seen").outcome,
            Outcome::Unmeasured
        );
    }

    #[test]
    fn a_demand_breaks_the_check_only_if_it_is_not_met() {
        assert!(demand(true, "no fault").is_ok());
        assert_eq!(outcome(Kind::Obligation, demand(false, "a fault").unwrap_err()), Outcome::Broken);
    }
}
