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

    scratch.run(&format!("record {options}")).exits(0).says("2 new");
    let first = scratch.files("records");
    scratch.run(&format!("record {options}")).exits(0).says("2 ok");
    assert_eq!(scratch.files("records"), first);
    assert!(scratch.read(COMPAT).contains("| 0.154.0 | `Do you trust the contents of this directory?` |"));
    scratch.run(&format!("check {TARGET} --only trust.prompt")).exits(1).says("`pinspike record` adds them");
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
fn a_stale_page_or_a_vanished_check_fails_whatever_is_selected() {
    let scratch = Scratch::new();
    let options = format!("{TARGET} --only recipes.hazards");
    scratch.run(&format!("record {options}")).exits(0);
    let edits = [
        (COMPAT.to_owned(), "## Not measured", "## Edited", "stale  records/codex/compat.md"),
        (
            format!("records/codex/releases/{RELEASE}.json"),
            r#""checks": {"#,
            r#""checks": {"was.once": {"value": "x"},"#,
            "no such check any more",
        ),
    ];
    for (file, from, to, message) in edits {
        scratch.edit(&file, from, to);
        scratch.run(&format!("check {options}")).exits(1).says(message);
        scratch.run(&format!("record {options}")).exits(0);
        scratch.run(&format!("check {options}")).exits(0);
    }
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
