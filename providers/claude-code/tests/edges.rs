//! The less travelled paths of the provider, through its public interface.

use std::fs;

use pinspike_claude_code::ClaudeCode;
use pinspike_contract::{
    Auth, AuthState, Deployer, Deployment, Event, Installation, Intent, Meter, Provider, Refusal, Result,
    Seed, Transcript, TurnState,
};
use pinspike_kit::profiles::Profiles;
use serde_json::{Value, json};
use tempfile::TempDir;

fn home(files: &[(&str, &str)]) -> (TempDir, Installation) {
    let folder = tempfile::tempdir().unwrap();
    for (name, text) in files {
        let path = folder.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }
    let cli = Installation::new(ClaudeCode.identity(), folder.path()).with_program("no-such-program");
    (folder, cli)
}

fn read(records: &[Value]) -> Transcript {
    let text: String = records.iter().map(|record| format!("{record}\n")).collect();
    let (_folder, cli) = home(&[("s.jsonl", &text)]);
    ClaudeCode.read(&cli.home().join("s.jsonl"), 0).unwrap()
}

fn user(content: Value) -> Value {
    json!({ "type": "user", "sessionId": "s", "cwd": "/w", "message": { "content": content } })
}

fn assistant(stop_reason: &str, block: Value) -> Value {
    json!({ "type": "assistant", "message": { "stop_reason": stop_reason, "content": [block] } })
}

fn deploy(cli: &Installation, body: &str, dry_run: bool) -> Result<Deployment> {
    let file = cli.home().join("pinspike.toml");
    fs::write(&file, format!("[profiles.p]\nagent = 'claude-code'\nconfig_dir = '.'\n{body}")).unwrap();
    ClaudeCode.deploy(cli, Profiles::load(&file)?.named("p")?, dry_run)
}

#[test]
fn a_turn_ends_only_at_its_last_text_or_its_duration() {
    let text = || json!({ "type": "text", "text": "a" });
    for (last, state) in [
        (assistant("end_turn", text()), TurnState::Idle),
        (assistant("end_turn", json!({ "type": "thinking", "thinking": "a" })), TurnState::Working),
        (assistant("tool_use", text()), TurnState::Working),
        (json!({ "type": "system", "subtype": "api_error" }), TurnState::Working),
    ] {
        assert_eq!(read(&[user("hi".into()), last.clone()]).state, state, "{last}");
    }
}

#[test]
fn the_services_own_tools_are_paired_and_only_an_unknown_block_is_skipped() {
    let blocks = [
        json!({ "type": "redacted_thinking" }),
        json!({ "type": "server_tool_use", "id": "t", "name": "search", "input": {} }),
        json!({ "type": "web_search_tool_result", "tool_use_id": "t", "content": "found" }),
        json!({ "type": "from_the_future" }),
    ];
    let chat = read(&blocks.map(|block| assistant("tool_use", block)));
    let call = Event::Tool {
        text: "{}".into(),
        name: "search".into(),
        call_id: "t".into(),
        output: Some("found".into()),
    };
    assert_eq!((chat.events, chat.skipped), (vec![call], 1));
}

#[test]
fn a_picture_alone_is_a_prompt() {
    let chat = read(&[user(json!([{ "type": "image" }]))]);
    assert_eq!((chat.events, chat.state), (vec![Event::User { text: String::new() }], TurnState::Working));
}

#[test]
fn only_transcripts_are_metered() {
    let response = r#"{"type":"assistant","message":{"id":"m","usage":{"output_tokens":7}}}"#;
    let (_folder, cli) = home(&[("projects/p/tool-results/a.txt", response), ("projects/p.jsonl/b", "")]);
    assert_eq!(ClaudeCode.usage(cli.home(), None).unwrap().tokens.responses, 0);
}

#[test]
fn a_command_is_one_line_that_starts_with_a_name() {
    let (_folder, cli) = home(&[]);
    for text in ["status", "/", "/ status", "/status\n!ls"] {
        let error = ClaudeCode.recipe(&cli, &Intent::Command(text.into()), TurnState::Idle).unwrap_err();
        assert_eq!(error.refusal(), Some(Refusal::UnsafeText), "{text}");
    }
}

