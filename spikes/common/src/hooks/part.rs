//! What the checks on hooks need from a stage.

use std::path::Path;
use std::sync::Arc;

use anyhow::Result;
use pinspike_lab::{Lab, Part};
use pinspike_rig::model::{Request, Step};

/// The CLI runs the user's commands before a tool call.
pub struct Hooks {
    /// Declares a command as the home's hook before every tool call.
    pub hook_tools: fn(&Lab, &str) -> Result<()>,
    /// Plays a prompt and its steps in a new session, with tools allowed and the home's hooks
    /// approved. Returns the last request.
    pub hooked_turn: fn(&Lab, &str, Vec<Step>) -> Result<Arc<Request>>,
    /// Ways of editing files. The first is a single call that touches as many files as one can.
    pub edits: &'static [SampleEdit],
}

impl Part for Hooks {
    const NAME: &str = "hooks";
}

/// One way of editing files.
#[derive(Clone, Copy)]
pub struct SampleEdit {
    pub name: &'static str,
    /// Its calls, given a folder of the workspace whose files `a`, `b` and `c` hold the line `old`.
    /// The last call is the one that is judged, and it touches every file that the others do.
    pub steps: fn(&Path) -> Vec<Step>,
    /// Whether the CLI cannot parse it.
    pub malformed: bool,
}
