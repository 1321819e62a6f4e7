//! Requests to start a session and to prepare its workspace.

use std::fmt;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

/// How a session should start. The default is the CLI's own settings, with no prompt.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Spawn {
    /// Never ask for approval and use no sandbox: the host isolates the session.
    pub unattended: bool,
    /// The model's slug.
    pub model: Option<String>,
    /// The reasoning effort.
    pub effort: Option<String>,
    /// How far to relax the CLI's approvals.
    pub bypass: Option<Bypass>,
    /// The first prompt, which reaches the model intact, but for a space after a word that the CLI
    /// would otherwise take for its own.
    pub prompt: Option<String>,
}

/// How far to relax a CLI's approvals, weakest first. A provider refuses a level that it cannot
/// grant exactly.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Bypass {
    /// The user can turn approvals off during the session; they start on.
    Enable,
    /// The user is not asked for approvals; any sandbox stays.
    Activate,
    /// No approvals and no sandbox.
    NoSandbox,
}

impl Bypass {
    /// Every level, weakest first.
    pub const ALL: [Self; 3] = [Self::Enable, Self::Activate, Self::NoSandbox];
}

impl fmt::Display for Bypass {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(formatter)
    }
}

/// What to prepare in a workspace.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Seed {
    /// The folder in which the session will run.
    pub workspace: PathBuf,
    /// The host's instructions for the model.
    pub context: Option<String>,
    /// A folder of skills, each a subfolder with a `SKILL.md`, to copy into the workspace.
    pub skills: Option<PathBuf>,
}

impl Seed {
    /// Trust alone.
    pub fn new(workspace: impl Into<PathBuf>) -> Self {
        Self { workspace: workspace.into(), ..Self::default() }
    }
}
