//! Token metering.

use std::path::Path;
use std::time::SystemTime;

use serde::de::Error as _;
use serde::{Deserialize, Deserializer, Serialize};
use serde_json::{Map, Value};

use crate::Result;

/// Token metering.
pub trait Meter {
    /// Counts each response in the home's transcripts once. `since` keeps what was first recorded
    /// from then on. The result has no prices.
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
    /// Models billed per token that lack a rate, and so are missing from `cost`.
    #[serde(default)]
    pub unknown_models: Vec<String>,
    /// Why more was used than the files tell. If there is any reason, the figures are a lower bound.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub lower_bound: Vec<String>,
    /// The counts that an outside adapter does not have, by their keys. Each is 0 here.
    #[serde(skip)]
    pub left_out: Vec<&'static str>,
}

impl Usage {
    /// Reads an outside adapter's answer, in which any count may be missing or null.
    pub fn from_adapter<'de, D: Deserializer<'de>>(answer: D) -> Result<Self, D::Error> {
        let mut answer = Map::deserialize(answer)?;
        let counts =
            ["responses", "input", "cached_input", "cache_write_input", "output", "messages", "tool_calls"];
        let left_out =
            Vec::from_iter(counts.into_iter().filter(|key| answer.get(*key).is_none_or(Value::is_null)));
        answer.extend(left_out.iter().map(|&key| (key.to_owned(), 0.into())));
        Ok(Self { left_out, ..serde_json::from_value(answer.into()).map_err(D::Error::custom)? })
    }
}

/// What one model used.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct ModelUsage {
    /// The model's slug, and after a colon any mode that has prices of its own, as in `slug:fast`.
    pub model: String,
    /// Its totals.
    #[serde(flatten)]
    pub tokens: Tokens,
    /// The part of `cache_write_input` that is kept for an hour, which costs more.
    #[serde(default, skip_serializing_if = "is_zero")]
    pub cache_write_1h_input: u64,
    /// Searches that the service ran for the model, which are billed by number.
    #[serde(default, skip_serializing_if = "is_zero")]
    pub web_searches: u64,
    /// Their cost, where it is billed per token and has a rate.
    pub cost: Option<f64>,
}

/// Totals over some responses.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Tokens {
    /// How many responses.
    #[serde(default)]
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
