//! Under `--stock`, Codex runs as its users run it.

use serde_json::Value;

use crate::scratch::{Scratch, TARGET};
use crate::stand_in::SAVE_REQUESTS;

const CORE: [&str; 7] = [
    "keys.interrupt",
    "keys.reply",
    "rollout.conversation",
    "rotation.follow",
    "spawn.unattended",
    "trust.seeded",
    "usage.totals",
];

const DAEMON: &str = r#"# Which login does a session have, and does a daemon serve it?
# Users have both.
open codex
wait ready
submit hello
wait turn-end
run sh -c 'codex login status 2>&1; grep -qas "app[-]server" /proc/[0-9]*/cmdline && echo daemon || echo alone'
value $login $served if stdout ~using (?<login>\w+)\n(?<served>\w+)
"#;

/// The evidence is that of the very runs in which the guarantees held.
fn core_guarantees_hold_on(release: &str, daemon: &str) {
    let (scratch, only) = (Scratch::new(), CORE.join(" --only "));
    let command = format!("check codex@{release} --stock --require-sealed --format json --only {only}");
    let mut results = scratch.run(&command).exits(0).results();
    results.sort();
    assert_eq!(results, CORE.map(|check| format!("{check} ok holds")));

    let evidence = format!("target/pinspike/codex-{release}/rollout.conversation");
    let screen = scratch.read(&format!("{evidence}/terminal-1.txt"));
    let footer = screen.rsplit('›').next().unwrap();
    assert!(footer.contains(" · /") && !footer.contains("Ready"), "not the default footer:\n{screen}");
    // Only a WebSocket's requests have a type, or continue a response.
    let requests = scratch.read(&format!("{evidence}/requests.jsonl"));
    let requests: Vec<Value> = requests.lines().map(|line| line.parse().unwrap()).collect();
    assert!(requests.iter().all(|request| request["type"] == "response.create"));
    assert!(requests.iter().any(|request| request["previous_response_id"].is_string()));

    let files = scratch.files(&evidence);
    let (_, rollout) = files.iter().find(|(path, _)| path.to_string_lossy().contains("/rollout-")).unwrap();
    assert!(String::from_utf8_lossy(rollout).contains(r#""model_provider":"openai""#));

    scratch.write("daemon.spike", DAEMON);
    let tried =
        scratch.run(&format!("try daemon.spike codex@{release} --stock --format json")).exits(0).json();
    assert_eq!(tried["results"][0]["value"], format!("ChatGPT {daemon}"));
}

#[test]
fn the_core_guarantees_hold_on_0_133_0() {
    core_guarantees_hold_on("0.133.0", "alone");
}

#[test]
fn the_core_guarantees_hold_on_0_154_0() {
    core_guarantees_hold_on("0.154.0", "alone");
}

#[test]
fn the_core_guarantees_hold_on_0_177_4_with_its_daemon() {
    core_guarantees_hold_on("0.177.4", "daemon");
}

/// Each refusal costs the WebSocket one of its tries. When they run out, Codex goes on over HTTP.
#[test]
fn a_socket_that_keeps_failing_gives_way_to_compressed_requests_with_the_login() {
    let scratch = Scratch::new();
    let script = r#"turn = [{ steps = [{ fail = "server-error", times = 6 }, { say = "Recovered." }] }]"#;
    scratch.write("model.toml", script);
    scratch.write("test.sh", format!("codex exec --skip-git-repo-check hello\n{SAVE_REQUESTS}"));
    scratch
        .run(&format!("exec {TARGET} --stock --script model.toml -- bash test.sh"))
        .exits(0)
        .says("Recovered.");
    let requests: Vec<Value> = serde_json::from_str(&scratch.read("requests.json")).unwrap();
    assert_eq!(requests[0]["headers"]["upgrade"], "websocket");
    assert_eq!(requests.last().unwrap()["headers"]["content-encoding"], "zstd");
    assert!(requests.iter().all(|request| request["headers"]["chatgpt-account-id"] == "made-up"));
}
