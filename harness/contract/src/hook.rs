//! Hook payloads, in neutral terms.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use crate::Result;

/// Hook payloads and denials. What to deny is the caller's policy.
pub trait Hooks {
    /// Reads what the CLI wrote to a hook's stdin. An edit that cannot be parsed is an error, never
    /// a call that touches nothing.
    fn parse(&self, payload: &[u8]) -> Result<HookCall>;

    /// What a hook prints, before exiting 0, to stop the call in `payload`.
    fn deny(&self, payload: &[u8], reason: &str) -> Result<serde_json::Value>;
}

/// What a hook is being asked about.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct HookCall {
    /// The event's name, such as `PreToolUse`.
    pub event: String,
    /// What kind of thing the tool does.
    pub operation: HookOperation,
    /// Files added or changed, and the targets of moves, as the CLI will name them. Where a symlink
    /// leads elsewhere, the real file follows.
    pub edits: Vec<PathBuf>,
    /// Files removed, and the sources of moves.
    pub deletes: Vec<PathBuf>,
    /// Whether `edits` and `deletes` are all that the call can change. A shell command is not.
    pub gateable: bool,
    /// The folder that relative paths start from.
    pub cwd: Option<PathBuf>,
}

/// What kind of thing a tool does.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum HookOperation {
    /// Changes named files.
    Edit,
    /// Reads files.
    Read,
    /// Runs a command.
    Shell,
    /// Some other tool.
    Other,
    /// The event is not about a tool.
    None,
}
