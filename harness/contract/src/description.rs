//! What a provider says of itself.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use serde::{Deserialize, Serialize};

/// What a provider offers. Only `operations` is required of an outside adapter.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Description {
    /// The operations that work.
    pub operations: BTreeSet<Operation>,
    /// Finer points that a host may rely on.
    #[serde(default)]
    pub capabilities: Capabilities,
    /// The untracked file in a workspace to which `seed` writes the host's text.
    pub context_file: Option<String>,
    /// Patterns for attribution lines, to match without regard to case. Each means the same in
    /// POSIX BRE and in the `regex` crate.
    #[serde(default)]
    pub scrub_patterns: Vec<String>,
    /// The kind of login flow, from which a host can draw its own screen.
    pub login_flow: Option<LoginFlow>,
}

/// One call into a provider.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[expect(missing_docs, reason = "each is the `pinspike provider` operation of that name")]
pub enum Operation {
    Describe,
    Argv,
    Seed,
    Locate,
    Read,
    Recipe,
    Status,
    Login,
    Logout,
    Models,
    Usage,
    Hook,
    Deploy,
    Doctor,
    Launch,
}

impl fmt::Display for Operation {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(formatter)
    }
}

/// Finer points of a provider. What is absent is `false`.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Capabilities {
    /// The CLI finds the skills that `seed` copies. If not, `seed` lists them in the context file.
    pub skill_discovery: bool,
    /// `read` can resume from an offset.
    pub follow: bool,
    /// Whatever else an adapter claims. No guarantee proves these, so none may be `true`.
    #[serde(flatten)]
    pub others: BTreeMap<String, serde_json::Value>,
}

/// How a login goes.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum LoginFlow {
    /// The host shows a URL and a code, which the user enters in a browser.
    DeviceCode,
}
