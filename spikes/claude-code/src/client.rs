//! Claude Code as the stand-in sees it.

use anyhow::{Result, bail};
use pinspike_rig::model::{Action, Client, Messages, Request, ToolCall, Wire};
use serde_json::json;

pub struct ClaudeCodeClient;

impl Client for ClaudeCodeClient {
    fn wire(&self) -> &'static dyn Wire {
        &Messages
    }

    fn tool_call(&self, action: &Action, _request: &Request) -> Result<ToolCall> {
        Ok(match action {
            Action::Shell(command) => ToolCall::new("Bash", json!({ "command": command })),
            Action::Write { path, content } => {
                ToolCall::new("Write", json!({ "file_path": path, "content": content }))
            }
            Action::Call(call) => call.clone(),
            Action::Patch(_) => bail!("Claude Code has no patch tool; use `write`, or `call` its `Edit`"),
        })
    }

    fn side_answer(&self, request: &Request) -> Option<String> {
        let asks = |mark| request.user_texts().next_back().is_some_and(|text| text.contains(mark));
        if request.body["tools"].as_array().is_none_or(Vec::is_empty) {
            Some(r#"{"title":"Scripted"}"#.to_owned())
        } else if asks("TEXT ONLY") && asks("</summary>") {
            Some("<summary>Scripted.</summary>".to_owned())
        } else {
            asks("[SUGGESTION MODE").then(String::new)
        }
    }
}
