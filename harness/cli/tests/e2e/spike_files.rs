//! A project's own checks, written as text.

use serde_json::{Value, json};

use crate::registry::Registry;
use crate::scratch::{Outcome, Scratch, TARGET};

const FILE: &str = "spikes/codex/status/ours.stream.spike";
const STREAM: &str = "# Where is the <b>status</b>?\n# We read it.\n\nrun codex login status\n\n\
    value err if stderr logged in\nvalue out if stdout logged in\n";

/// Runs steps on the real binary.
fn play(steps: &str, options: &str) -> (Scratch, Outcome) {
    let scratch = Scratch::new();
    scratch.write("a.spike", format!("# What happens?\n{steps}"));
    let outcome = scratch.run(&format!("try a.spike {TARGET} {options}"));
    (scratch, outcome)
}

fn value(steps: &str) -> Value {
    play(steps, "--format json").1.exits(0).json()["results"][0]["value"].take()
}

#[test]
fn a_file_is_a_fact_like_any_other_with_no_entry_in_the_pins() {
    let registry = Registry::with("eeeo");
    let scratch = &registry.scratch;
    scratch.write(FILE, STREAM);
    registry.run("check").exits(1).says("new        ours.stream");
    registry.run("record").exits(0);
    let outcome = registry.run("check --format json --junit junit.xml").exits(0);
    assert_eq!(outcome.results(), ["login.status-stream ok stderr", "ours.stream ok err"]);
    assert!(scratch.read("junit.xml").contains("ours.stream"));
    assert!(scratch.read("target/pinspike/codex-9.0.0/ours.stream/commands.txt").contains("! Not logged in"));
    assert!(
        scratch.read("records/codex/compat.md").contains(r"**Where is the \<b\>status\</b\>?** We read it.")
    );
    registry.run("report").exits(0).says("\"ours.stream\"");
    registry.run("diff codex 9.0.0 latest --only 'ours.*'").exits(1).says("err → out");
    for check in ["ours.stream", FILE] {
        registry
            .run(&format!("bisect codex {check} 9.0.0 latest"))
            .exits(0)
            .says("changes at 9.3.0")
            .says(&format!("```\n{STREAM}```"));
    }
}

#[test]
fn values_are_trusted_until_the_steps_change_and_are_kept_until_they_are_pruned() {
    let registry = Registry::with("e");
    let scratch = &registry.scratch;
    scratch.write(FILE, STREAM);
    registry.run("record").exits(0);
    scratch
        .write(FILE, format!("\u{feff}{}", STREAM.replace("We read it", "Reworded").replace('\n', "\r\n")));
    registry.run("check").exits(0).says("2 ok");
    scratch.write(FILE, STREAM.replace("stderr logged", "stderr Not logged"));
    registry.run("check").exits(1).says("1 new, 1 ok");

    std::fs::remove_file(scratch.path(FILE)).unwrap();
    registry.run("record").exits(0);
    registry.run("check").exits(1).says("its file is gone");
    registry.run("record --prune").exits(0);
    registry.run("check").exits(0);
}

#[test]
fn every_mistake_is_named_before_anything_is_fetched() {
    let registry = Registry::with("e");
    for (name, text) in [
        ("codex/a", "# A?\nrun codex\nwiat exit 0"),
        ("codex/B", STREAM),
        ("codex/c", STREAM),
        ("codex/d/c", STREAM),
        ("codx/e", STREAM),
    ] {
        registry.scratch.write(&format!("spikes/{name}.spike"), text);
    }
    let outcome = registry.run("check").exits(2).says("spikes/codex/a.spike:3: there is no step `wiat`");
    outcome
        .says("B.spike: rename it")
        .says("spikes/codex/c.spike has the same name")
        .says("spikes/codx/e.spike: move it");
    assert_eq!(registry.downloads(), 0);
    registry.run("exec codex -- true").exits(0);
}

