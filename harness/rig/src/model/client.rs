//! What the stand-in must know of the CLI that calls it.

use anyhow::{Result, bail};

use super::{Action, Request, ToolCall, Wire};

/// One CLI, as the stand-in sees it.
pub trait Client: Sync {
    /// The protocol that it speaks to its model.
    fn wire(&self) -> &'static dyn Wire;

    /// The call by which the model would do `action`, given the tools that `request` offers.
    fn tool_call(&self, action: &Action, _request: &Request) -> Result<ToolCall> {
        bail!("this CLI has no tool for {action:?}")
    }

    /// The answer to a request that is no part of the conversation, such as one for a title.
    fn side_answer(&self, _request: &Request) -> Option<String> {
        None
    }
}
