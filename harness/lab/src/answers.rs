//! What came of one spike.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::{CheckId, Observation};

/// A release's fixtures by name, each the text of a JSON file.
pub type Fixtures = BTreeMap<String, String>;

/// What came of one spike.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Answers {
    pub observations: BTreeMap<CheckId, Observation>,
    pub fixtures: Fixtures,
}
