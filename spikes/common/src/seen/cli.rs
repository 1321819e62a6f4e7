//! What the inventories need to know of a CLI.

use std::process::Command;

use anyhow::Result;
use pinspike_lab::Lab;
use pinspike_rig::model::{Request, Step};
use serde_json::Value;

use super::shape::Reading;

/// The name of `pinspike-mcp` in the CLI's config.
pub const MCP_SERVER: &str = "probe";

/// How to make a CLI show all that it can, and how to read that.
pub struct Seen {
    /// Gives the home [`MCP_SERVER`], and this command as the hook for each event.
    pub furnish: fn(&Lab, &str) -> Result<()>,
    /// Readies a command for the session: it retries a fault once, and may ask questions.
    pub for_session: fn(&mut Command),
    /// A shell call that needs approval where a host attends.
    pub asking_shell: fn(&str) -> Step,
    /// A question for the user, given an earlier request.
    pub question: fn(&Request) -> Step,
    /// Makes a command offer the tools that it would hide behind a search, as far as its settings go.
    pub show_all_tools: fn(&mut Command),
    /// The tools in a request, each with the JSON Schema of its input.
    pub tools: fn(&Request) -> Vec<(String, Value)>,
    /// If such a request may still hide tools, a call that prints `tool:NAME` for each.
    pub list_hidden_tools: fn(&Request) -> Option<Step>,
    pub reading: Reading,
}
