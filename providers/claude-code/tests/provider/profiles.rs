//! Deploying, checking, and hook payloads.

use std::fs;

use pinspike_claude_code::ClaudeCode;
use pinspike_contract::{Deployer, Deployment, HookOperation, Hooks, Result};
use pinspike_kit::profiles::Profiles;
use serde_json::json;

use crate::Sandbox;

fn deploy(sandbox: &Sandbox, body: &str) -> Result<Deployment> {
    let file = sandbox
        .write("pinspike.toml", format!("[profiles.p]\nagent = 'claude-code'\nconfig_dir = 'home'\n{body}"));
    ClaudeCode.deploy(&sandbox.cli(), Profiles::load(&file)?.named("p")?, false)
}

#[test]
fn a_deploy_writes_three_files_and_shows_no_secret() {
    let sandbox = Sandbox::new();
    sandbox.write("base.md", "Be brief.");
    sandbox.write("home/.claude.json", "{\n  \"primaryApiKey\": \"hunter2\"\n}\n");
    let body = "segments = ['base.md']\n\
                hooks = [{ event = 'PreToolUse', matcher = '^(?!Read)', command = 'guard' }]\n\
                mcp_servers.docs = { type = 'http', url = 'http://localhost', headers.Key = 'hunter3' }";
    let diff = sandbox.show(deploy(&sandbox, body).unwrap().diff);
    assert!(!diff.contains("hunter"));
    insta::assert_snapshot!(diff);
    assert_eq!(deploy(&sandbox, body).unwrap(), Deployment::default());
}

#[test]
fn a_mistake_in_the_profile_is_named_and_nothing_is_written() {
    let sandbox = Sandbox::new();
    let mistakes = [
        "hooks = [{ event = 'PreTooluse', command = 'x' }]",
        "hooks = [{ event = 'PreToolUse', matcher = 'Edit(', command = 'x' }]",
        "mcp_servers.a = { url = 'http://localhost' }",
        "mcp_servers.a = { type = 'http' }",
        "mcp_servers.a = { type = 'pipe', command = 'x' }",
        "mcp_servers.a = { comand = 'x' }",
        "mcp_servers.a = { command = 'x', env.PORT = 80 }",
    ];
    insta::assert_snapshot!(
        mistakes.map(|body| sandbox.show(deploy(&sandbox, body).unwrap_err())).join("\n")
    );
    assert_eq!(fs::read_dir(sandbox.path("home")).unwrap().count(), 0);
}

#[test]
fn doctor_names_what_cannot_fire_or_load() {
    let sandbox = Sandbox::new();
    assert!(ClaudeCode.doctor(&sandbox.cli(), None).unwrap().problems.is_empty());
    let settings = json!({ "disableAllHooks": true, "hooks": { "Stopp": [{ "hooks": [] }] } });
    sandbox.write("home/settings.json", format!("{settings:#}"));
    sandbox.write("home/.claude.json", r#"{"mcpServers":{"good":{"command":"x"},"bad":{}}}"#);
    let diagnosis = ClaudeCode.doctor(&sandbox.cli(), None).unwrap();
    assert!(diagnosis.hooks.is_empty());
    insta::assert_snapshot!(sandbox.show(diagnosis.problems.join("\n")));
}

#[test]
fn only_an_edit_or_a_read_is_gateable_and_an_edit_must_name_its_file() {
    let parse = |tool: &str, input| {
        let payload = json!({ "hook_event_name": "PreToolUse", "tool_name": tool, "tool_input": input });
        ClaudeCode
            .parse(payload.to_string().as_bytes())
            .map(|call| (call.operation, call.gateable, call.edits))
    };
    let file = || json!({ "file_path": "a" });
    assert_eq!(parse("MultiEdit", file()).unwrap(), (HookOperation::Edit, true, vec!["a".into()]));
    assert_eq!(parse("Read", file()).unwrap(), (HookOperation::Read, true, vec![]));
    assert_eq!(parse("Bash", file()).unwrap(), (HookOperation::Shell, false, vec![]));
    assert_eq!(parse("mcp__files__write", file()).unwrap(), (HookOperation::Other, false, vec![]));
    assert!(parse("NotebookEdit", file()).is_err());
    assert!(parse("Write", json!({ "file_path": "" })).is_err());
}
