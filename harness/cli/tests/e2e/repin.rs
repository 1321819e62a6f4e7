//! `repin`, on the real binary, in a project that lists a few checks.

use std::process::Stdio;

use crate::scratch::{RELEASE, Scratch, eventually};

fn project() -> Scratch {
    let scratch = Scratch::new();
    scratch.run("init codex@0.133.0 --only rollout.prose --only login.status --only auth.status").exits(0);
    scratch.edit("records/codex/pins.toml", "format = 1", "# Ours.\nformat = 1");
    scratch
}

#[test]
fn a_release_that_holds_takes_the_old_pins_place() {
    let scratch = project();
    let outcome = scratch.run(&format!("repin codex {RELEASE} --replace 0.133.0")).exits(0);
    assert!(!outcome.stdout.contains("providers/"), "our own source is named outside our checkout");
    outcome
        .says("user_message → item_completed")
        .says("upgrade.resume: resumes")
        .says("upgrade.hook-trust: kept")
        .says("upgrade.read: holds")
        .says("upgrade.rollback: ")
        .says("is pinned in place of 0.133.0");

    let pins = scratch.read("records/codex/pins.toml");
    assert!(
        pins.starts_with("# Ours.") && pins.contains("[pins.\"0.154.0\"]") && !pins.contains("0.133.0"),
        "{pins}"
    );
    assert!(scratch.read("records/codex/fixtures/0.154.0/status.json").contains("Not logged in"));
    scratch.run("check").exits(0).says("codex 0.154.0: 3 ok");
}

#[test]
fn a_broken_guarantee_or_a_difference_under_stock_changes_nothing() {
    let faults = [
        (r#"[ "$1" = login ] && { echo 'Signed in'; exit 0; }"#, 1, "broken  login.status"),
        (
            r#"[ "$1" = login ] && ! grep -q animations "$HOME/.codex/config.toml" && exit 0"#,
            1,
            "holds by default, but broken with --stock",
        ),
    ];
    for (fault, code, message) in faults {
        let scratch = project();
        scratch.wrapper(fault);
        let before = scratch.files("records");
        scratch
            .run(&format!("repin codex {RELEASE} --bin wrapper --records records"))
            .exits(code)
            .says(message)
            .says("nothing was changed");
        assert_eq!(scratch.files("records"), before);
        assert!(scratch.path("target/pinspike/codex-0.154.0-stock/login.status/commands.txt").exists());
    }
}

#[test]
fn an_interrupted_repin_leaves_the_old_pins_and_records_whole() {
    let scratch = project();
    scratch.wrapper(r#"[ "$1" = exec ] && touch "$HERE/upgrading" && exec tail -f "$HERE/upgrading""#);
    let before = scratch.files("records");
    let mut run = scratch
        .command(&format!("repin codex {RELEASE} --bin wrapper --records records"))
        .stderr(Stdio::null())
        .spawn()
        .unwrap();
    eventually("the last of the live checks", || scratch.path("upgrading").exists());
    run.kill().unwrap();
    run.wait().unwrap();
    eventually("the rooms to end", || scratch.processes().is_empty());
    assert_eq!(scratch.files("records"), before);
}
