//! `checks.json`: what a record's values are about, so that it renders without the code that wrote it.

use std::collections::BTreeMap;
use std::path::PathBuf;

use pinspike_contract::Recipe;
use pinspike_lab::{Belief, CheckId, Kind, Words};
use serde::{Deserialize, Serialize};

use crate::format::Format;

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct About {
    format: Format,
    /// The CLI's id.
    pub provider: String,
    pub title: String,
    /// What only the real service could show.
    pub not_measured: Vec<String>,
    /// The provider's key recipes on the newest pin, each with what it is for.
    pub recipes: Vec<(String, Recipe)>,
    /// Facts, guarantees and obligations, each kind by id.
    pub checks: Vec<CheckInfo>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct CheckInfo {
    pub id: CheckId,
    pub kind: Kind,
    pub question: String,
    pub why: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub belief: Option<Belief>,
    /// The source that rests on it.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub relied_on: Vec<String>,
    /// Whether its value stands for a set of items.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub inventory: bool,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub words: Option<Words>,
    /// The fingerprint of its steps, if it is a `.spike` file.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub steps: Option<String>,
    /// Whether it is one of pinspike's own, or a file with the very same steps.
    #[serde(default)]
    pub built_in: bool,
    /// The project's file that it was read from in this run.
    #[serde(skip)]
    pub file: Option<PathBuf>,
    /// Whether this run can measure it. If not, it is known from the record alone.
    #[serde(skip)]
    pub exists: bool,
}

impl CheckInfo {
    /// Whether a value that was measured with these steps is an answer to this check. A built-in id
    /// keeps its meaning, so its values are stored with no fingerprint, and outlast an upgrade.
    pub fn trusts(&self, steps: Option<&str>) -> bool {
        steps == self.steps.as_deref() || (steps.is_none() && self.built_in)
    }
}

impl About {
    pub fn new(provider: &str, title: &str) -> Self {
        Self { provider: provider.to_owned(), title: title.to_owned(), ..Self::default() }
    }

    /// Adds the checks that only `stored` knows, and puts all in order.
    pub(crate) fn laid_over(mut self, stored: Vec<CheckInfo>) -> Self {
        let by_id =
            BTreeMap::from_iter(stored.into_iter().chain(self.checks).map(|check| (check.id.clone(), check)));
        self.checks = by_id.into_values().collect();
        self.checks.sort_by_key(|check| check.kind);
        self
    }
}

#[cfg(test)]
impl CheckInfo {
    pub(crate) fn sample(id: &str, kind: &str) -> Self {
        let stored = serde_json::json!({"id": id, "kind": kind, "question": "", "why": "", "built_in": true});
        Self { exists: true, ..serde_json::from_value(stored).unwrap() }
    }
}
