//! What the command line adds to the provider's operations: homes, profiles, tables and errors.

use std::process::Command;

use serde_json::json;

use crate::scratch::{Outcome, PINSPIKE, Scratch, TARGET, eventually};

const PROFILES: &str = r#"
[profiles.work]
agent = "codex"
config_dir = "work-home"
roots = ["code"]
billing_model = "per_token"
rates."gpt-6-astra" = { input = 2.0, cached_input = 0.5, output = 10.0 }
hooks = [{ event = "PreToolUse", matcher = "Read", command = "guard" }]
mcp_servers.docs = { command = "docs-server", env = { TOKEN = "a-secret" } }

[profiles.flat]
agent = "codex"
config_dir = "work-home"
"#;

/// A folder with profiles, and a `./codex` that prints its home and arguments.
fn project() -> Scratch {
    let scratch = Scratch::new();
    scratch.write("pinspike.toml", PROFILES);
    scratch.write("code/app/README", "");
    scratch.script(
        "codex",
        r#"[ "$1" = --version ] && exec echo codex-cli 0.154.0; [ "$1" = debug ] || echo "$CODEX_HOME" "$@""#,
    );
    scratch
}

#[test]
fn writing_needs_a_named_home_and_errors_come_as_json_too() {
    let scratch = project();
    for operation in ["seed code", "deploy", "login", "logout"] {
        scratch
            .run(&format!("provider codex {operation} --bin codex"))
            .exits(2)
            .says("name one with --home DIR or --profile NAME");
    }
    let refused = scratch
        .run("provider codex recipe interrupt --state idle --format json --home h --bin codex")
        .exits(2)
        .json();
    assert_eq!([&refused["error"]["kind"], &refused["error"]["reason"]], ["refused", "wrong-state"]);
    scratch.run("provider codex argv --home h --bin /bin/true").exits(2).says("not Codex");
}

#[test]
fn launch_picks_the_profile_by_its_roots() {
    let scratch = project();
    let launch = |folder: &str, options: &str| {
        let (config, binary) = (scratch.path("pinspike.toml"), scratch.path("codex"));
        let mut command = scratch.command(&format!("provider codex launch {options}"));
        Outcome::of(
            command.arg("--config").arg(config).arg("--bin").arg(binary).current_dir(scratch.path(folder)),
        )
    };
    launch("code/app", "--bypass activate").exits(0).says("/work-home --approve-for-me ");
    launch("code/app", "--bypass enable").exits(2).says("no equivalent");
    launch("", "").exits(2).says("roots");
}

#[test]
fn deploy_shows_no_secret_and_doctor_names_a_hook_that_cannot_fire() {
    let scratch = project();
    let preview =
        scratch.run("provider codex deploy --profile work --dry-run").exits(0).says("+[mcp_servers.docs]");
    assert!(!preview.stdout.contains("a-secret") && !scratch.path("work-home").exists());
    scratch.run("provider codex deploy --profile work").exits(0).says("changed ");
    assert_eq!(
        scratch.run("provider codex deploy --profile work --format json").exits(0).json()["changed"],
        json!([])
    );
    scratch
        .run("provider codex doctor --profile work --bin /nowhere")
        .exits(1)
        .says("untrusted")
        .says("problem")
        .says("credentials  n/a");
}

#[test]
fn usage_and_read_of_a_real_session() {
    let scratch = project();
    let session = r#"codex exec --skip-git-repo-check hello && mkdir work-home && cp -r "$CODEX_HOME/sessions" work-home"#;
    scratch.run(&format!("exec {TARGET} -- sh -c '{session}'")).exits(0);
    insta::assert_snapshot!(
        "usage",
        scratch.run("provider codex usage --profile work --since 1h").exits(0).stdout
    );
    assert_eq!(scratch.run("provider codex usage --profile flat --format json").json()["cost"], json!(null));
    assert_eq!(
        scratch.run("provider codex usage --home work-home --since 2999-01-01 --format json").json()["responses"],
        0
    );

    let transcript = scratch.run("provider codex locate . --profile work").exits(0).stdout;
    let chat = Outcome::of(scratch.command("provider codex read").arg(transcript.trim_end())).exits(0).stdout;
    assert!(
        chat.starts_with(
            "       user  hello\n  assistant  This is the pinspike stand-in.\n      state  idle"
        ),
        "{chat}"
    );
}

