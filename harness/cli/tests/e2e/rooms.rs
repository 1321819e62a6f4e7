//! What a room keeps out and leaves behind, with and without namespaces, and whoever runs it.

use std::fs;
use std::net::TcpListener;
use std::os::unix::fs::PermissionsExt;
use std::os::unix::process::CommandExt;
use std::process::{Command, Stdio};

use rustix::process::{Pid, Signal, kill_process, kill_process_group};

use crate::scratch::{CODEX, Outcome, PINSPIKE, Scratch, TARGET, eventually};

/// A wrapper that forks a daemon, says so, and hangs.
const STUCK: &str = r#"[ "$1" = --version ] || { setsid -f tail -f "$HERE/wrapper"; touch "$HERE/stuck"; exec tail -f "$HERE/wrapper"; } > /dev/null"#;

#[test]
fn a_listener_on_the_outer_loopback_cannot_be_reached() {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let scratch = Scratch::new();
    scratch.script(
        "connect",
        &format!("exec bash -c 'exec 3<> /dev/tcp/127.0.0.1/{}'", listener.local_addr().unwrap().port()),
    );
    Outcome::of(&mut Command::new(scratch.path("connect"))).exits(0);
    scratch.run(&format!("exec {TARGET} -- ./connect")).exits(1).says("Connection refused");
}

#[test]
fn the_outer_home_and_environment_are_not_picked_up_or_touched() {
    let scratch = Scratch::new();
    scratch.write("outer/.codex/AGENTS.md", "planted-in-a-file");
    scratch.write("outer/.codex/config.toml", "model = \"planted-model\"");
    scratch.wrapper(r#"env >> "$HERE/seen""#);
    let before = scratch.files("outer");
    let mut check = scratch.command("check --bin wrapper --only model.default --only context.global");
    check
        .env("HOME", scratch.path("outer"))
        .env("CODEX_HOME", scratch.path("outer/.codex"))
        .env("OPENAI_API_KEY", "planted-in-a-variable");
    Outcome::of(&mut check).exits(0);

    let requests = scratch.read("target/pinspike/codex-0.154.0/model.default/requests.jsonl");
    let seen = scratch.read("seen");
    assert!(
        !requests.contains("planted")
            && seen.contains("HOME=")
            && !seen.contains("planted")
            && !seen.contains("outer"),
        "{seen}"
    );
    assert_eq!(scratch.files("outer"), before);
}

#[test]
fn nothing_outlives_a_run_that_is_killed_or_interrupted_during_a_spike() {
    for interrupt in [|id| kill_process(id, Signal::KILL), |id| kill_process_group(id, Signal::INT)] {
        let scratch = Scratch::new();
        scratch.wrapper(STUCK);
        let mut record =
            scratch.command("record --bin wrapper --records records --only trust.prompt --deadline 600");
        let mut run = record.process_group(0).stderr(Stdio::null()).spawn().unwrap();
        eventually("the spike to start", || scratch.path("stuck").exists());
        assert_ne!(scratch.processes(), [""; 0]);
        interrupt(Pid::from_child(&run)).unwrap();
        run.wait().unwrap();
        eventually("the room to end", || scratch.processes().is_empty());
        assert!(!scratch.path("records").exists());
    }
}

/// Runs a script, whose `$PINSPIKE` cannot create namespaces, inside a sealed room.
fn without_namespaces(scratch: &Scratch, script: &str) -> Outcome {
    let helpers = r#"left() { grep -l '^tail' /proc/[0-9]*/cmdline 2> /dev/null | wc -l; }; rooms() { ls /var/tmp/pinspike-rooms-* | wc -l; }"#;
    scratch.script(
        "inner",
        &format!("echo 0 > /proc/sys/user/max_user_namespaces\nPINSPIKE='{PINSPIKE}'\n{helpers}\n{script}"),
    );
    scratch.run(&format!("exec {TARGET} -- unshare --map-root-user ./inner"))
}

#[test]
fn without_namespaces_the_values_are_the_same_and_the_run_says_so() {
    let scratch = Scratch::new();
    scratch.wrapper(r#"echo "$https_proxy" > "$HERE/proxy""#);
    let check = r#""$PINSPIKE" check --bin wrapper --format json --only 'trust.{prompt,seeded}' --only transcript.locate --only sandbox.network"#;
    let outcome = without_namespaces(&scratch, check).exits(0).says("isolation: unsealed");
    assert_eq!(
        outcome.results(),
        [
            "sandbox.network n/a",
            "trust.prompt ok shown",
            "trust.seeded ok holds",
            "transcript.locate ok holds"
        ]
    );
    assert_eq!(outcome.json()["isolation"], "unsealed");
    assert!(scratch.read("proxy").starts_with("http://127.0.0.1:"));
    without_namespaces(&scratch, &format!("{check} --require-sealed"))
        .exits(3)
        .says("rooms cannot be sealed here");
}

#[test]
fn without_namespaces_a_killed_run_leaves_no_process_and_no_room() {
    let scratch = Scratch::new();
    scratch.wrapper(STUCK);
    let script = r#"
        "$PINSPIKE" check --bin wrapper --only trust.prompt --deadline 600 &
        until [ "$(left)" = 2 ]; do sleep 0.01; done
        kill -9 $!
        for _ in $(seq 3000); do [ "$(left) $(rooms)" = "0 0" ] && break; sleep 0.01; done
        echo "$(left) $(rooms)"
        mkdir -p /var/tmp/pinspike-rooms-0/stale/home
        "$PINSPIKE" check codex --only recipes.hazards > /dev/null
        rooms"#;
    assert_eq!(without_namespaces(&scratch, script).exits(0).stdout, "0 0\n0\n");
}

#[test]
fn an_unprivileged_user_with_a_strict_umask_and_an_awkward_home_gets_the_same_values() {
    const NOBODY: u32 = 65534;
    let scratch = Scratch::new();
    // Linked or copied here, since the originals may be in a home that this user cannot enter.
    for (original, name) in [(PINSPIKE, "pinspike"), (CODEX.as_str(), "codex")] {
        if fs::hard_link(original, scratch.path(name)).is_err() {
            Outcome::of(Command::new("cp").arg(original).arg(scratch.path(name))).exits(0);
        }
    }
    fs::set_permissions(scratch.root(), fs::Permissions::from_mode(0o777)).unwrap();
    let run = "umask 077; ./pinspike check --bin ./codex --only 'trust.{prompt,seeded}' --only 'seed.*' --only deploy.merge --require-sealed";
    let mut command = Command::new("/bin/sh");
    command
        .args(["-c", run])
        .current_dir(scratch.root())
        .env_clear()
        .env("PATH", "/usr/local/bin:/usr/bin:/bin")
        .env("HOME", scratch.root());
    if rustix::process::getuid().is_root() {
        command.uid(NOBODY).gid(NOBODY);
    }
    Outcome::of(&mut command).exits(0).says("8 ok");
}
