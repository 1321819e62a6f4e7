//! Seeding, and the state file that it shares with running sessions.

use std::fs::{self, File};
use std::process::Command;
use std::thread;
use std::time::{Duration, SystemTime};

use pinspike_claude_code::ClaudeCode;
use pinspike_contract::{Auth, AuthState, Provider, Result, Seed};
use serde_json::{Value, json};

use crate::sandbox::Sandbox;

const STATE: &str = "home/.claude.json";
const LOCAL: &str = "work/.claude/settings.local.json";

fn seed(sandbox: &Sandbox, workspace: &str) -> Result<usize> {
    ClaudeCode.seed(&sandbox.cli(), &Seed::new(sandbox.path(workspace))).map(|changed| changed.len())
}

fn projects(sandbox: &Sandbox) -> usize {
    serde_json::from_str::<Value>(&sandbox.read(STATE)).unwrap()["projects"].as_object().unwrap().len()
}

#[test]
fn a_folder_that_was_never_asked_about_becomes_trusted_and_no_other_byte_changes() {
    let sandbox = Sandbox::new();
    let state = |answer| {
        let entry = format!("{} : {{\"hasTrustDialogAccepted\" : {answer}}}", json!(sandbox.path("work")));
        format!(
            "\u{feff}{{\r\n \"n\": 1e3, \"hasCompletedOnboarding\": true,\r\n \"projects\": {{{entry}}}}}"
        )
    };
    sandbox.write(STATE, state(false));
    assert_eq!((seed(&sandbox, "work").unwrap(), seed(&sandbox, "work").unwrap()), (2, 0));
    assert_eq!(sandbox.read(STATE), state(true));
}

#[test]
fn twenty_seedings_at_once_lose_no_entry_and_leave_no_lock() {
    let sandbox = &Sandbox::new();
    thread::scope(|scope| {
        for number in 0..20 {
            sandbox.write(&format!("w {number}.é/file"), "");
            scope.spawn(move || seed(sandbox, &format!("w {number}.é")).unwrap());
        }
    });
    assert_eq!(projects(sandbox), 20);
    assert_eq!(fs::read_dir(sandbox.path("home")).unwrap().count(), 1);
}

#[test]
fn a_sessions_write_under_its_own_lock_is_kept_and_a_stale_lock_is_not_waited_for() {
    let sandbox = Sandbox::new();
    let lock = sandbox.path("home/.claude.json.lock");
    fs::create_dir(&lock).unwrap();
    thread::scope(|scope| {
        let seeding = scope.spawn(|| seed(&sandbox, "work").unwrap());
        thread::sleep(Duration::from_millis(100));
        assert!(!seeding.is_finished());
        sandbox.write(STATE, r#"{"projects":{"/theirs":{}}}"#);
        fs::remove_dir(&lock).unwrap();
    });
    assert_eq!(projects(&sandbox), 2);

    fs::create_dir(&lock).unwrap();
    File::open(&lock).unwrap().set_modified(SystemTime::now() - Duration::from_secs(60)).unwrap();
    assert_eq!(seed(&sandbox, "work").unwrap(), 0);
}

#[test]
fn attribution_is_switched_off_unless_the_user_or_the_repository_has_chosen() {
    let sandbox = Sandbox::new();
    let after_seeding = |before: &str| {
        sandbox.write(LOCAL, before);
        seed(&sandbox, "work").unwrap();
        sandbox.read(LOCAL)
    };
    assert_eq!(
        after_seeding(r#"{"model":"opus"}"#),
        r#"{"model":"opus","attribution":{"commit":"","pr":"","sessionUrl":false}}"#
    );
    let chosen = r#"{"attribution":{"commit":"Assisted"}}"#;
    assert_eq!(after_seeding(chosen), chosen);

    for arguments in [&["init", "--quiet"][..], &["add", "--force", "."]] {
        assert!(
            Command::new("git").current_dir(sandbox.path("work")).args(arguments).status().unwrap().success()
        );
    }
    assert_eq!(after_seeding("{}"), "{}");
}

#[test]
fn a_damaged_state_file_is_named_and_never_shown_to_the_binary() {
    let sandbox = Sandbox::new();
    sandbox.write(STATE, "{\n\"projects\": {,}}");
    let error = sandbox.show(seed(&sandbox, "work").unwrap_err());
    assert_eq!(error, "[ROOT]/home/.claude.json:2: not valid JSON: key must be a string");
    assert!(!sandbox.path("work/.claude").exists());
    assert_eq!(ClaudeCode.logout(&sandbox.cli()).unwrap().state, AuthState::Error);
}

#[test]
fn the_context_imports_an_agents_file_only_where_it_would_hide_it() {
    for (files, imports) in [
        (&["AGENTS.md"][..], true),
        (&["AGENTS.md", "CLAUDE.md"], false),
        (&["AGENTS.md", ".claude/CLAUDE.md"], false),
        (&[], false),
    ] {
        let sandbox = Sandbox::new();
        files.iter().for_each(|name| _ = sandbox.write(&format!("work/{name}"), ""));
        ClaudeCode
            .seed(
                &sandbox.cli(),
                &Seed { context: Some("Be brief.".into()), ..Seed::new(sandbox.path("work")) },
            )
            .unwrap();
        let context = sandbox.read("work/CLAUDE.local.md");
        assert!(context.contains("\nBe brief.\n"));
        assert_eq!(context.contains("\n@AGENTS.md\n"), imports, "{files:?}");
    }
}
