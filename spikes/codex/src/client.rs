//! Codex as the stand-in sees it. Its tools are called directly, or from JavaScript in code mode.

use anyhow::Result;
use pinspike_rig::model::{Action, Client, Request, Responses, ToolCall, Wire};
use serde_json::{Value, json};

pub struct CodexClient;

impl Client for CodexClient {
    fn wire(&self) -> &'static dyn Wire {
        &Responses
    }

    fn tool_call(&self, action: &Action, request: &Request) -> Result<ToolCall> {
        Ok(call(action, in_code_mode(request)))
    }

    fn side_answer(&self, request: &Request) -> Option<String> {
        let asks_for_title = request.body["text"]["format"]["schema"]["properties"].get("title").is_some();
        asks_for_title.then(|| r#"{"title":"Scripted"}"#.to_owned())
    }
}

/// The names of the tools that a request offers, wherever it lists them.
pub fn offered(request: &Request) -> Vec<&str> {
    fn names<'a>(tools: &'a Value, found: &mut Vec<&'a str>) {
        for tool in tools.as_array().into_iter().flatten() {
            match tool.get("tools") {
                Some(namespace) => names(namespace, found),
                None => found.extend(tool["name"].as_str().or(tool["type"].as_str())),
            }
        }
    }
    let mut found = Vec::new();
    let in_input = request.body["input"]
        .as_array()
        .into_iter()
        .flatten()
        .filter(|item| item["type"] == "additional_tools");
    [&request.body].into_iter().chain(in_input).for_each(|holder| names(&holder["tools"], &mut found));
    found
}

pub fn in_code_mode(request: &Request) -> bool {
    let tools = offered(request);
    tools.contains(&"exec") && !tools.contains(&"exec_command")
}

pub fn call(action: &Action, code_mode: bool) -> ToolCall {
    let direct = match action {
        Action::Call(call) => return call.clone(),
        // A login shell would read the machine's profile, and the default wait ends a slow command early.
        Action::Shell(command) => {
            ToolCall::new("exec_command", json!({"cmd": command, "login": false, "yield_time_ms": 30_000}))
        }
        Action::Patch(patch) => ToolCall::new("apply_patch", patch.as_str()),
        Action::Write { path, content } => {
            let lines: String = content.lines().map(|line| format!("+{line}\n")).collect();
            ToolCall::new(
                "apply_patch",
                format!("*** Begin Patch\n*** Add File: {path}\n{lines}*** End Patch\n"),
            )
        }
    };
    if code_mode {
        ToolCall::new("exec", format!("text(await tools.{}({}))", direct.name, direct.input))
    } else {
        direct
    }
}
