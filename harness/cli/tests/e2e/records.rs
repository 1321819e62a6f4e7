//! `record`, `check` and `init` over a folder of records.

use std::process::Stdio;

use crate::registry::Registry;
use crate::scratch::{RELEASE, Scratch, TARGET, eventually};

const FILE: &str = "records/codex/releases/9.0.0.json";
const COMPAT: &str = "records/codex/compat.md";

fn recorded(releases: &str) -> Registry {
    let registry = Registry::with(releases);
    registry.run("record").exits(0);
    registry
}

#[test]
fn in_an_empty_folder_check_uses_the_built_in_records_and_record_starts_its_own() {
    let (scratch, options) =
        (Scratch::new(), format!("{TARGET} --only trust.wording --only recipes.hazards"));
    scratch
        .run(&format!("check {options}"))
        .exits(0)
        .says("codex records: built in")
        .says("2 ok (sealed rooms)");
    assert!(!scratch.path("records").exists());

    scratch.run(&format!("record {options}")).exits(0).says("wrote records/codex/compat.md");
    let first = scratch.files("records");
    scratch.run(&format!("record {options}")).exits(0).says("2 ok");
    assert_eq!(scratch.files("records"), first);
    assert!(scratch.read(COMPAT).contains("| 0.154.0 | `Do you trust the contents of this directory?` |"));
    scratch.run(&format!("check {TARGET} --only trust.prompt")).exits(0).says("1 ok");
}

