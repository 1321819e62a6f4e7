//! What the command line adds to the provider's operations: homes, profiles, tables and errors.

use serde_json::json;

use crate::scratch::{Outcome, Scratch, TARGET};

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
