//! The user's own command in a room.

use std::process::Stdio;

use crate::registry::Registry;
use crate::scratch::{Outcome, Scratch, TARGET, eventually};

/// Runs a bash script in a room. `http METHOD PATH [BODY]` calls the stand-in's own endpoints.
fn exec(scratch: &Scratch, options: &str, script: &str) -> Outcome {
    let http = r#"http() {
        exec 3<> "/dev/tcp/127.0.0.1/${PINSPIKE_MODEL_URL##*:}"
        printf '%s /pinspike/%s HTTP/1.0\r\ncontent-length: %s\r\n\r\n%s' "$1" "$2" "${#3}" "$3" >&3
        tail -n 1 <&3; echo
    }
    ask() { codex exec --skip-git-repo-check --sandbox danger-full-access "$1" 2> /dev/null; }"#;
    scratch.write("test.sh", format!("{http}\n{script}"));
    Outcome::of(
        scratch
            .command(&format!("exec {TARGET} {options} -- bash test.sh"))
            .env("MINE", "let in")
            .env("SECRET", "kept out"),
    )
}

#[test]
fn the_command_runs_in_its_own_folder_with_the_release_on_path() {
    let scratch = Scratch::new();
    let outcome = exec(
        &scratch,
        "--pass-env MINE",
        r#"codex --version; ask hello; echo "$MINE, ${SECRET-no secret}" > left; exit 42"#,
    );
    let outcome = outcome.exits(42);
    assert_eq!(
        (outcome.stdout.as_str(), outcome.stderr.as_str()),
        (
            "codex-cli 0.154.0\nThis is the pinspike stand-in.\n",
            "evidence: target/pinspike/codex-0.154.0/exec/\n"
        )
    );
    assert_eq!(scratch.read("left"), "let in, no secret\n");
}

#[test]
fn a_signal_or_a_missing_command_gives_the_status_that_a_shell_would() {
    let scratch = Scratch::new();
    exec(&scratch, "", "kill -TERM $$").exits(143);
    scratch
        .run(&format!("exec {TARGET} -- no-such-command"))
        .exits(127)
        .says("cannot run \"no-such-command\"");
}

#[test]
fn a_script_gives_replies_shell_calls_patches_and_dropped_streams() {
    let scratch = Scratch::new();
    let script = r#"
        [[turn]]
        when = "build"
        steps = [
          "drop",
          { shell = "echo built > by-shell" },
          { patch = "*** Begin Patch\n*** Add File: by-patch\n+patched\n*** End Patch" },
          { say = "All done." },
        ]"#;
    scratch.write("turns.toml", script);
    let outcome = exec(&scratch, "--script turns.toml", "ask 'please build it'; http GET usage").exits(0);
    assert!(outcome.stdout.starts_with("All done.\n{\"responses\":3,"), "{}", outcome.stdout);
    assert_eq!([scratch.read("by-shell"), scratch.read("by-patch")], ["built\n", "patched\n"]);
}