#[test]
fn a_changed_fact_fails_check_and_is_accepted_by_record() {
    let registry = recorded("e");
    registry.scratch.edit(FILE, r#""value": "stderr""#, r#""value": "stdout""#);
    let before = registry.scratch.files("records");
    registry.run("check").exits(1).says("stdout → stderr");
    assert_eq!(registry.scratch.files("records"), before);
    registry.run("record").exits(0).says("stdout → stderr");
    registry.run("check").exits(0);
}

#[test]
fn an_unrecorded_release_is_compared_with_the_nearest_below() {
    recorded("eo")
        .run("check codex@latest")
        .exits(1)
        .says("codex 9.0.0 → 9.1.0")
        .says("pinspike bisect codex login.status-stream 9.0.0 9.1.0");
}

#[test]
fn a_page_is_stale_once_it_or_a_value_has_changed_whatever_is_selected() {
    let scratch = Scratch::new();
    let options = format!("{TARGET} --only recipes.hazards");
    scratch.run(&format!("record {options} --only trust.wording")).exits(0);
    for (file, from, to) in [
        (COMPAT, "## Not measured", "## Edited"),
        (&format!("records/codex/releases/{RELEASE}.json"), "Do you", "Might you"),
    ] {
        scratch.edit(file, from, to);
        scratch.run(&format!("check {options}")).exits(1).says("stale  records/codex/compat.md");
        scratch.run(&format!("record {options}")).exits(0);
        scratch.run(&format!("check {options}")).exits(0);
    }
}

#[test]
fn a_check_that_this_pinspike_lacks_keeps_its_values_and_its_page_until_it_is_pruned() {
    let registry = recorded("e");
    let scratch = &registry.scratch;
    scratch.edit("records/codex/pins.toml", "checks = [", "checks = [\"was.*\", ");
    scratch.edit(FILE, r#""checks": {"#, r#""checks": {"was.once": {"value": "x"},"#);
    let about = r#"{"id": "was.once", "kind": "fact", "question": "Was it?", "why": "", "built_in": true},"#;
    scratch.edit("records/codex/checks.json", r#""checks": ["#, &format!(r#""checks": [{about}"#));
    registry.run("record").exits(0);
    registry.run("check").exits(0);
    assert!(scratch.read(FILE).contains("was.once") && scratch.read(COMPAT).contains("**Was it?**"));

    registry.run("record --prune").exits(0);
    assert!(!scratch.read(FILE).contains("was.once") && !scratch.read(COMPAT).contains("Was it?"));
}

/// As an older pinspike left it: a page in other words, and a pattern that now takes in more checks.
#[test]
fn upgrading_pinspike_alone_does_not_fail_a_gate() {
    let registry = recorded("e");
    registry.scratch.write(COMPAT, "# Codex compatibility\n\nAs it was once worded.\n");
    registry.scratch.edit("records/codex/pins.toml", "login.status-stream", "login.*");
    std::fs::remove_file(registry.scratch.path("records/codex/checks.json")).unwrap();
    let outcome = registry.run("check --format json").exits(0).says("checks that your records predate");
    assert_eq!(outcome.results(), ["login.status-stream ok stderr"]);

    registry.scratch.edit("records/codex/pins.toml", "checks = [", "checks = [\"recipes.hazards\", ");
    registry.run("check").exits(1).says("`pinspike record` adds them");
}

#[test]
fn a_partial_record_hides_no_baseline_and_a_release_below_them_all_has_one() {
    let registry = recorded("eeo");
    registry.scratch.edit("records/codex/pins.toml", "checks = [", "checks = [\"recipes.hazards\", ");
    registry.run("record codex@9.1.0 --only recipes.hazards").exits(0);
    registry
        .run("check codex@9.2.0 --only 'login.*'")
        .exits(1)
        .says("codex 9.0.0 → 9.2.0")
        .says("stderr → stdout");

    let registry = Registry::with("oe");
    registry.scratch.edit("records/codex/pins.toml", "[pins.\"9.0.0\"] # mine\n", "[pins.\"9.1.0\"]\n#");
    registry.run("record").exits(0);
    registry.run("check codex@9.0.0").exits(1).says("stderr → stdout");
}

#[test]
fn a_project_is_compared_with_its_own_pin_though_a_later_value_is_built_in() {
    let scratch = Scratch::new();
    scratch.run("init codex@0.133.0 --only flags.approve-for-me").exits(0);
    scratch
        .run(&format!("check {TARGET}"))
        .exits(1)
        .says("codex 0.133.0 → 0.154.0")
        .says("rejected → accepted");
}

#[test]
fn a_run_that_tries_nothing_fails() {
    for command in ["check", "record"] {
        Scratch::new()
            .run(&format!("{command} claude-code --only auth.flow"))
            .exits(3)
            .says("Nothing was proved");
    }
}

#[test]
fn a_value_cannot_make_the_junit_file_ill_formed() {
    let scratch = Scratch::new();
    scratch.write("spikes/codex/odd.spike", "# What?\nrun true\nvalue a\u{fffe}<b\u{ffff} if exit 0");
    scratch.run(&format!("check {TARGET} --only odd --junit junit.xml")).exits(1);
    assert!(scratch.read("junit.xml").contains("a\u{fffd}&lt;b\u{fffd}"), "{}", scratch.read("junit.xml"));
}

#[test]
fn records_saved_with_a_bom_and_crlf_mean_the_same_and_are_left_alone() {
    let registry = recorded("e");
    for file in [FILE, COMPAT, "records/codex/pins.toml"] {
        registry
            .scratch
            .write(file, format!("\u{feff}{}", registry.scratch.read(file).replace('\n', "\r\n")));
    }
    let before = registry.scratch.files("records");
    registry.run("check").exits(0);
    registry.run("record").exits(0);
    assert_eq!(registry.scratch.files("records"), before);
}

#[test]
fn a_run_that_measures_nothing_overwrites_nothing_and_a_wrapper_leaves_the_digest() {
    let registry = recorded("e");
    let before = registry.scratch.files("records");
    for (status, code) in [("kill -9 $$", 3), ("echo 'Not logged in' >&2", 0)] {
        registry
            .scratch
            .script("wrapper", &format!("[ $1 = --version ] && exec echo codex-cli 9.0.0\n{status}"));
        registry.run("record --bin wrapper --records records").exits(code);
        assert_eq!(registry.scratch.files("records"), before);
    }
}

#[test]
fn another_platforms_records_are_compared_with_but_not_written() {
    let registry = recorded("e");
    registry.scratch.edit(FILE, r#""platform": "linux"#, r#""platform": "plan9"#);
    std::fs::remove_file(registry.scratch.path(COMPAT)).unwrap();
    registry.run("check").exits(0).says("comparing with records from plan9");
    registry.run("record").exits(2).says("give --records a folder of its own");
}

#[test]
fn adding_a_check_to_a_history_runs_only_that_check() {
    let registry = Registry::with("eeo");
    registry.run("record codex@9.0.0..latest").exits(0);
    registry.scratch.edit("records/codex/pins.toml", "checks = [", "checks = [\"recipes.hazards\", ");
    assert_eq!(
        registry.run("record codex@9.0.0..latest --format json").exits(0).results(),
        ["recipes.hazards new holds"; 3]
    );
}

#[test]
fn a_writer_that_is_killed_leaves_whole_files_and_the_next_run_clears_up() {
    let registry = recorded(&"e".repeat(12));
    let staged = || registry.scratch.files_named("records", ".pinspike-new-");
    let mut run = registry
        .command("record codex@9.0.0..latest")
        .stdout(Stdio::null())
        .stderr(Stdio::null())
        .spawn()
        .unwrap();
    // A staged file lasts a moment, so the run may well end first; one is planted for that case.
    eventually("a write", || staged() > 0 || run.try_wait().unwrap().is_some());
    run.kill().unwrap();
    run.wait().unwrap();
    registry.scratch.write("records/codex/releases/.pinspike-new-planted", "{\"half\":");

    registry.run("list").exits(0);
    registry.run("record codex@9.0.0..latest").exits(0);
    assert_eq!((staged(), registry.scratch.files("records/codex/releases").len()), (0, 12));
}

#[test]
fn a_project_of_its_own_fails_only_on_the_checks_it_lists() {
    let scratch = Scratch::new();
    scratch
        .run(&format!("init {TARGET} --only 'login.status-{{chatgpt,api-key}}'"))
        .exits(0)
        .says("pinspike check --require-sealed");
    scratch.wrapper(r#"[ "$1" = login ] && exec "$CODEX" "$@" 2>&1"#);
    scratch.run("check").exits(0).says("codex records: records/codex").says("2 ok");
    scratch.run("check --bin wrapper").exits(0);

    scratch.edit("records/codex/pins.toml", "checks = [", "checks = [\"login.status-stream\",");
    scratch.run("check").exits(0).says("3 ok");
    scratch.run("check --bin wrapper").exits(1).says("stderr → stdout");
}

#[test]
fn a_fixture_that_is_deleted_is_recorded_afresh_though_one_is_built_in() {
    let scratch = Scratch::new();
    let (record, fixture) =
        ("record codex@0.154.0 --only login.status", "records/codex/fixtures/0.154.0/status.json");
    scratch.run(record).exits(0);
    std::fs::remove_file(scratch.path(fixture)).unwrap();
    scratch.run(record).exits(0).says(&format!("wrote {fixture}"));
}
