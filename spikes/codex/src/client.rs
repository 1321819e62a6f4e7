//! Codex as the stand-in sees it. Its tools are called directly, or from JavaScript in code mode.

use anyhow::{Context, Result, bail};
use pinspike_contract::Version;
use pinspike_rig::http::{HttpRequest, HttpResponse};
use pinspike_rig::model::{Action, Client, Item, Request, Responses, ToolCall, Wire};
use serde_json::{Value, json};

use crate::account;

/// The longest that Codex lets one call wait for a subagent.
const SUBAGENT_WAIT_MS: u64 = 3_600_000;

const TURN_METADATA: &str = "x-codex-turn-metadata";

pub struct CodexClient;

impl Client for CodexClient {
    fn wire(&self) -> &'static dyn Wire {
        &Responses
    }

    fn tool_call(&self, action: &Action, request: &Request) -> Result<ToolCall> {
        match action {
            Action::Subagent { prompt, .. } => start_subagent(prompt, request),
            Action::AwaitSubagent => await_subagent(request),
            Action::Ask { question, options } => ask(question, options, request),
            Action::Mcp { server, tool, input } => Ok(mcp_call(server, tool, input, request)),
            _ => Ok(call(action, in_code_mode(request))),
        }
    }

    /// The user agent starts with the host's name, and then has Codex's own release.
    fn release(&self, request: &Request) -> Option<Version> {
        let rest = request.header("user-agent")?.strip_prefix(request.header("originator")?)?;
        rest.strip_prefix('/')?.split(' ').next()?.parse().ok()
    }

    fn other_answer(&self, request: &HttpRequest) -> Option<HttpResponse> {
        account::answer(request)
    }

    fn awaits_subagents_apart(&self) -> bool {
        true
    }

    /// A subagent's answer, in its earlier and its later form.
    fn is_injected(&self, text: &str) -> bool {
        text.starts_with("<subagent_notification>") || text.starts_with("Message Type: FINAL_ANSWER")
    }

    /// A user's own schema may have a title too, but Codex asks from a thread of its own.
    fn side_answer(&self, request: &Request) -> Option<String> {
        request.body["text"]["format"]["schema"]["properties"].get("title")?;
        // A WebSocket's headers are those of its first turn, so there the body says.
        let in_body = request.body["client_metadata"][TURN_METADATA].as_str();
        let turn: Value = in_body.or(request.header(TURN_METADATA))?.parse().ok()?;
        matches!(turn["thread_source"].as_str()?, "system" | "thread_title")
            .then(|| r#"{"title":"Scripted"}"#.to_owned())
    }
}

/// The tools that a request offers, wherever it lists them, each with its namespace.
pub fn tools(request: &Request) -> Vec<(Option<&str>, &Value)> {
    let input = request.body["input"].as_array().into_iter().flatten();
    let holders = [&request.body].into_iter().chain(input.filter(|item| item["type"] == "additional_tools"));
    let mut found = Vec::new();
    for entry in holders.filter_map(|holder| holder["tools"].as_array()).flatten() {
        match entry["tools"].as_array() {
            Some(members) => found.extend(members.iter().map(|tool| (entry["name"].as_str(), tool))),
            None => found.push((None, entry)),
        }
    }
    found
}

/// The names of the tools that a request offers.
pub fn offered(request: &Request) -> Vec<&str> {
    tools(request)
        .into_iter()
        .filter_map(|(_, tool)| tool["name"].as_str().or(tool["type"].as_str()))
        .collect()
}

pub fn in_code_mode(request: &Request) -> bool {
    let tools = offered(request);
    tools.contains(&"exec") && !tools.contains(&"exec_command")
}

/// The call for a shell command, a patch or a new file.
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
        _ => unreachable!("the call for {action:?} depends on the request"),
    };
    if code_mode { from_javascript(&direct.name, &direct.input) } else { direct }
}

fn from_javascript(tool: &str, input: &Value) -> ToolCall {
    ToolCall::new("exec", format!("text(await tools.{tool}({input}))"))
}

fn in_namespace(namespace: &str, tool: &str, input: Value) -> ToolCall {
    ToolCall { namespace: Some(namespace.to_owned()), ..ToolCall::new(tool, input) }
}

