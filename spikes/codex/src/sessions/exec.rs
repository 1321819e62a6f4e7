//! One turn of `codex exec`, the cheapest way to see what reaches the model.

use std::path::Path;
use std::sync::Arc;

use anyhow::{Result, anyhow};
use pinspike_lab::Lab;
use pinspike_rig::model::{Request, Step};

const PROMPT: &str = "take one turn";

/// Plays `steps` in `folder`, and returns the last request, which holds every tool output.
pub fn turn(
    lab: &Lab,
    folder: &Path,
    arguments: &[&str],
    steps: impl IntoIterator<Item = Step>,
) -> Result<Arc<Request>> {
    attempt(lab, folder, arguments, steps)?.map_err(|complaint| anyhow!("`exec` stopped: {complaint}"))
}

/// The request for a plain turn in the workspace.
pub fn request(lab: &Lab, arguments: &[&str]) -> Result<Arc<Request>> {
    turn(lab, lab.workspace(), arguments, [])
}

/// The same as [`turn`] or, if Codex exits before the turn is over, what it printed.
pub fn attempt(
    lab: &Lab,
    folder: &Path,
    arguments: &[&str],
    steps: impl IntoIterator<Item = Step>,
) -> Result<Result<Arc<Request>, String>> {
    lab.trust(lab.workspace())?;
    let turn = lab.model().on(PROMPT, steps).optional();
    let mut command = lab.command();
    command.current_dir(folder).arg("exec").args(arguments).arg(PROMPT);
    // In a terminal, so that its exit, which can take seconds, need not be waited for.
    let terminal = lab.launch(command)?;
    match turn.answered() {
        Err(_) if terminal.exit_status().is_some_and(|status| (1..128).contains(&status)) => {
            Ok(Err(terminal.screen().split_whitespace().collect::<Vec<_>>().join(" ")))
        }
        answered => answered.map(Ok),
    }
}
