//! What the stand-in must know of the CLI that calls it.

use anyhow::{Result, bail};
use pinspike_contract::Version;
use serde_json::Value;

use super::request::Request;
use super::step::{Action, ToolCall};
use super::wire::Wire;
use crate::http::{HttpRequest, HttpResponse};

/// One CLI, as the stand-in sees it.
pub trait Client: Sync {
    /// The protocol that it speaks to its model.
    fn wire(&self) -> &'static dyn Wire;

    /// The call by which the model would do `action`, given the tools that `request` offers.
    fn tool_call(&self, action: &Action, _request: &Request) -> Result<ToolCall> {
        bail!("this CLI has no tool for {action:?}")
    }

    /// Whether the call that starts a subagent returns at once, so that waiting takes another.
    fn awaits_subagents_apart(&self) -> bool {
        false
    }

    /// The call that delivers structured output, if `request` wants it so and not as text.
    fn output_call(&self, _output: &Value, _request: &Request) -> Option<ToolCall> {
        None
    }

    /// Whether the CLI wrote this text in the user's name in the course of a turn. Such a text is no
    /// new prompt, unless a turn's trigger names it.
    fn is_injected(&self, _text: &str) -> bool {
        false
    }

    /// The release that a request says it comes from, unless it comes from some other program.
    fn release(&self, _request: &Request) -> Option<Version> {
        None
    }

    /// The answer of the vendor's other endpoints, such as those for an account.
    fn other_answer(&self, _request: &HttpRequest) -> Option<HttpResponse> {
        None
    }

    /// The answer to a request that is no part of the conversation, such as one for a title.
    fn side_answer(&self, _request: &Request) -> Option<String> {
        None
    }
}