#[test]
fn twenty_seedings_at_once_lose_no_entry() {
    let scratch = Scratch::new();
    std::thread::scope(|scope| {
        for number in 0..20 {
            let scratch = &scratch;
            scratch.write(&format!("v1.{number} \"é\"/README"), "");
            scope.spawn(move || {
                scratch.run(&format!("provider codex seed 'v1.{number} \"é\"' --home home")).exits(0)
            });
        }
    });
    assert_eq!(scratch.read("home/config.toml").matches("trust_level = \"trusted\"").count(), 20);
}

#[test]
fn a_slow_cli_is_a_timeout_and_never_another_answer() {
    let scratch = project();
    scratch.script("slow", "exec sleep 60");
    scratch.script("slow-catalog", r#"[ "$1" = --version ] && exec echo codex-cli 0.154.0; exec sleep 60"#);
    scratch.run("provider codex deploy --profile work").exits(0);
    let slow = ["status", "logout", "login --force", "models", "doctor", "recipe interrupt", "argv"]
        .map(|call| (call, "slow"));
    for (call, binary) in slow.into_iter().chain([("argv", "slow-catalog")]) {
        let mut command =
            scratch.command(&format!("provider codex {call} --profile work --bin {binary} --format json"));
        let answer = Outcome::of(command.env("PINSPIKE_DEADLINE", "0.3")).exits(3).json();
        assert_eq!(answer["error"]["timed_out"], true, "{call}");
    }
}

#[test]
fn the_cli_does_not_outlive_an_operation_that_is_killed() {
    let scratch = Scratch::new();
    scratch.script("codex", r#"touch "$HERE/started"; tail -f "$HERE/codex""#);
    let mut status = scratch.command("provider codex status --home home --bin codex").spawn().unwrap();
    eventually("the CLI to start", || scratch.path("started").exists());
    status.kill().and_then(|()| status.wait()).unwrap();
    eventually("the CLI to end", || scratch.processes().is_empty());
}

#[test]
fn the_gate_in_the_docs_denies_every_spelling_of_its_file() {
    let docs = include_str!("../../../../docs/profiles.md");
    let scratch = Scratch::new();
    scratch.script("gate", docs.split_once("#!/bin/sh\n").unwrap().1.split_once("```").unwrap().0);
    std::os::unix::fs::symlink(".env", scratch.path("link")).unwrap();
    let folder = std::path::Path::new(PINSPIKE).parent().unwrap();
    let path = format!("{}:{}", folder.display(), std::env::var("PATH").unwrap());
    let denies = |file: &str| {
        let patch = format!("*** Begin Patch\n*** Add File: {file}\n+x\n*** End Patch");
        [("Bash", format!("apply_patch <<'EOF'\n{patch}\nEOF")), ("apply_patch", patch)].map(|(tool, command)| {
            let input = json!({ "command": command });
            let payload = json!({ "hook_event_name": "PreToolUse", "cwd": scratch.root(), "tool_name": tool, "tool_input": input });
            scratch.write("payload", payload.to_string());
            let mut gate = Command::new(scratch.path("gate"));
            gate.env("PATH", &path).stdin(std::fs::File::open(scratch.path("payload")).unwrap());
            Outcome::of(&mut gate).exits(0).stdout.contains("\"deny\"")
        })
    };
    for file in [".env", ".e\tnv", ".e\rnv", ".env/", ".env/.", ".env/x/..", ".env\u{a0}", "link"] {
        assert_eq!(denies(file), [true; 2], "{file:?}");
    }
    assert_eq!(denies("notes.txt"), [false; 2]);
}
