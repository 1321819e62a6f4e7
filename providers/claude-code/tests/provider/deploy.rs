//! Deploying a profile, and checking on a home.

use std::fs;

use pinspike_claude_code::ClaudeCode;
use pinspike_contract::{Deployer, Deployment, Result};
use pinspike_kit::profiles::Profiles;
use serde_json::json;

use crate::sandbox::Sandbox;

fn deploy(sandbox: &Sandbox, body: &str) -> Result<Deployment> {
    deploy_or_preview(sandbox, body, false)
}

fn deploy_or_preview(sandbox: &Sandbox, body: &str, dry_run: bool) -> Result<Deployment> {
    let file = sandbox
        .write("pinspike.toml", format!("[profiles.p]\nagent = 'claude-code'\nconfig_dir = 'home'\n{body}"));
    ClaudeCode.deploy(&sandbox.cli(), Profiles::load(&file)?.named("p")?, dry_run)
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
fn a_matcher_or_a_setting_of_the_wrong_form_is_refused() {
    let sandbox = Sandbox::new();
    let hook =
        |matcher| format!("hooks = [{{ event = 'PreToolUse', matcher = '{matcher}', command = 'x' }}]");
    deploy_or_preview(&sandbox, &hook("*"), true).unwrap();
    for (body, cause) in [
        (&*hook("*.rs"), "is not a valid regular expression"),
        ("mcp_servers.a.command = ['x']", "`command` must be a string"),
        ("mcp_servers.a = { command = 'x', args = '-y' }", "`args` must be a list of strings"),
    ] {
        assert!(deploy_or_preview(&sandbox, body, true).unwrap_err().to_string().ends_with(cause), "{body}");
    }
}

#[test]
fn a_deploy_takes_the_state_files_lock_and_a_dry_run_does_not() {
    let sandbox = Sandbox::new();
    let (lock, body) = (sandbox.path("home").join(".claude.json.lock"), "mcp_servers.a.command = 'x'");
    std::fs::create_dir(&lock).unwrap();
    std::fs::File::open(&lock).unwrap().set_modified(std::time::UNIX_EPOCH).unwrap();
    deploy_or_preview(&sandbox, body, true).unwrap();
    assert!(lock.exists());
    deploy_or_preview(&sandbox, body, false).unwrap();
    assert!(!lock.exists());
}

#[test]
fn a_server_of_the_users_own_is_not_overwritten() {
    let sandbox = Sandbox::with(&[(".claude.json", r#"{"mcpServers":{"a":{"command":"mine"}}}"#)]);
    let error = deploy_or_preview(&sandbox, "mcp_servers.a.command = 'x'", false).unwrap_err();
    assert_eq!(error.refusal(), Some(pinspike_contract::Refusal::NotOurs));
}
