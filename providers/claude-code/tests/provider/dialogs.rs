//! What an unattended session is refused for, and what only looks like a cause.

use pinspike_claude_code::ClaudeCode;
use pinspike_contract::{Provider, Result, Seed, Spawn};
use serde_json::json;

use crate::sandbox::Sandbox;

fn unattended(sandbox: &Sandbox) -> Result<Vec<String>> {
    let cli = sandbox.cli().with_workspace(sandbox.path("work"));
    ClaudeCode.argv(&cli, &Spawn { unattended: true, ..Spawn::default() })
}

fn with_instructions(name: &str, text: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    for (name, text) in
        [("out side.md", "Far."), ("out_side.md", "Far."), ("blank.md", " "), ("work/near.md", "Near.")]
    {
        sandbox.write(name, text);
    }
    sandbox.write(name, text);
    sandbox
}

#[test]
fn an_import_from_outside_is_refused_however_it_is_written() {
    for (name, text) in [
        ("work/CLAUDE.md", "\u{feff}@../out_side.md\r\n"),
        ("work/CLAUDE.local.md", "- **See @../out\\ side.md#part**"),
        ("work/.claude/CLAUDE.md", "> @../../out_side.md"),
        ("work/.claude/rules/a/b.md", "---\npaths: x\n---\n@../../../../out_side.md"),
        ("CLAUDE.md", "@out_side.md"),
    ] {
        let error = unattended(&with_instructions(name, text)).unwrap_err();
        assert!(error.refusal().is_some() && error.to_string().contains("side.md from outside"), "{error}");
    }
}

#[test]
fn what_is_no_import_from_outside_is_not_refused() {
    for text in [
        "@near.md and @CLAUDE.md",
        "`@../out_side.md`\n```\n@../out_side.md\n```\n<!-- @../out_side.md -->",
        "me@../out_side.md, @../missing.md @../blank.md @.. @",
    ] {
        unattended(&with_instructions("work/CLAUDE.md", text)).unwrap();
    }
}

#[test]
fn the_users_own_answer_or_exclusion_stands() {
    for answer in ["hasClaudeMdExternalIncludesApproved", "hasClaudeMdExternalIncludesWarningShown"] {
        let sandbox = with_instructions("work/CLAUDE.md", "@../out_side.md");
        let state = json!({ "projects": { sandbox.path("work").to_str().unwrap(): { answer: true } } });
        sandbox.write("home/.claude.json", state.to_string());
        unattended(&sandbox).unwrap();
    }
    let sandbox = with_instructions("CLAUDE.md", "@out_side.md");
    sandbox.write("home/settings.json", r#"{"claudeMdExcludes": ["**/CLAUDE.md"]}"#);
    unattended(&sandbox).unwrap();
}

#[test]
fn seed_writes_no_context_that_would_open_the_dialog() {
    let sandbox = with_instructions("work/AGENTS.md", "@../out_side.md");
    let seed = Seed { context: Some("Be brief.".into()), ..Seed::new(sandbox.path("work")) };
    assert!(ClaudeCode.seed(&sandbox.cli(), &seed).unwrap_err().to_string().contains("AGENTS.md imports"));
    assert!(!sandbox.path("work/CLAUDE.local.md").exists() && !sandbox.path("home/.claude.json").exists());
}

#[test]
fn a_rule_that_would_ask_denies() {
    let sandbox = Sandbox::with(&[("settings.json", r#"{"permissions": {"ask": ["Bash(git push:*)"]}}"#)]);
    assert!(unattended(&sandbox).unwrap().concat().contains(r#""EnterPlanMode","Bash(git push:*)"]"#));
}
