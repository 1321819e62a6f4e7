//! The gate can fail: wrappers change what the real binary does, and the right checks say so.

use crate::scratch::{Outcome, Scratch};

fn check_with(wrapper: &str, options: &str) -> (Scratch, Outcome) {
    let scratch = Scratch::new();
    scratch.wrapper(wrapper);
    let outcome = scratch.run(&format!("check codex --bin wrapper --tier 2 --format json {options}"));
    (scratch, outcome)
}

#[test]
fn a_wrapper_that_changes_nothing_passes() {
    let (_, outcome) = check_with("", "--only trust.prompt --only login.status-out");
    assert_eq!(outcome.exits(0).results(), ["login.status-out ok 1 Not logged in", "trust.prompt ok shown"]);
}

#[test]
fn a_wrapper_that_grants_trust_changes_the_prompt_and_fails_the_controls() {
    let grant = r#"set -- -c "projects={\"$PWD\"={trust_level=\"trusted\"}}" "$@""#;
    let (scratch, outcome) = check_with(
        grant,
        "--only 'trust.{prompt,config-entry,override-inline,seeded}' --only keys.paste-enter",
    );
    let expected = [
        "keys.paste-enter ok submits",
        "trust.config-entry unmeasured",
        "trust.override-inline unmeasured",
        "trust.prompt changed absent",
        "trust.seeded unmeasured",
    ];
    assert_eq!(outcome.exits(1).results(), expected);
    assert!(
        scratch
            .read("target/pinspike/codex-0.154.0/trust.prompt/terminal-1.cast")
            .starts_with(r#"{"version":2"#)
    );
}

const MOVED_STATUS: &str = r#"[ "$1 $2" = "login status" ] && { "$CODEX" "$@" 2>&1; exit 0; }"#;

#[test]
fn a_wrapper_that_moves_the_status_line_changes_facts_and_breaks_the_guarantee() {
    let (_, outcome) = check_with(MOVED_STATUS, "--only 'login.status*'");
    let expected = [
        "login.status-api-key ok 0 Logged in using an API key",
        "login.status-chatgpt ok 0 Logged in using ChatGPT",
        "login.status-corrupt changed 0 Error checking login status",
        "login.status-out changed 0 Not logged in",
        "login.status-stream changed stdout",
        "login.status broken broken",
    ];
    assert_eq!(outcome.exits(1).results(), expected);
}

#[test]
fn a_failure_can_be_acted_on_as_it_is_printed() {
    let scratch = Scratch::new();
    scratch.wrapper(MOVED_STATUS);
    let outcome = scratch
        .run("check --bin wrapper --only login.status-stream --only login.status --junit junit.xml")
        .exits(1);
    insta::assert_snapshot!(outcome.stdout);
    assert!(
        scratch.read("junit.xml").contains(r#"tests="2" skipped="0" failures="2" errors="0""#),
        "{}",
        scratch.read("junit.xml")
    );
}

#[test]
fn a_wrapper_that_hangs_is_unmeasured_and_is_ended() {
    let hang = r#"[ "$1" = --version ] || exec tail -f "$HERE/wrapper.source" > /dev/null"#;
    let (scratch, outcome) =
        check_with(hang, "--deadline 2 --only 'trust.{prompt,seeded}' --only login.status-out");
    let outcome = outcome.exits(3).says("timed out after 2s").says("login status` to exit");
    assert_eq!(
        outcome.results(),
        ["login.status-out unmeasured", "trust.prompt unmeasured", "trust.seeded unmeasured"]
    );
    assert_eq!(scratch.processes(), [""; 0]);
}

#[test]
fn a_wrapper_that_floods_is_unmeasured() {
    let flood = r#"[ "$1" = --version ] || exec cat /dev/zero"#;
    let (_, outcome) = check_with(flood, "--deadline 120 --only trust.prompt --only login.status-out");
    let outcome = outcome.exits(3).says("flooded its terminal").says("printed more than");
    assert_eq!(outcome.results(), ["login.status-out unmeasured", "trust.prompt unmeasured"]);
}

#[test]
fn a_wrapper_that_crashes_is_unmeasured_at_once() {
    let (_, outcome) =
        check_with(r#"[ "$1" = --version ] || { echo out of cheese; exit 7; }"#, "--only keys.ctrl-c-idle");
    assert_eq!(
        outcome.exits(3).says("exited with status 7").says("out of cheese").results(),
        ["keys.ctrl-c-idle unmeasured"]
    );
}

#[test]
fn a_daemon_that_a_wrapper_forks_does_not_outlive_the_run() {
    let fork = r#"setsid -f tail -f "$HERE/wrapper.source" > /dev/null 2>&1 && touch "$HERE/forked""#;
    let (scratch, outcome) = check_with(fork, "--only trust.wording");
    outcome.exits(0);
    assert!(scratch.path("forked").exists());
    assert_eq!(scratch.processes(), [""; 0]);
}

#[test]
fn repeats_that_disagree_are_unmeasured() {
    let fickle = r#"[ "$1" = login ] && mkdir "$HERE/once" 2> /dev/null && exec "$CODEX" "$@" 2>&1"#;
    let (_, outcome) = check_with(fickle, "--only login.status-stream --repeat 3");
    assert_eq!(outcome.exits(3).says("repeats disagree").results(), ["login.status-stream unmeasured"]);
}
