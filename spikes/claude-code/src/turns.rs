//! Playing turns without a terminal, which is cheaper where the terminal is not the question.

use std::sync::Arc;

use anyhow::Result;
use pinspike_lab::Lab;
use pinspike_rig::model::{Request, Step};

/// Later releases default to a mode that asks a model about each tool call.
pub const ASK: &str = "--permission-mode=default";

/// Lets the tools that scripts use run with no approval. Unlike a bypass, it works for root too.
pub const ALLOW_TOOLS: &str = "--allowedTools=Agent,Bash,Edit,NotebookEdit,Read,Write";

/// Plays `prompt` in the workspace, and returns the last request.
pub fn print(lab: &Lab, arguments: &[&str], prompt: &str, steps: Vec<Step>) -> Result<Arc<Request>> {
    let turn = lab.model().on(prompt, steps);
    lab.run_ok(lab.command().args(["--print", ASK, ALLOW_TOOLS]).args(arguments).arg(prompt))?;
    turn.answered()
}
