//! Claude Code as the stand-in sees it.

use anyhow::{Result, bail, ensure};
use pinspike_contract::Version;
use pinspike_rig::model::{Action, Client, Messages, PLAIN_ANSWER, Request, ToolCall, Wire};
use serde_json::{Value, json};

pub struct ClaudeCodeClient;

impl Client for ClaudeCodeClient {
    fn wire(&self) -> &'static dyn Wire {
        &Messages
    }

    fn release(&self, request: &Request) -> Option<Version> {
        request.header("user-agent")?.strip_prefix("claude-cli/")?.split(' ').next()?.parse().ok()
    }

    fn tool_call(&self, action: &Action, request: &Request) -> Result<ToolCall> {
        let require = |tool: &str, hint: &str| {
            ensure!(offers(request, tool), "this release of Claude Code offers no `{tool}` tool here{hint}");
            Ok(())
        };
        Ok(match action {
            Action::Shell(command) => ToolCall::new("Bash", json!({ "command": command })),
            Action::Write { path, content } => {
                ToolCall::new("Write", json!({ "file_path": path, "content": content }))
            }
            Action::Subagent { prompt, background } => {
                require("Agent", "")?;
                let input = json!({ "description": "Scripted task", "prompt": prompt, "run_in_background": background });
                ToolCall::new("Agent", input)
            }
            Action::Ask { question, options } => {
                require("AskUserQuestion", "; with --print it needs --permission-prompt-tool")?;
                let options = options.iter().map(|label| json!({ "label": label, "description": label }));
                let question = json!({
                    "question": question, "header": "Question", "options": Value::from_iter(options), "multiSelect": false,
                });
                ToolCall::new("AskUserQuestion", json!({ "questions": [question] }))
            }
            // It need not be offered: a release may hide MCP tools behind a search, and still run them.
            Action::Mcp { server, tool, input } => {
                let is_kept = |character: char| character.is_ascii_alphanumeric() || character == '-';
                ToolCall::new(
                    &format!("mcp__{server}__{tool}").replace(|other| !is_kept(other), "_"),
                    input.clone(),
                )
            }
            Action::Call(call) => call.clone(),
            Action::Patch(_) => bail!("Claude Code has no patch tool; use `write`, or `call` its `Edit`"),
            Action::AwaitSubagent => bail!("Claude Code waits for a subagent in the call that starts it"),
        })
    }

    fn output_call(&self, output: &Value, request: &Request) -> Option<ToolCall> {
        offers(request, "StructuredOutput").then(|| ToolCall::new("StructuredOutput", output.clone()))
    }

    fn is_injected(&self, text: &str) -> bool {
        text.starts_with("<system-reminder>") || text.starts_with("<task-notification>")
    }

    fn side_answer(&self, request: &Request) -> Option<String> {
        let asks = |mark| request.user_texts().next_back().is_some_and(|text| text.contains(mark));
        if asks("TEXT ONLY") && asks("</summary>") {
            Some("<summary>Scripted.</summary>".to_owned())
        } else if asks("[SUGGESTION MODE") {
            Some(String::new())
        } else if !is_own_query(request) {
            None
        } else if request.body["output_config"]["format"]["schema"]["properties"]["title"].is_object() {
            Some(r#"{"title":"Scripted"}"#.to_owned())
        } else {
            Some(PLAIN_ANSWER.to_owned())
        }
    }
}

pub fn tools(request: &Request) -> impl Iterator<Item = &Value> {
    request.body["tools"].as_array().into_iter().flatten()
}

fn offers(request: &Request, name: &str) -> bool {
    tools(request).any(|tool| tool["name"] == name)
}

/// Whether Claude Code asks this for its own ends. Such a query has no tools; nor has a conversation
/// under `--tools ""`, but only a conversation has context injected into it.
fn is_own_query(request: &Request) -> bool {
    let from_claude_code = request.headers.get("x-app").is_some_and(|app| app.as_bytes().starts_with(b"cli"));
    let mut messages = request.body["messages"].as_array().into_iter().flatten();
    let has_context = messages.any(|message| message["role"] == "system")
        || request.user_texts().any(|text| ClaudeCodeClient.is_injected(text));
    from_claude_code && tools(request).next().is_none() && !has_context
}