#[test]
fn a_test_can_load_a_script_release_a_hold_and_read_the_requests() {
    let script = r#"
        http POST script $'[[turn]]\nstepz = []'
        http POST script $'[[turn]]\nsteps = ["hold", { say = "Released." }]' > /dev/null
        ask 'wait for me' &
        until http GET requests | grep -q '{"role":"user","text":"wait for me"}'; do sleep 0.01; done
        http GET usage
        http POST release > /dev/null
        wait"#;
    let lines = exec(&Scratch::new(), "", script).exits(0).stdout;
    let lines: Vec<_> = lines.lines().collect();
    assert!(lines[0].starts_with(r#"{"error":"script:2: unknown field `stepz`"#), "{lines:?}");
    assert_eq!(lines[1..], [r#"{"responses":0,"input":0,"cached_input":0,"output":0}"#, "Released."]);
}

#[test]
fn a_prompt_that_no_scripted_turn_matches_is_reported() {
    let scratch = Scratch::new();
    scratch.write("turns.toml", "[[turn]]\nwhen = 'build'\nsteps = [{ say = 'Built.' }]\n");
    exec(&scratch, "--script turns.toml", "ask biuld").says("no scripted turn matched the prompt \"biuld\"");
}

#[test]
fn a_mistake_in_a_script_names_the_line_and_runs_nothing() {
    let scratch = Scratch::new();
    scratch.write("turns.toml", "[[turn]]\nsteps = [\n  { sey = 'hello' },\n]\n");
    exec(&scratch, "--script turns.toml", "touch ran").exits(2).says("turns.toml:3: unknown variant `sey`");
    assert!(!scratch.path("ran").exists());
}

#[test]
fn nothing_outlives_an_exec_that_is_killed() {
    let scratch = Scratch::new();
    scratch
        .script("linger", r#"setsid -f tail -f "$HERE/linger"; touch started; exec tail -f "$HERE/linger""#);
    let mut run =
        scratch.command(&format!("exec {TARGET} -- ./linger")).stdout(Stdio::null()).spawn().unwrap();
    eventually("the command to start", || scratch.path("started").exists());
    run.kill().unwrap();
    run.wait().unwrap();
    eventually("the room to end", || scratch.processes().is_empty());
}

#[test]
fn only_a_failure_keeps_evidence_and_each_keeps_its_own() {
    let scratch = Scratch::new();
    assert_eq!(exec(&scratch, "--artifacts kept", "ask passing").exits(0).stderr, "");
    assert!(!scratch.path("kept").exists());
    for (prompt, folder) in [("first-prompt", "exec"), ("second-prompt", "exec~2")] {
        let folder = format!("kept/codex-0.154.0/{folder}");
        let script = format!(r#"ask {prompt}; echo mine > "$PINSPIKE_WORKSPACE/note"; exit 1"#);
        exec(&scratch, "--artifacts kept", &script).exits(1).says(&format!("evidence: {folder}/"));
        assert!(scratch.read(&format!("{folder}/requests.jsonl")).contains(prompt));
        assert_eq!(scratch.read(&format!("{folder}/root/work/note")), "mine\n");
        assert_eq!(scratch.files_named(&folder, "rollout-"), 1);
    }
}

#[test]
fn a_range_runs_the_command_on_each_release_and_ends_with_a_table() {
    let registry = Registry::with("oe-o");
    let command = "-- sh -c 'codex --version; codex login status 2> /dev/null | grep -q Not'";
    let expected = "codex-cli 9.0.0\ncodex-cli 9.1.0\ncodex-cli 9.3.0\n\n\
        codex 9.0.0  passes\n\
        codex 9.1.0  fails   exit 1  target/pinspike/codex-9.1.0/exec/\n\
        codex 9.3.0  passes\n";
    assert_eq!(registry.run(&format!("exec codex@9.0.0..latest {command}")).exits(1).stdout, expected);
    registry.run("exec codex@9.0.0..latest -- true").exits(0);
    let interrupted = registry.run("exec codex@9.0.0..latest -- sh -c 'kill -INT $$'").exits(130);
    assert_eq!(interrupted.stdout, "\ncodex 9.0.0  interrupted\n");
}

#[test]
fn a_release_of_a_range_that_cannot_be_fetched_is_unmeasured() {
    let registry = Registry::with("ee");
    registry.before("pack", "case $spec in 9.0.*) exit 1 ;; esac");
    registry.run("exec codex@9.0.0..latest -- true").exits(3).says("9.0.0  unmeasured").says("9.1.0  passes");
}

#[test]
fn what_a_command_writes_is_kept_or_reported_as_lost() {
    let (scratch, elsewhere) = (Scratch::new(), Scratch::new());
    scratch.script("write", r#"mkdir -p "${1%/*}"; echo kept > "$1"; echo gone > /tmp/unnamed; mktemp"#);
    for name in ["report.xml", "new/folder/report.xml"] {
        let outcome =
            Outcome::of(scratch.command(&format!("exec {TARGET} -- ./write")).arg(elsewhere.path(name)));
        outcome.exits(0).says("lost with the room: /tmp/unnamed;");
        assert_eq!(elsewhere.read(name), "kept\n");
    }
    for folder in ["/tmp", "/var/tmp"] {
        let file = tempfile::NamedTempFile::new_in(folder).unwrap().into_temp_path();
        std::fs::remove_file(&file).unwrap();
        let write = format!("exec {TARGET} -- sh -c 'echo kept > {}'", file.file_name().unwrap().display());
        Outcome::of(scratch.command(&write).current_dir(folder)).exits(0);
        assert_eq!(std::fs::read_to_string(&file).unwrap(), "kept\n");
    }
}