#[test]
fn a_sound_state_file_lets_the_binary_be_asked() {
    let script = r#"[ "$2" = logout ] && rm "$CLAUDE_CONFIG_DIR/.claude.json"
        [ -e "$CLAUDE_CONFIG_DIR/.claude.json" ] && echo '{"loggedIn":true}' && exit
        echo '{"loggedIn":false}'; exit 1"#;
    let (folder, cli) = home(&[(".claude.json", "{}"), ("fake.sh", script)]);
    let cli = cli.with_program("sh").with_launcher_argument(folder.path().join("fake.sh").to_str().unwrap());
    assert_eq!(ClaudeCode.status(&cli).unwrap().state, AuthState::In);
    assert_eq!(ClaudeCode.logout(&cli).unwrap().state, AuthState::Out);
}

#[test]
fn a_matcher_or_a_setting_of_the_wrong_form_is_refused() {
    let (_folder, cli) = home(&[]);
    let hook =
        |matcher| format!("hooks = [{{ event = 'PreToolUse', matcher = '{matcher}', command = 'x' }}]");
    deploy(&cli, &hook("*"), true).unwrap();
    for (body, cause) in [
        (&*hook("*.rs"), "is not a valid regular expression"),
        ("mcp_servers.a.command = ['x']", "`command` must be a string"),
        ("mcp_servers.a = { command = 'x', args = '-y' }", "`args` must be a list of strings"),
    ] {
        assert!(deploy(&cli, body, true).unwrap_err().to_string().ends_with(cause), "{body}");
    }
}

#[test]
fn a_deploy_takes_the_state_files_lock_and_a_dry_run_does_not() {
    let (_folder, cli) = home(&[]);
    let (lock, body) = (cli.home().join(".claude.json.lock"), "mcp_servers.a.command = 'x'");
    fs::create_dir(&lock).unwrap();
    fs::File::open(&lock).unwrap().set_modified(std::time::UNIX_EPOCH).unwrap();
    deploy(&cli, body, true).unwrap();
    assert!(lock.exists());
    deploy(&cli, body, false).unwrap();
    assert!(!lock.exists());
}

#[test]
fn a_server_of_the_users_own_is_not_overwritten() {
    let (_folder, cli) = home(&[(".claude.json", r#"{"mcpServers":{"a":{"command":"mine"}}}"#)]);
    let error = deploy(&cli, "mcp_servers.a.command = 'x'", false).unwrap_err();
    assert_eq!(error.refusal(), Some(Refusal::NotOurs));
}

#[test]
fn the_context_imports_an_agents_file_only_where_it_would_hide_it() {
    for (files, imports) in [
        (&["AGENTS.md"][..], true),
        (&["AGENTS.md", "CLAUDE.md"], false),
        (&["AGENTS.md", ".claude/CLAUDE.md"], false),
        (&[], false),
    ] {
        let ((_folder, cli), (workspace, _)) =
            (home(&[]), home(&Vec::from_iter(files.iter().map(|name| (*name, "")))));
        ClaudeCode
            .seed(&cli, &Seed { context: Some("Be brief.".into()), ..Seed::new(workspace.path()) })
            .unwrap();
        let context = fs::read_to_string(workspace.path().join("CLAUDE.local.md")).unwrap();
        assert!(context.contains("\nBe brief.\n"));
        assert_eq!(context.contains("\n@AGENTS.md\n"), imports, "{files:?}");
    }
}

#[test]
fn text_around_a_paste_is_kept_and_the_pastes_own_margins_are_not() {
    let paste = "<pasted_content id=\"1\">\npasted\n</pasted_content id=\"1\">";
    for (recorded, typed) in [(format!("\n\n{paste}\n"), "pasted"), (format!("a {paste} b"), "a pasted b")] {
        assert_eq!(read(&[user(recorded.into())]).events, [Event::User { text: typed.into() }]);
    }
}