#[test]
fn a_step_that_waits_in_vain_shows_its_line_and_what_was_there() {
    let (_, outcome) = play(
        "start sh -c 'read a; echo got $$a; read b'\nsend one\nwait stdout two\nvalue a if exit 0",
        "--deadline 3",
    );
    outcome
        .exits(3)
        .says("a.spike:4: `wait stdout two`: timed out")
        .says("> one\n")
        .says("< got one")
        .says("  3  send one");
    let (_, outcome) = play("open sh -c 'echo on screen; read a'\nvalue a if screen never", "--deadline 3");
    outcome.exits(3).says("a.spike:3: `value a if screen never`: timed out").says("screen:     on screen");
    play("run true\nvalue a if stdout never", "--deadline 600").1.exits(3).says("the command has exited 0");
    play("run cat /dev/zero", "").1.exits(3).says("printed more than 16 MiB");
}

#[test]
fn a_failed_control_takes_the_value_away_and_each_run_has_a_fresh_room() {
    let steps = |word| {
        format!(
            "let NAME=a\ncontrol {word} with NAME=b\nrun touch $NAME\nvalue there if file a\nvalue missing otherwise"
        )
    };
    assert_eq!(value(&steps("missing")), "there");
    let (scratch, outcome) = play(&steps("there"), "");
    outcome.exits(3).says("the control failed: with NAME=b, it is `missing` and not `there`");
    assert!(scratch.read("target/pinspike/codex-0.154.0/a/control-1/commands.txt").starts_with("$ touch b"));
}

#[test]
fn a_captured_value_stays_one_argument_and_one_json_string() {
    let hostile = json!({"a": "two words\", \"b\": '$HOME' \\\n"});
    let steps = format!(
        "run cat line\nwait json {{\"a\":\"$a\"}}\nrun sh -c 'echo $#' sh $a\nwait stdout ~(?<count>\\d)\n\
         start cat\nsend {{\"b\":\"<$a>\"}}\nvalue $count if json {{\"b\":\"<$a>\"}}\n-- line --\n{hostile}"
    );
    assert_eq!(value(&steps), "1");
}

#[test]
fn signals_the_end_of_stdin_titles_and_variables_reach_the_command() {
    let script = "-- serve --\n#!/bin/sh\ntrap 'exit 7' TERM\nprintf '\\033]0;%s\\007up\\n' \"$WHO in ${PWD##*/}\"\nread a || exit 5\n";
    assert_eq!(
        value(&format!("start ./serve\nwait stdout up\nclose\nvalue $status if exit $status\n{script}")),
        "5"
    );
    assert_eq!(
        value(&format!(
            "start ./serve\nwait stdout up\nsignal TERM\nvalue $status if exit $status\n{script}"
        )),
        "7"
    );
    let steps = format!(
        "env WHO=me\ncd sub\nopen ../serve\nvalue $title if title ~(?<title>.+)\n{script}-- sub/file --"
    );
    assert_eq!(value(&steps), "me in sub");
}

#[test]
fn a_section_is_laid_over_the_rooms_config_and_a_held_turn_can_be_released() {
    let steps = "start codex exec --json hello\nclose\nwait held\nrelease\nwait turn-end\n\
        value $model if request ~\"model\":\"(?<model>[^\"]+)\n\
        -- ~/.codex/config.toml --\nmodel = 'ours'\n-- model.toml --\n[[turn]]\nsteps = ['hold']";
    assert_eq!(value(steps), "ours");
}

#[test]
fn only_a_file_that_names_the_project_can_write_there() {
    let scratch = Scratch::new();
    scratch.write("named.spike", "# Does it?\ncd $PROJECT\nrun touch made");
    scratch.write("unnamed.spike", format!("# Does it?\nrun touch '{}'", scratch.path("stray").display()));
    scratch.run(&format!("try named.spike {TARGET}")).exits(0).says("passes");
    scratch.run(&format!("try unnamed.spike {TARGET}")).exits(1).says("fails");
    assert_eq!([scratch.path("made").exists(), scratch.path("stray").exists()], [true, false]);
}

#[test]
fn init_leaves_an_example_that_runs_and_stays_out_of_the_gate() {
    for target in [TARGET, "claude-code@2.1.358"] {
        let (scratch, id) = (Scratch::new(), target.split('@').next().unwrap());
        let command = format!("try spikes/{id}/_example.spike");
        scratch.run(&format!("init {target} --only login.status-out")).exits(0).says(&command);
        assert_eq!(scratch.run(&format!("{command} --format json")).exits(0).results(), ["example new read"]);
        scratch.run("check").exits(0).says(": 1 ok");
    }
}
