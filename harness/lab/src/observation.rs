//! What a spike saw. The runner, not the spike, judges it against the record.

use std::fmt::{self, Display};

use pinspike_kit::text::clip;
use serde::{Deserialize, Serialize};

use crate::Inventory;

/// How a check came out.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub enum Outcome {
    /// A fact's value.
    Value(String),
    /// A guarantee or obligation was met.
    Holds,
    /// It was not.
    Broken,
    /// The provider or the CLI lacks what the check is about.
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
    /// The items that the value stands for.
    pub inventory: Option<Inventory>,
}

impl Observation {
    /// A value that is a thing seen, such as a wording or an exit status. It needs no control.
    pub fn seen(value: impl Into<String>) -> Self {
        Self::of(Outcome::Value(value.into()))
    }

    /// `yes` if the thing `happened`, and `no` if it did not. That says nothing until a control
    /// shows that the same measurement can give `yes`.
    pub fn whether<'a>(happened: bool, yes: &'a str, no: &'a str) -> NeedsControl<'a> {
        NeedsControl { observation: Self::seen(if happened { yes } else { no }), yes, no }
    }

    /// An inventory. Only what came and went is stored, so it may be large.
    pub fn listing(inventory: Inventory) -> Self {
        let seen = Self::seen(inventory.value());
        Self { inventory: Some(inventory), ..seen }
    }

    /// A small inventory, whose value is its words.
    pub fn words(words: impl IntoIterator<Item = impl Into<String>>) -> Self {
        let words: std::collections::BTreeSet<String> = words.into_iter().map(Into::into).collect();
        Self::seen(Vec::from_iter(words).join(" "))
    }

    /// A guarantee or obligation that was met. Fail one with [`crate::demand`] or [`crate::agree`].
    pub fn holds() -> Self {
        Self::of(Outcome::Holds)
    }

    pub fn unmeasured(reason: impl Display) -> Self {
        Self::of(Outcome::Unmeasured).citing("reason", reason)
    }

    pub fn of(outcome: Outcome) -> Self {
        Self { outcome, notes: Vec::new(), inventory: None }
    }

    /// Adds a short excerpt, such as a line of the screen. Never a vendor's prompt.
    pub fn citing(mut self, label: &str, text: impl Display) -> Self {
        self.notes.push(Note { label: label.to_owned(), text: clip(text.to_string().trim(), 2000) });
        self
    }

    /// Adds a control: the value that was measured in another `case`. Unless that is the one
    /// `expected`, the check is unmeasured.
    pub fn control(self, case: &str, expected: &str, measured: &str) -> Self {
        if measured == expected {
            self.citing("control", format!("{case}: {measured}"))
        } else {
            Self::unmeasured(format!("the control failed: {case}, it is `{measured}` and not `{expected}`"))
        }
    }
}

/// A value that may say that something did not happen, and so is no observation yet.
#[must_use]
pub struct NeedsControl<'a> {
    observation: Observation,
    yes: &'a str,
    no: &'a str,
}

impl NeedsControl<'_> {
    pub fn citing(self, label: &str, text: impl Display) -> Self {
        Self { observation: self.observation.citing(label, text), ..self }
    }

    /// Whether the thing `happened` in another `case`, in which it must.
    pub fn control(self, case: &str, happened: bool) -> Observation {
        let words = [self.yes, self.no];
        self.control_as(case, words, happened)
    }

    /// The same, with other `words` for happening and not, where the value's own would not fit.
    pub fn control_as(self, case: &str, [yes, no]: [&str; 2], happened: bool) -> Observation {
        self.observation.control(case, yes, if happened { yes } else { no })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_control_is_a_second_value_and_a_wrong_one_takes_the_first_away() {
        let hidden = |control| Observation::whether(false, "read", "hidden").control("alone", control);
        assert_eq!(hidden(true), Observation::seen("hidden").citing("control", "alone: read"));
        assert_eq!(
            hidden(false),
            Observation::unmeasured("the control failed: alone, it is `hidden` and not `read`")
        );
    }
}
