//! Profiles: what to deploy into a config home, and how its usage is billed.

use std::collections::BTreeMap;
use std::path::PathBuf;

use serde::Deserialize;

/// One `[profiles.NAME]` table, with its paths resolved.
#[derive(Debug, Clone, Default, PartialEq, Deserialize)]
#[serde(deny_unknown_fields, expecting = "a profile's table")]
pub struct Profile {
    /// The table's name.
    #[serde(skip)]
    pub name: String,
    /// The file that declares it.
    #[serde(skip)]
    pub source: PathBuf,
    /// The provider's id.
    pub agent: String,
    /// The CLI's config home.
    pub config_dir: PathBuf,
    /// Folders under which this is the default profile.
    #[serde(default)]
    pub roots: Vec<PathBuf>,
    /// How usage is billed.
    #[serde(default)]
    pub billing_model: Billing,
    /// Prices by model slug.
    #[serde(default)]
    pub rates: BTreeMap<String, Rate>,
    /// Files of instructions, in order.
    #[serde(default)]
    pub segments: Vec<PathBuf>,
    /// Hooks to deploy.
    #[serde(default)]
    pub hooks: Vec<Hook>,
    /// MCP servers to deploy, by name, each with the CLI's own settings.
    #[serde(default)]
    pub mcp_servers: BTreeMap<String, serde_json::Map<String, serde_json::Value>>,
}

/// How usage is billed.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Billing {
    /// A subscription: tokens have no price.
    #[default]
    FlatRate,
    /// By the token, at the profile's rates.
    PerToken,
}

/// A model's prices, in dollars per million tokens.
#[derive(Debug, Clone, Copy, Default, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Rate {
    /// For input that was not cached.
    pub input: f64,
    /// For cached input; the same as `input` if left out.
    pub cached_input: Option<f64>,
    /// For input that was written to a cache; the same as `input` if left out.
    pub cache_write_input: Option<f64>,
    /// For input that was written to a cache for an hour; twice `input` if left out.
    pub cache_write_1h_input: Option<f64>,
    /// For output.
    pub output: f64,
    /// Dollars per thousand searches that the service runs. Without it, a model that searched has no cost.
    pub web_searches: Option<f64>,
}

/// A hook that a profile declares.
#[derive(Debug, Clone, Default, PartialEq, Eq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Hook {
    /// The event's name, such as `PreToolUse`.
    pub event: String,
    /// Which tools it is for, written to the CLI as given.
    pub matcher: Option<String>,
    /// The shell command.
    pub command: String,
    /// Its time limit in seconds.
    pub timeout: Option<u64>,
    /// What it needs from the CLI. It is not deployed to one that lacks any of these.
    #[serde(default)]
    pub needs: Vec<String>,
}
