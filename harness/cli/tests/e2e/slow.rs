//! A slow binary gives the value on record or none, and never another.

use crate::scratch::{CODEX, Scratch};

/// The checks whose answer is that a key did, or did not, do something.
const CHECKS: &str = "--only 'keys.{esc,ctrl-c,steer}*' --only keys.interrupt --only keys.paste-enter";

/// Everything in one direction comes three seconds late.
fn results_with_late(direction: &str) -> Vec<String> {
    let scratch = Scratch::new();
    scratch.write("late.py", include_str!("late.py"));
    scratch.script(
        "wrapper",
        &format!(
            "[ -t 0 ] || exec '{0}' \"$@\"\nexec python3 \"$HERE/late.py\" {direction} 3 '{0}' \"$@\"",
            *CODEX
        ),
    );
    // The runs spend their time waiting, so all can go at once.
    let results =
        scratch.run(&format!("check codex --bin wrapper {CHECKS} --jobs 12 --format json")).results();
    let is_wrong = |result: &&String| !result.contains(" ok ") && !result.ends_with(" unmeasured");
    assert_eq!(Vec::from_iter(results.iter().filter(is_wrong)), [""; 0]);
    results
}

#[test]
fn late_input_gives_no_wrong_value() {
    assert!(results_with_late("input").contains(&"keys.esc-working ok interrupts".to_owned()));
}

#[test]
fn late_output_gives_no_wrong_value() {
    assert!(results_with_late("output").contains(&"keys.esc-working ok interrupts".to_owned()));
}

#[test]
fn a_key_that_does_nothing_is_shown_to_by_later_input() {
    let scratch = Scratch::new();
    scratch.write(
        "late.py",
        include_str!("late.py")
            .replace("keys = os.read(0, CHUNK)", "keys = os.read(0, CHUNK).replace(b'\\x03', b'')"),
    );
    scratch.script(
        "wrapper",
        &format!(
            "[ -t 0 ] || exec '{0}' \"$@\"\nexec python3 \"$HERE/late.py\" input 0 '{0}' \"$@\"",
            *CODEX
        ),
    );
    let outcome = scratch.run("check codex --bin wrapper --only 'keys.ctrl-c-*' --format json").exits(1);
    assert_eq!(
        outcome.results(),
        [
            "keys.ctrl-c-draft changed keeps",
            "keys.ctrl-c-idle changed ignored",
            "keys.ctrl-c-working changed ignored"
        ]
    );
}

#[test]
fn a_cli_that_is_too_slow_for_the_provider_does_not_break_it() {
    let scratch = Scratch::new();
    // The spike asks first, for itself, and then the provider does.
    scratch.wrapper(r#"[ "$1" = login ] && ! mkdir "$HERE/asked" 2> /dev/null && exec tail -f "$HERE/wrapper.source" > /dev/null"#);
    let outcome = scratch.run("check codex --bin wrapper --only login.status --deadline 5 --format json");
    assert_eq!(outcome.exits(3).says("did not finish within 5s").results(), ["login.status unmeasured"]);
}
