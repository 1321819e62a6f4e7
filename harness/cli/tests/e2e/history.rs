//! `diff`, `bisect` and `report`.

use serde_json::{Value, json};

use crate::registry::{CHECK, Registry};
use crate::scratch::{Outcome, Scratch, TARGET};

/// With no npm and an empty cache, an answer can only have come from the built-in records.
fn offline(arguments: &str) -> Outcome {
    Outcome::of(Scratch::new().command(arguments).env("PATH", "/nowhere").env("PINSPIKE_CACHE", "cache"))
}

fn boundary(found: &Value) -> Value {
    json!([found["last_before"], found["first_after"], found["from"], found["to"]])
}

#[test]
fn diff_answers_from_the_records_with_what_can_break_first() {
    let options = "diff codex 0.154.0 0.177.4 --only 'rotation.*' --only surface.subcommands";
    insta::assert_snapshot!("diff", offline(options).exits(1).stdout);
    insta::assert_snapshot!(
        "diff-markdown",
        offline(&format!("{options} --format markdown")).exits(1).stdout
    );
    let change = &offline(&format!("{options} --format json")).json()["changes"][0];
    assert_eq!([&change["check"], &change["from"], &change["to"]], ["rotation.new", "rotates", "asks"]);
    offline("diff codex 0.154.0 0.177.4 --only trust.prompt").exits(0).says("no change in 1 check");
}

#[test]
fn a_projects_records_lie_over_the_built_in_ones() {
    let scratch = Scratch::new();
    let offline = |arguments| {
        Outcome::of(scratch.command(arguments).env("PATH", "/nowhere").env("PINSPIKE_CACHE", "cache"))
    };
    offline("init codex@0.154.0 --only rotation.new").exits(0);
    offline("diff codex 0.154.0 0.177.4").exits(1).says("rotates → asks");
    offline("bisect codex rotation.new 0.133.0 0.177.4").exits(0).says("0.155.1 → 0.156.0");
    scratch.edit("records/codex/releases/0.154.0.json", "\"rotates\"", "\"ours\"");
    offline("diff codex 0.154.0 0.177.4").exits(1).says("ours → asks");
}

#[test]
fn a_gap_on_record_is_tried_again() {
    let registry = Registry::with("eo");
    registry.run("record codex@9.0.0..latest").exits(0);
    let mut file: Value =
        serde_json::from_str(&registry.scratch.read("records/codex/releases/9.1.0.json")).unwrap();
    (file["checks"], file["unmeasured"]) = (json!({}), json!({CHECK: "reason: the machine was busy"}));
    registry.scratch.write("records/codex/releases/9.1.0.json", file.to_string());
    registry.run("diff codex 9.0.0 9.1.0").exits(1).says("stderr → stdout");
}

#[test]
fn a_command_is_bisected_in_log2_of_the_range() {
    let registry = Registry::with(&format!("{}{}", "e".repeat(5), "o".repeat(12)));
    let command = r#"sh -c 'echo noise; [ -z "$(codex login status)" ]'"#;
    let found =
        registry.run(&format!("bisect codex 9.0.0 latest --format json -- {command}")).exits(0).json();
    assert_eq!(
        (boundary(&found), registry.downloads()),
        (json!(["9.4.0", "9.5.0", "passes", "fails"]), 2 + 4)
    );
    registry.run("bisect codex 9.0.0 latest -- true").exits(2).says("`passes` on both");
    registry.run("bisect codex 9.0.0 latest -- ./missing").exits(3).says("could not be run");
    registry.run("bisect codex 9.0.0 latest").exits(2).says("give a check or a command");
}

