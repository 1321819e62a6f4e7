use pinspike_codex::Codex;
use pinspike_contract::{Bypass, Provider, Refusal, Result, Spawn};

use crate::sandbox::{Sandbox, write};

const CATALOG: &str = r#"echo '{"models": [
    {"slug": "old", "priority": 2, "visibility": "list", "default_reasoning_level": "high", "upgrade": {"model": "new"}},
    {"slug": "unlisted", "priority": 0, "visibility": "hide", "default_reasoning_level": "max"},
    {"slug": "new", "priority": 1, "visibility": "list", "default_reasoning_level": "low",
     "supported_reasoning_levels": [{"effort": "low"}, {"effort": "high"}]}]}'"#;

/// The arguments after the launcher, one a line.
fn argv(release: &str, config: &str, spawn: &Spawn) -> Result<String> {
    let sandbox = Sandbox::new();
    write(sandbox.config(), config);
    let cli = sandbox.cli(CATALOG).with_release(release.parse().unwrap());
    Ok(Codex.argv(&cli, spawn)?[2..].join("\n"))
}

fn refusal(release: &str, spawn: Spawn) -> Option<Refusal> {
    argv(release, "", &spawn).err()?.refusal()
}

#[test]
fn an_unattended_spawn_meets_no_dialog() {
    let spawn = Spawn {
        unattended: true,
        model: Some("old".into()),
        prompt: Some("login".into()),
        ..Spawn::default()
    };
    insta::assert_snapshot!(argv("0.177.4", "", &spawn).unwrap().replace("-c\n", "-c "), @r#"
    --ask-for-approval
    never
    --sandbox
    danger-full-access
    --no-daemon
    --model
    old
    -c project_doc_fallback_filenames=["AGENTS.local.md"]
    -c model_reasoning_effort="high"
    -c notice.model_migrations={ old = "new" }
    -c check_for_update_on_startup=false
    -c notice.hide_rate_limit_model_nudge=true
    --
    login
    "#);
}

#[test]
fn the_default_spawn_grants_nothing_and_keeps_the_users_fallback_names() {
    let config = "project_doc_fallback_filenames = ['TEAM.md']";
    insta::assert_snapshot!(argv("0.155.1", config, &Spawn::default()).unwrap().replace("-c\n", "-c "), @r#"
    -c project_doc_fallback_filenames=["TEAM.md", "AGENTS.local.md"]
    -c model_reasoning_effort="low"
    "#);
}

#[test]
fn an_effort_is_always_passed() {
    let own = "model = 'old'\nmodel_reasoning_effort = 'own'";
    for (config, unattended, model, asked, passed) in [
        ("", false, Some("unlisted"), None, "max"),
        ("", false, Some("unknown"), None, "medium"),
        (own, false, None, None, "own"),
        (own, true, None, None, "high"),
        (own, false, Some("new"), None, "low"),
        (own, false, Some("new"), Some("high"), "high"),
    ] {
        let spawn = Spawn {
            unattended,
            model: model.map(Into::into),
            effort: asked.map(Into::into),
            ..Spawn::default()
        };
        let argv = argv("0.154.0", config, &spawn).unwrap();
        assert!(argv.contains(&format!("model_reasoning_effort=\"{passed}\"")), "{spawn:?}: {argv}");
    }
    assert_eq!(
        refusal("0.154.0", Spawn { effort: Some("max".into()), ..Spawn::default() }),
        Some(Refusal::Unsupported)
    );
}

#[test]
fn a_retired_model_is_paired_with_the_successor_that_its_release_names() {
    let spawn = Spawn { model: Some("gpt-5.4-mini".into()), ..Spawn::default() };
    for (release, successor) in [("0.155.0", "gpt-5.6-luna"), ("1.0.0", "gpt-6-luna")] {
        assert!(argv(release, "", &spawn).unwrap().contains(&format!("\"gpt-5.4-mini\" = \"{successor}\"")));
    }
}

#[test]
fn a_bypass_level_is_granted_exactly_or_refused() {
    let level = |bypass| Spawn { bypass: Some(bypass), ..Spawn::default() };
    let flags =
        |release, bypass| argv(release, "", &level(bypass)).unwrap().split("\n-c").next().unwrap().to_owned();
    assert_eq!(flags("0.147.0", Bypass::Activate), "--approve-for-me");
    assert_eq!(flags("0.133.0", Bypass::NoSandbox), "--dangerously-bypass-approvals-and-sandbox");
    for (release, spawn) in [
        ("0.146.1", level(Bypass::Activate)),
        ("0.177.4", level(Bypass::Enable)),
        ("0.177.4", Spawn { unattended: true, ..level(Bypass::Activate) }),
    ] {
        assert_eq!(refusal(release, spawn), Some(Refusal::Unsupported));
    }
}

#[test]
fn text_that_would_not_arrive_as_text_is_refused() {
    let prompts = ["!rm -r x", "a\0b", &"x".repeat(128 << 10)]
        .map(|text| Spawn { prompt: Some(text.into()), ..Spawn::default() });
    let models =
        ["", "--oss", "new[high]"].map(|slug| Spawn { model: Some(slug.into()), ..Spawn::default() });
    for spawn in prompts.into_iter().chain(models) {
        assert_eq!(refusal("0.154.0", spawn), Some(Refusal::UnsafeText));
    }
    let longest = Spawn { prompt: Some("x".repeat((128 << 10) - 1)), ..Spawn::default() };
    assert!(argv("0.154.0", "", &longest).is_ok());
}

#[test]
fn unapproved_hooks_stop_an_unattended_spawn_only() {
    let sandbox = Sandbox::new();
    let hooks = r#"{"hooks": {"Stop": [{"hooks": [{"type": "command", "command": "true"}]}]}}"#;
    write(sandbox.home.join("hooks.json"), hooks);
    let cli = sandbox.cli("exit 1").with_release("0.154.0".parse().unwrap());
    let refused = Codex.argv(&cli, &Spawn { unattended: true, ..Spawn::default() }).unwrap_err();
    assert_eq!(refused.refusal(), Some(Refusal::UnapprovedHooks));
    assert!(Codex.argv(&cli, &Spawn::default()).is_ok());
}
