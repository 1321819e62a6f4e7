//! The copies of a CLI that its SDKs bundle. `ci/gate.sh agents` runs the SDKs themselves.

use crate::scratch::{CODEX, Scratch, TARGET};

const BUNDLED: &str = "vendor/x86_64-unknown-linux-musl/bin/codex";

#[test]
fn a_bundled_copy_runs_the_rooms_release_and_is_left_as_it_was() {
    let scratch = Scratch::new();
    let copies = [
        format!("node_modules/@openai/codex-linux-x64/{BUNDLED}"),
        format!("node_modules/@scope/tool/node_modules/@openai/codex-linux-x64/{BUNDLED}"),
        format!("node_modules/.pnpm/@openai+codex@0.1.0-linux-x64/node_modules/@openai/codex/{BUNDLED}"),
        format!("packages/app/node_modules/@openai/codex-linux-x64/{BUNDLED}"),
        "env/lib/python3.12/site-packages/codex_cli_bin/bin/codex".to_owned(),
    ];
    scratch.write("env/pyvenv.cfg", "");
    copies.iter().for_each(|copy| scratch.script(copy, "echo bundled"));
    scratch.write("test.sh", copies.each_ref().map(|copy| format!("./{copy} --version\n")).concat());
    let before = scratch.files("");
    let outcome = scratch.run(&format!("exec {TARGET} -- sh test.sh")).exits(0);
    assert_eq!(outcome.stdout, "codex-cli 0.154.0\n".repeat(copies.len()));
    assert_eq!(scratch.files(""), before);
}

#[test]
fn a_wrapper_around_a_bundled_copy_does_not_call_itself() {
    let (scratch, copy) = (Scratch::new(), format!("node_modules/@openai/codex-linux-x64/{BUNDLED}"));
    scratch.script(&copy, "echo codex-cli 0.154.0");
    scratch.script("wrapper", &format!(r#"exec "$HERE/{copy}" "$@""#));
    scratch.run("exec codex --bin ./wrapper -- timeout 30 codex --version").exits(0).says("0.154.0");
}

#[test]
fn another_release_that_talks_to_the_stand_in_is_named_and_is_no_verdict() {
    let scratch = Scratch::new();
    let command = format!("-- '{}' exec --skip-git-repo-check hello", *CODEX);
    scratch.run(&format!("exec codex@0.133.0 {command}")).exits(126).says("ran codex 0.154.0, not 0.133.0");
    scratch.run(&format!("exec codex@0.133.0..0.133.0 {command}")).exits(3).says("unmeasured  exit 126");

    let claude = scratch.run("fetch claude-code@2.1.198").exits(0).stdout;
    scratch
        .run(&format!("exec claude-code@2.1.358 -- '{}' --print hello", claude.trim()))
        .exits(126)
        .says("ran claude-code 2.1.198, not 2.1.358");
}
