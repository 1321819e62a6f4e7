//! Other people's programs in the provider's place.

use crate::scratch::{Outcome, PINSPIKE, Scratch, TARGET};

/// An adapter that offers `usage` alone, and does `body` for it.
fn meter(body: &str, options: &str) -> (Scratch, Outcome) {
    let scratch = Scratch::new();
    scratch.script(
        "meter",
        &format!("[ \"$1\" = describe ] && exec echo '{{\"operations\": [\"usage\"]}}'\n{body}"),
    );
    let outcome = scratch.run(&format!("check {TARGET} --adapter ./meter {options}"));
    (scratch, outcome)
}

#[test]
fn an_adapter_may_offer_one_operation_and_the_rest_is_not_applicable() {
    let (_, outcome) = meter(
        &format!("exec '{PINSPIKE}' provider codex \"$@\""),
        "--only 'usage.{once,totals}' --only 'trust.seeded' --only spawn.argv --format json",
    );
    assert_eq!(
        outcome.exits(0).results(),
        ["trust.seeded n/a n/a", "usage.totals ok holds", "spawn.argv n/a n/a", "usage.once ok holds"]
    );
}

#[test]
fn a_wrong_answer_is_shown_beside_the_input_and_the_right_one() {
    let (scratch, outcome) =
        meter(r#"echo '{"responses": 1, "input": 2, "cached_input": 0, "output": 3}'"#, "--only usage.once");
    outcome
        .exits(1)
        .says("broken  usage.once")
        .says("input:")
        .says("expected:")
        .says(r#"got:        {"responses":1,"input":2"#);
    assert!(scratch.files_named("target/pinspike/codex-0.154.0/usage.once/root", "rollout-") > 0);
}

#[test]
fn an_adapter_may_leave_out_a_figure_but_not_all_and_every_failing_case_is_shown() {
    let without = format!("'{PINSPIKE}' provider codex \"$@\" | sed -E 's/\"responses\": ?[0-9]+,//g'");
    meter(&without, "--only usage.once").1.exits(0);
    meter("echo {}", "--only usage.once").1.exits(1).says("neither `input` nor `output`");
    let (_, outcome) = meter(r#"echo '{"output": 3}'"#, "--only usage.once");
    outcome.exits(1).says("the recording `usage`\n").says("the recording `usage`, with each file twice");
}

#[test]
fn a_projects_own_list_of_checks_does_not_let_an_adapter_pass_untried() {
    let (scratch, _) =
        meter(r#"echo '{"responses": 1, "input": 2, "cached_input": 0, "output": 3}'"#, "--only usage.once");
    scratch.run(&format!("init {TARGET} --only 'trust.*'")).exits(0);
    scratch.run("check --adapter ./meter --tier 1").exits(1).says("broken  usage.once");
    scratch.run("check --only usage.once").exits(2).says("list in records/codex/pins.toml leaves out");
    scratch.run("check --only usage.onec").exits(2).says("did you mean `usage.once`?");
}

#[test]
fn an_adapter_that_misbehaves_fails_with_what_it_printed() {
    let faults = [
        (
            r#"echo thinking; exec tail -f "$HERE/meter" > /dev/null"#,
            r#"did not finish within 3s; it printed "thinking""#,
        ),
        ("echo dying >&2; kill -SEGV $$", r#"was ended by a signal and printed "dying" on stderr"#),
        ("echo Traceback >&2; exit 1", r#"exited 1 and printed "Traceback" on stderr"#),
        ("yes chatter", r#"printed more than 16777216 bytes; it printed "chatter"#),
        ("printf 'total: \\033[31m12'", r#"printed "total: \u{1b}[31m12", which is not the JSON asked for"#),
    ];
    for (fault, message) in faults {
        let (scratch, outcome) = meter(fault, "--only usage.once --deadline 3");
        outcome.exits(1).says("broken  usage.once").says(message);
        assert_eq!(scratch.processes(), [""; 0]);
    }
}

#[test]
fn an_adapter_that_cannot_describe_itself_fails_every_check_of_it() {
    let outcome =
        Scratch::new().run(&format!("check {TARGET} --tier 1 --adapter 'echo hello' --format json"));
    let results = outcome.exits(1).says("hello describe").results();
    assert!(results.len() > 20 && results.iter().all(|line| line.ends_with(" broken")), "{results:?}");
}

#[test]
fn an_adapter_that_refuses_what_it_declared_is_broken() {
    for error in [r#""kind": "absent""#, r#""kind": "refused", "reason": "unsupported""#] {
        let answer = format!(r#"echo '{{"error": {{{error}, "message": "no"}}}}'; exit 2"#);
        meter(&answer, "--only usage.once").1.exits(1).says("broken  usage.once");
    }
}
