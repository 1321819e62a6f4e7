//! How to make Codex show all that it sends and stores.

use std::process::Command;

use anyhow::Result;
use pinspike_lab::Lab;
use pinspike_rig::model::{Request, Step, ToolCall};
use pinspike_spikes_common::seen::{MCP_SERVER, Reading, Seen};
use serde_json::{Value, json};

use crate::hooks::{EVENTS, setup};
use crate::rollout::text;
use crate::{client, config};

pub static SEEN: Seen = Seen {
    furnish,
    for_session,
    asking_shell: |command| {
        let input = json!({
            "cmd": command, "login": false, "sandbox_permissions": "require_escalated", "justification": "to see",
        });
        Step::call(ToolCall::new("exec_command", input))
    },
    question,
    show_all_tools: |_| (),
    tools,
    list_hidden_tools: |request| {
        client::in_code_mode(request)
            .then(|| script("text(ALL_TOOLS.map(tool => `tool:${tool.name}`).join(' '))"))
    },
    reading: Reading {
        opaque: &["parameters", "state", "internal_chat_message_metadata_passthrough"],
        // A quick command may end before its first delta, and the warnings are about the machine.
        unsteady: &["item/commandExecution/outputDelta", "configWarning"],
        lists: &[],
    },
};

fn furnish(lab: &Lab, hook: &str) -> Result<()> {
    setup::approved(lab, EVENTS.split(' ').map(|event| (event, json!([setup::group(hook)]))).collect())?;
    config::append(
        lab.home(),
        &format!("[mcp_servers.{MCP_SERVER}]\ncommand = \"pinspike-mcp\"\nrequired = true\n"),
    )
}

fn for_session(cli: &mut Command) {
    for setting in [
        "sandbox_mode=danger-full-access",
        "features.default_mode_request_user_input=true",
        "suppress_unstable_features_warning=true",
        "model_providers.standin.request_max_retries=0",
        "model_providers.standin.stream_max_retries=1",
    ] {
        cli.args(["-c", setting]);
    }
}

/// Some releases have the tool that waits for an answer only in code mode, and leave it out of the request.
fn question(request: &Request) -> Step {
    let (question, options) = ("Which colour?", ["red", "blue"]);
    if client::offered(request).contains(&"request_user_input") || !client::in_code_mode(request) {
        return Step::ask(question, options);
    }
    let options = options.map(|label| json!({ "label": label, "description": label }));
    let input = json!({ "questions": [{ "id": "question", "header": "Question", "question": question, "options": options }] });
    script(&format!(
        "text(await tools[ALL_TOOLS.find(tool => tool.name.endsWith('request_user_input')).name]({input}))"
    ))
}

fn script(javascript: &str) -> Step {
    Step::call(ToolCall::new("exec", javascript))
}

/// In code mode, most tools are declared in TypeScript, in the description of the one that runs code.
fn tools(request: &Request) -> Vec<(String, Value)> {
    let mut found = Vec::new();
    for (_, tool) in client::tools(request) {
        let name = tool["name"].as_str().unwrap_or(text(tool, "type"));
        found.push((name.to_owned(), tool["parameters"].clone()));
        if name == "exec" {
            found.extend(
                text(tool, "description").split("declare const tools: { ").skip(1).filter_map(declared),
            );
        }
    }
    found
}

/// Reads `name(args: { a: string; b?: … })` as a name and a schema, which has only the outermost fields.
fn declared(declaration: &str) -> Option<(String, Value)> {
    let (name, rest) = declaration.split_once('(')?;
    let code = rest.lines().filter(|line| !line.trim_start().starts_with("//")).flat_map(str::chars);
    let (mut depth, mut outermost) = (0, String::new());
    for letter in code {
        match letter {
            '{' => depth += 1,
            '}' => depth -= 1,
            ')' if depth == 0 => break,
            _ if depth == 1 => outermost.push(letter),
            _ => {}
        }
    }
    let fields =
        Vec::from_iter(outermost.split(';').filter_map(|field| Some(field.split_once(':')?.0.trim())));
    let properties = Value::from_iter(fields.iter().map(|field| (field.trim_end_matches('?'), json!({}))));
    let required = Vec::from_iter(fields.iter().filter(|field| !field.ends_with('?')));
    Some((name.to_owned(), json!({ "properties": properties, "required": required })))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_declaration_gives_its_outermost_fields() {
        let text = "run(args: {\n  // Words (a: b; {).\n  cmd: string;\n  env?: Array<{ name: string; }>;\n}): Promise<{ out: string; }>; };";
        let schema = json!({ "properties": { "cmd": {}, "env": {} }, "required": ["cmd"] });
        assert_eq!(declared(text), Some(("run".into(), schema)));
    }
}
