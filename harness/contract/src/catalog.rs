//! The models that a CLI offers.

use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::{Installation, Result};

/// The models that a CLI offers.
pub trait Catalog {
    /// Asks the binary, waiting at most `limit`. Any failure of the binary gives the fallback,
    /// unless it outlasts an [`Installation::deadline`] that is no longer than `limit`.
    fn models(&self, cli: &Installation, limit: Duration) -> Result<Models>;
}

/// A list of models, the default first.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Models {
    /// Where the list came from.
    pub source: ModelSource,
    /// The models.
    pub models: Vec<Model>,
}

/// Where a list of models came from.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum ModelSource {
    /// The binary's own answer.
    Probe,
    /// The provider's built-in list, which may be out of date.
    Fallback,
}

/// One model.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Model {
    /// Its name on the command line.
    pub slug: String,
    /// The reasoning efforts that it takes.
    pub efforts: Vec<String>,
    /// The one it uses unless told otherwise.
    pub default_effort: Option<String>,
}
