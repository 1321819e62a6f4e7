//! Token metering.

use std::path::Path;
use std::time::SystemTime;

use serde::{Deserialize, Serialize};

use crate::Result;

/// Token metering.
pub trait Meter {
    /// Counts each response in the home's transcripts once. `since` keeps the files modified from
    /// then on. The result has no prices.
    fn usage(&self, home: &Path, since: Option<SystemTime>) -> Result<Usage>;
}

/// What the sessions in a home used.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Usage {
    /// The sum over all models.
    #[serde(flatten)]
    pub tokens: Tokens,
    /// User and assistant messages.
    #[serde(default)]
    pub messages: u64,
    /// Tool calls.
    #[serde(default)]
    pub tool_calls: u64,
    /// The cost of the models that have a rate; `None` unless billed per token.
    pub cost: Option<f64>,
    /// The same by model.
    #[serde(default)]
    pub models: Vec<ModelUsage>,
    /// Models billed per token that have no rate, and so are missing from `cost`.
    #[serde(default)]
    pub unknown_models: Vec<String>,
}

/// What one model used.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct ModelUsage {
    /// The model's slug.
    pub model: String,
    /// Its totals.
    #[serde(flatten)]
    pub tokens: Tokens,
    /// Their cost, where it is billed per token and has a rate.
    pub cost: Option<f64>,
}

/// Totals over some responses.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Tokens {
    /// How many responses.
    pub responses: u64,
    /// Input tokens, cached ones included.
    pub input: u64,
    /// The part of `input` that was read from a cache.
    pub cached_input: u64,
    /// The part of `input` that was written to a cache, where a service counts and prices that apart.
    #[serde(default, skip_serializing_if = "is_zero")]
    pub cache_write_input: u64,
    /// Output tokens, reasoning included.
    pub output: u64,
}

fn is_zero(count: &u64) -> bool {
    *count == 0
}

impl std::ops::AddAssign for Tokens {
    fn add_assign(&mut self, other: Self) {
        self.responses = self.responses.saturating_add(other.responses);
        self.input = self.input.saturating_add(other.input);
        self.cached_input = self.cached_input.saturating_add(other.cached_input);
        self.cache_write_input = self.cache_write_input.saturating_add(other.cache_write_input);
        self.output = self.output.saturating_add(other.output);
    }
}

impl std::iter::Sum for Tokens {
    fn sum<I: Iterator<Item = Self>>(parts: I) -> Self {
        parts.fold(Self::default(), |mut total, part| {
            total += part;
            total
        })
    }
}
