//! Green means that something was proved.

use crate::scratch::{RELEASE, Scratch, TARGET};

fn adapter(operations: &str, answer: &str) -> Scratch {
    let scratch = Scratch::new();
    scratch.script(
        "adapter",
        &format!("[ $1 = describe ] && exec echo '{{\"operations\": [{operations}]}}'\necho '{answer}'"),
    );
    scratch
}

#[test]
fn an_adapter_that_is_never_called_does_not_pass() {
    for (operations, selection) in [
        ("", "--tier 1"),
        ("\"describe\"", "--tier 1"),
        ("\"usage\"", "--only trust.wording --only spawn.argv"),
    ] {
        let outcome =
            adapter(operations, "{}").run(&format!("check {TARGET} --adapter ./adapter {selection}"));
        outcome.exits(3).says("no selected check calls an operation that the adapter declares");
    }
}

#[test]
fn an_adapter_that_only_says_that_it_logged_out_is_broken() {
    let outcome = adapter("\"logout\"", r#"{"state": "out"}"#)
        .run(&format!("check {TARGET} --adapter ./adapter --only 'login.*'"));
    outcome.exits(1).says("broken  login.logout");
}

#[test]
fn a_release_on_which_a_guarantee_can_no_longer_be_tried_is_not_pinned() {
    let scratch = Scratch::new();
    scratch.run("init claude-code@2.1.358 --only auth.flow --only auth.status").exits(0);
    scratch.edit("records/claude-code/releases/2.1.358.json", "\"n/a\"", "\"holds\"");
    scratch.run("repin claude-code 2.1.358").exits(1).says("holds → n/a").says("is not pinned");
}

#[test]
fn a_release_on_which_the_projects_own_tests_fail_is_not_pinned() {
    let scratch = Scratch::new();
    scratch.run("init codex@0.133.0 --only login.status-out").exits(0);
    scratch.script("tests", "codex --version | grep -q 0.133.0");
    scratch.write("spikes/codex/ours.spike", "# Do our tests pass?\ncd $PROJECT\nrun ./tests");
    scratch.run("record").exits(0).says("passes");
    scratch.run(&format!("repin codex {RELEASE}")).exits(1).says("passes → fails").says("is not pinned");
}