#[test]
fn the_report_replays_only_a_finished_run_that_gave_the_value_on_record() {
    let scratch = Scratch::new();
    let is_replayed = || {
        scratch
            .run(&format!("report {TARGET} --only trust.prompt"))
            .exits(0)
            .stdout
            .contains("\"terminal 1\"")
    };
    scratch.run(&format!("check {TARGET} --only trust.prompt")).exits(0);
    assert!(is_replayed());
    scratch.wrapper(r#"set -- -c "projects={\"$PWD\"={trust_level=\"trusted\"}}" "$@""#);
    scratch.run("check --bin wrapper --only trust.prompt").exits(1);
    assert!(!is_replayed());
}

#[test]
fn diff_says_why_it_takes_no_obligation() {
    offline("diff codex 0.154.0 0.177.4 --only auth.status").exits(2).says("select facts or guarantees");
}

#[test]
fn the_readme_shows_real_output() {
    let readme = std::fs::read_to_string("README.md").unwrap();
    let block = readme.split_once("```console\n$ pinspike ").unwrap().1.split_once("```").unwrap().0;
    let (arguments, shown) = block.split_once('\n').unwrap();
    assert_eq!(offline(arguments).stdout, shown);
}

#[test]
fn bisect_answers_from_the_records_and_lists_a_change_that_was_undone() {
    insta::assert_snapshot!("bisect", offline("bisect codex rotation.new 0.154.0 0.177.4").exits(0).stdout);
    let found = offline("bisect codex hooks.description-key 0.133.0 0.177.4 --format json").exits(0).json();
    let values: Vec<_> =
        found["boundaries"].as_array().unwrap().iter().map(|boundary| &boundary["to"]).collect();
    assert_eq!(values, ["rejected", "ignored"]);
}

#[test]
fn diff_measures_what_is_not_on_record_and_records_nothing() {
    let registry = Registry::with("eox");
    registry.run("record").exits(0);
    let before = registry.scratch.files("records");
    registry.run("diff codex 9.0.0 9.1.0").exits(1).says("stderr → stdout");
    registry.run("diff codex 9.0.0 9.2.0").exits(3).says("ended by a signal");
    assert_eq!(registry.scratch.files("records"), before);
}

#[test]
fn an_unrecorded_bisect_fetches_the_ends_and_log2_of_the_range() {
    let registry = Registry::with(&format!("{}{}", "e".repeat(11), "o".repeat(22)));
    let found = registry.run(&format!("bisect codex {CHECK} 9.0.0 latest --format json")).exits(0).json();
    assert_eq!(boundary(&found), json!(["9.10.0", "9.11.0", "stderr", "stdout"]));
    assert_eq!(registry.downloads(), 2 + 5);
}

#[test]
fn bisect_steps_round_releases_that_cannot_be_tried_and_says_so() {
    let registry = Registry::with("ee-xoo");
    let outcome =
        registry.run(&format!("bisect codex {CHECK} 9.0.0 9.5.0")).exits(0).says("**9.1.0 → 9.4.0**");
    outcome
        .says("in a release with no value: 9.2.0, 9.3.0")
        .says("Stepped round 9.2.0: `it has no")
        .says("Stepped round 9.3.0");
    registry.run(&format!("bisect codex {CHECK} 9.0.0 9.3.0")).exits(3).says("choose another end");
}

#[test]
fn a_history_explains_its_gaps_and_its_files_merge_by_union() {
    let whole = Registry::with("e-xo");
    whole.scratch.edit("records/codex/pins.toml", "checks = [", "checks = [\"recipes.hazards\", ");
    whole.run("record codex@9.0.0..latest").exits(3).says("9.1.0: skipped");
    let page = whole.scratch.read("records/codex/compat.md");
    assert!(page.contains("Releases with no package for this platform: 9.1.0."), "{page}");
    assert!(page.contains("(#loginstatus-stream) on 9.2.0; reason: "), "{page}");

    whole.run("record codex@9.3.0 --records shard").exits(0);
    assert_eq!(
        whole.scratch.read("shard/codex/releases/9.3.0.json"),
        whole.scratch.read("records/codex/releases/9.3.0.json")
    );
}

#[test]
fn the_report_needs_no_network_and_keeps_measured_text_as_text() {
    assert!(offline("report codex").exits(0).stdout.contains("\"rotation.new\""));

    let registry = Registry::with("e");
    registry.run("record").exits(0);
    registry.scratch.edit("records/codex/releases/9.0.0.json", "\"stderr", "\"</script><img src=x>");
    registry.run("report --output page.html").exits(0);
    let page = registry.scratch.read("page.html");
    assert!(page.contains(r"\u003cimg src=x\u003e") && !page.contains("<img"), "{page}");
}