/// The later tools for subagents name each one. The first ones give it an id.
fn names_subagents(request: &Request) -> bool {
    offered(request).contains(&"followup_task")
}

fn start_subagent(prompt: &str, request: &Request) -> Result<ToolCall> {
    if names_subagents(request) {
        let earlier =
            request.items.iter().filter(|item| matches!(item, Item::Call(name) if name == "spawn_agent"));
        let name = format!("task_{}", earlier.count() + 1);
        let input = json!({"task_name": name, "message": prompt, "fork_turns": "none"});
        return Ok(in_namespace("collaboration", "spawn_agent", input));
    }
    // The first tools may be named only in the description of the search that finds them.
    let is_or_finds = |tool: &Value| {
        tool["name"] == "spawn_agent"
            || tool["type"] == "tool_search"
                && tool["description"].as_str().is_some_and(|text| text.contains("agent"))
    };
    if !tools(request).into_iter().any(|(_, tool)| is_or_finds(tool)) {
        bail!("this release of Codex offers no tool that starts a subagent here");
    }
    Ok(in_namespace("multi_agent_v1", "spawn_agent", json!({"message": prompt})))
}

fn await_subagent(request: &Request) -> Result<ToolCall> {
    let output = request.outputs().next_back().unwrap_or_default();
    let started: Value =
        serde_json::from_str(output).ok().with_context(|| format!("Codex started no subagent: {output}"))?;
    if !names_subagents(request) {
        let input = json!({"targets": [started["agent_id"]], "timeout_ms": SUBAGENT_WAIT_MS});
        return Ok(in_namespace("multi_agent_v1", "wait_agent", input));
    }
    // This wait is for the next message, so it would never end if the answer is in already.
    let sender = started["task_name"].as_str().unwrap_or_default();
    let mut input = request.body["input"].as_array().into_iter().flatten();
    Ok(match input.any(|item| item["type"] == "agent_message" && item["author"] == sender) {
        true => in_namespace("collaboration", "list_agents", json!({})),
        false => in_namespace("collaboration", "wait_agent", json!({"timeout_ms": SUBAGENT_WAIT_MS})),
    })
}

/// Prefers the tool that waits for the answer. Codex can list that one in a mode where it refuses it.
fn ask(question: &str, options: &[String], request: &Request) -> Result<ToolCall> {
    let in_plan_mode = request.items.iter().rev().find_map(|item| match item {
        Item::System(text) => {
            Some(text.split_once("<collaboration_mode>")?.1.lines().next()?.contains("Plan"))
        }
        _ => None,
    });
    let waits = tools(request).into_iter().any(|(_, tool)| {
        let only_for_plans = tool["description"].as_str().is_some_and(|text| text.contains("in Plan mode"));
        tool["name"] == "request_user_input" && (!only_for_plans || in_plan_mode == Some(true))
    });
    if waits {
        let options =
            Value::from_iter(options.iter().map(|label| json!({"label": label, "description": label})));
        let question =
            json!({"id": "question", "header": "Question", "question": question, "options": options});
        Ok(ToolCall::new("request_user_input", json!({"questions": [question]})))
    } else if offered(request).contains(&"request_user_input_async") {
        Ok(ToolCall::new(
            "request_user_input_async",
            json!({"questions": [{"title": question, "options": options}]}),
        ))
    } else {
        bail!(
            "this release of Codex offers no tool that asks the user here; \
             try Plan mode, or features.default_mode_request_user_input = true"
        )
    }
}

/// The tool need not be offered: a release may hide MCP tools behind a search, and still run them.
fn mcp_call(server: &str, tool: &str, input: &Value, request: &Request) -> ToolCall {
    let identifier = |name: &str| name.replace(|other: char| !other.is_ascii_alphanumeric(), "_");
    let (namespace, tool) = (format!("mcp__{}", identifier(server)), identifier(tool));
    if in_code_mode(request) {
        return from_javascript(&format!("{namespace}__{tool}"), input);
    }
    let mut listed = tools(request).into_iter().filter_map(|(namespace, _)| namespace);
    let spelling = listed.find(|listed| listed.strip_suffix("__") == Some(&namespace));
    in_namespace(spelling.unwrap_or(&namespace), &tool, input.clone())
}
