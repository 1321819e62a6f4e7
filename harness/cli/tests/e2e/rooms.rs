//! What a room keeps out and leaves behind, with and without namespaces, and whoever runs it.

use std::fs;
use std::net::TcpListener;
use std::os::unix::fs::PermissionsExt;
use std::os::unix::net::UnixListener;
use std::os::unix::process::CommandExt;
use std::process::{Child, Command, Stdio};

use pinspike_rig::room::signals;
use rustix::process::{Pid, Signal, kill_process, kill_process_group};

use crate::scratch::{CODEX, Outcome, PINSPIKE, Scratch, TARGET, eventually};

/// A wrapper that forks a daemon, says so, and hangs.
const STUCK: &str = r#"[ "$1" = --version ] || { setsid -f tail -f "$HERE/wrapper"; touch "$HERE/stuck"; exec tail -f "$HERE/wrapper"; } > /dev/null"#;

/// Starts a command as a shell starts a foreground job, even if the tests run as a background one.
pub fn in_foreground(command: &mut Command) -> Child {
    let restore = || {
        signals::restore_interrupts();
        Ok(())
    };
    // SAFETY: the closure only sets signals to their defaults.
    unsafe { command.pre_exec(restore) }.process_group(0).stderr(Stdio::null()).spawn().unwrap()
}

#[test]
fn a_listener_on_the_outer_loopback_cannot_be_reached() {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let scratch = Scratch::new();
    scratch.script(
        "connect",
        &format!("exec bash -c 'exec 3<> /dev/tcp/127.0.0.1/{}'", listener.local_addr().unwrap().port()),
    );
    Outcome::of(&mut Command::new(scratch.path("connect"))).exits(0);
    scratch.run(&format!("exec {TARGET} -- ./connect")).exits(1).says("Connection refused");
}

#[test]
fn the_outer_home_and_environment_are_not_picked_up_or_touched() {
    let scratch = Scratch::new();
    scratch.write("outer/.codex/AGENTS.md", "planted-in-a-file");
    scratch.write("outer/.codex/config.toml", "model = \"planted-model\"");
    scratch.wrapper(r#"env >> "$HERE/seen""#);
    let before = scratch.files("outer");
    let mut check = scratch.command("check --bin wrapper --only model.default --only context.global");
    check
        .env("HOME", scratch.path("outer"))
        .env("CODEX_HOME", scratch.path("outer/.codex"))
        .env("OPENAI_API_KEY", "planted-in-a-variable");
    Outcome::of(&mut check).exits(0);

    let requests = scratch.read("target/pinspike/codex-0.154.0/model.default/requests.jsonl");
    let seen = scratch.read("seen");
    assert!(
        !requests.contains("planted")
            && seen.contains("HOME=")
            && !seen.contains("planted")
            && !seen.contains("outer"),
        "{seen}"
    );
    assert_eq!(scratch.files("outer"), before);
}

#[test]
fn nothing_outlives_a_run_that_is_killed_or_interrupted_during_a_spike() {
    for interrupt in [|id| kill_process(id, Signal::KILL), |id| kill_process_group(id, Signal::INT)] {
        let scratch = Scratch::new();
        scratch.wrapper(STUCK);
        let mut record =
            scratch.command("record --bin wrapper --records records --only trust.prompt --deadline 600");
        let mut run = in_foreground(&mut record);
        eventually("the spike to start", || scratch.path("stuck").exists());
        assert_ne!(scratch.processes(), [""; 0]);
        interrupt(Pid::from_child(&run)).unwrap();
        run.wait().unwrap();
        eventually("the room to end", || scratch.processes().is_empty());
        assert!(!scratch.path("records").exists());
    }
}

/// Runs a script, whose `$PINSPIKE` cannot create namespaces, inside a sealed room.
fn without_namespaces(scratch: &Scratch, script: &str) -> Outcome {
    let helpers = r#"left() { grep -l '^tail' /proc/[0-9]*/cmdline 2> /dev/null | wc -l; }; rooms() { ls /var/tmp/pinspike-rooms-* | wc -l; }"#;
    scratch.script(
        "inner",
        &format!("echo 0 > /proc/sys/user/max_user_namespaces\nPINSPIKE='{PINSPIKE}'\n{helpers}\n{script}"),
    );
    scratch.run(&format!("exec {TARGET} -- unshare --map-root-user ./inner"))
}

#[test]
fn without_namespaces_the_values_are_the_same_and_the_run_says_so() {
    let scratch = Scratch::new();
    scratch.wrapper(r#"echo "$https_proxy" > "$HERE/proxy""#);
    let check = r#""$PINSPIKE" check --bin wrapper --format json --only 'trust.{prompt,seeded}' --only transcript.locate --only sandbox.network"#;
    let outcome = without_namespaces(&scratch, check).exits(0).says("isolation: unsealed");
    assert_eq!(
        outcome.results(),
        [
            "sandbox.network n/a",
            "trust.prompt ok shown",
            "trust.seeded ok holds",
            "transcript.locate ok holds"
        ]
    );
    assert_eq!(outcome.json()["isolation"], "unsealed");
    assert!(scratch.read("proxy").starts_with("http://127.0.0.1:"));
    without_namespaces(&scratch, &format!("{check} --require-sealed"))
        .exits(3)
        .says("rooms cannot be sealed here");
}

#[test]
fn without_namespaces_a_killed_run_leaves_no_process_and_no_room() {
    let scratch = Scratch::new();
    scratch.wrapper(STUCK);
    let script = r#"
        "$PINSPIKE" check --bin wrapper --only trust.prompt --deadline 600 &
        until [ "$(left)" = 2 ]; do sleep 0.01; done
        kill -9 $!
        for _ in $(seq 3000); do [ "$(left) $(rooms)" = "0 0" ] && break; sleep 0.01; done
        echo "$(left) $(rooms)"
        mkdir -p /var/tmp/pinspike-rooms-0/stale/home
        "$PINSPIKE" check codex --only recipes.hazards > /dev/null
        rooms"#;
    assert_eq!(without_namespaces(&scratch, script).exits(0).stdout, "0 0\n0\n");
}

#[test]
fn an_unprivileged_user_with_a_strict_umask_and_an_awkward_home_gets_the_same_values() {
    const NOBODY: u32 = 65534;
    let scratch = Scratch::new();
    // Linked or copied here, since the originals may be in a home that this user cannot enter.
    for (original, name) in [(PINSPIKE, "pinspike"), (CODEX.as_str(), "codex")] {
        if fs::hard_link(original, scratch.path(name)).is_err() {
            Outcome::of(Command::new("cp").arg(original).arg(scratch.path(name))).exits(0);
        }
    }
    fs::set_permissions(scratch.root(), fs::Permissions::from_mode(0o777)).unwrap();
    let run = "umask 077; ./pinspike check --bin ./codex --only 'trust.{prompt,seeded}' --only 'seed.*' --only deploy.merge --require-sealed";
    let mut command = Command::new("/bin/sh");
    command
        .args(["-c", run])
        .current_dir(scratch.root())
        .env_clear()
        .env("PATH", "/usr/local/bin:/usr/bin:/bin")
        .env("HOME", scratch.root());
    if rustix::process::getuid().is_root() {
        command.uid(NOBODY).gid(NOBODY);
    }
    Outcome::of(&mut command).exits(0).says("11 ok");
}

/// A scratch folder whose `home` has secrets, instructions, and a project at `home/project`.
fn with_home() -> Scratch {
    let scratch = Scratch::new();
    for name in [".ssh/key", "notes/diary", "CLAUDE.md", ".claude/CLAUDE.md"] {
        scratch.write(&format!("home/{name}"), "planted-at-home\n");
    }
    scratch.write("home/project/own", "own\n");
    scratch
}

/// pinspike, run in `folder` by the user whose home that is.
fn as_user(scratch: &Scratch, folder: &str, arguments: &str) -> Command {
    let cache = std::path::Path::new(&*CODEX).ancestors().find(|folder| folder.ends_with("releases"));
    let mut command = scratch.command(arguments);
    command.current_dir(scratch.path(folder)).env("HOME", scratch.path("home"));
    command.env("PINSPIKE_CACHE", cache.unwrap().parent().unwrap());
    command
}

/// Says what it can find and do outside its project.
const PROBE: &str = r#"
    grep -rls planted "$HERE/home" | grep -v probe
    find "$HERE" -exec test -S {} \; -print
    for folder in "$HERE" "$HERE/home" "${CODEX%/*}" /usr /etc /; do test -w "$folder" && echo "can write $folder"; done"#;

#[test]
fn a_command_and_an_adapter_reach_their_project_and_nothing_else_of_the_users() {
    let scratch = with_home();
    let _sockets =
        ["home/agent", "home/project/server"].map(|name| UnixListener::bind(scratch.path(name)).unwrap());
    let describe = r#"echo '{"operations": ["usage"]}'"#;
    scratch.script(
        "home/project/probe",
        &format!("CODEX='{}'\n{{ cat own; {PROBE}\n}} > seen; {describe}", *CODEX),
    );
    let runs =
        [format!("exec {TARGET} -- ./probe"), format!("check {TARGET} --adapter ./probe --only usage.once")];
    for run in runs {
        Outcome::of(&mut as_user(&scratch, "home/project", &run));
        assert_eq!(scratch.read("home/project/seen"), "own\n", "{run}");
        fs::remove_file(scratch.path("home/project/seen")).unwrap();
    }
    let allowed = format!("exec {TARGET} --allow ../notes --allow ../agent -- ./probe");
    Outcome::of(&mut as_user(&scratch, "home/project", &allowed)).exits(0);
    let seen = scratch.read("home/project/seen").replace(scratch.root().to_str().unwrap(), "");
    assert_eq!(seen, "own\n/home/notes/diary\n/home/agent\n");
    scratch.run(&format!("exec {TARGET} --allow missing -- true")).exits(2).says("--allow missing");
}

#[test]
fn the_home_is_closed_from_within_it_from_above_it_and_to_a_mere_mention() {
    let scratch = with_home();
    let search = r#"sh -c '! grep -rs planted "$0"'"#;
    for folder in ["home", ".", "/"] {
        let mut exec = as_user(&scratch, folder, &format!("exec {TARGET} -- {search}"));
        let prompt = format!("delete '{}'", scratch.path("home/notes").display());
        Outcome::of(exec.arg(scratch.path("home")).arg(prompt)).exits(0);
    }
    scratch.write("home/.claude/hook.js", "");
    let beside = format!("exec {TARGET} -- sh -c 'ls .claude' .claude/hook.js");
    assert_eq!(Outcome::of(&mut as_user(&scratch, "home", &beside)).exits(0).stdout, "hook.js\n");
    let named = Outcome::of(&mut as_user(&scratch, "home", &format!("exec {TARGET} -- cp notes/diary copy")));
    named.exits(0).says("is not a project");
    assert_eq!(scratch.read("home/copy"), "planted-at-home\n");
}

#[test]
fn claude_code_is_sent_the_projects_instructions_and_none_from_above() {
    let scratch = with_home();
    Scratch::new().run("fetch claude-code@2.1.358").exits(0);
    scratch.write("home/project/CLAUDE.md", "the-projects-own");
    let exec = "exec claude-code@2.1.358 -- sh -c 'claude --print hello; exit 1'";
    Outcome::of(&mut as_user(&scratch, "home/project", exec)).exits(1);
    let requests = scratch.read("home/project/target/pinspike/claude-code-2.1.358/exec/requests.jsonl");
    assert!(requests.contains("the-projects-own") && !requests.contains("planted-at-home"));
}

#[test]
fn a_subfolder_of_a_linked_worktree_reaches_its_top_and_its_repository() {
    let scratch = Scratch::new();
    let git = "git -c user.name=a -c user.email=a@example.invalid -c commit.gpgsign=false -C main";
    scratch.write("main/untracked", "");
    let setup =
        format!("{git} init -q && {git} commit -q --allow-empty -m Start && {git} worktree add -q ../linked");
    Outcome::of(Command::new("sh").args(["-c", &setup]).current_dir(scratch.root())).exits(0);
    scratch.write(
        "linked/sub/test.sh",
        "touch ../top && git add -A && git commit -qm Inside && ! test -e ../../main/untracked",
    );
    Outcome::of(
        scratch.command(&format!("exec {TARGET} -- sh test.sh")).current_dir(scratch.path("linked/sub")),
    )
    .exits(0);
    Outcome::of(Command::new("git").args(["log", "--all"]).current_dir(scratch.path("main"))).says("Inside");
}

#[test]
fn outside_a_repository_the_project_is_the_nearest_workspace_or_package() {
    let scratch = Scratch::new();
    scratch.write("stray/package/src/test.sh", "test -e ../../package.json");
    scratch.write("stray/package/package.json", "{}");
    for (outer, status) in [("{}", 1), (r#"{"workspaces": ["package"]}"#, 0)] {
        scratch.write("stray/package.json", outer);
        let mut exec =
            scratch.command(&format!("exec {TARGET} -- sh -c 'touch ../built || exit 2; sh test.sh'"));
        Outcome::of(exec.current_dir(scratch.path("stray/package/src"))).exits(status);
    }
}

#[test]
fn a_new_file_that_a_wrapper_writes_outside_is_reported_as_lost() {
    let (scratch, elsewhere) = (Scratch::new(), Scratch::new());
    let log = elsewhere.path("log").display().to_string();
    scratch.wrapper(&format!("echo called >> '{log}'"));
    let check = "check --bin wrapper --only login.status-out";
    scratch.run(check).exits(0).says(&format!("lost with the room: {log};"));
    Outcome::of(scratch.command(check).arg("--allow").arg(elsewhere.root())).exits(0);
    assert!(elsewhere.read("log").starts_with("called"));
}

#[test]
fn tools_in_the_home_run_without_the_credentials_beside_them() {
    let scratch = with_home();
    for secret in [
        ".pyenv/.env",
        ".pyenv/versions/3/pip.conf",
        ".nvm/v1/etc/npmrc",
        ".local/share/app/auth.json",
        ".local/share/env/pip.conf",
    ] {
        scratch.write(&format!("home/{secret}"), "planted");
    }
    for (tool, data) in
        [(".pyenv/shims/a", "versions/a"), (".nvm/v1/bin/b", "lib/b"), (".local/share/env/bin/c", "lib/c")]
    {
        scratch
            .script(&format!("home/{tool}"), &format!(r#"cat "$(dirname "$(readlink -f "$0")")/../{data}""#));
        let prefix = tool.rsplitn(3, '/').last().unwrap();
        scratch.write(&format!("home/{prefix}/{data}"), format!("{data}\n"));
    }
    fs::create_dir(scratch.path("home/.local/bin")).unwrap();
    std::os::unix::fs::symlink("../share/env/bin/c", scratch.path("home/.local/bin/c")).unwrap();
    scratch.script("home/project/probe", &format!("CODEX=/usr/\na; b; c; {PROBE}\ntrue"));
    let folders =
        [".pyenv/shims", ".nvm/v1/bin", ".local/bin"].map(|folder| scratch.path("home").join(folder));
    let path = std::env::join_paths(folders.into_iter().chain(["/usr/bin".into(), "/bin".into()])).unwrap();
    let outcome = Outcome::of(
        as_user(&scratch, "home/project", &format!("exec {TARGET} -- ./probe")).env("PATH", path),
    );
    assert_eq!(outcome.exits(0).stdout, "versions/a\nlib/b\nlib/c\n");
}

#[test]
fn cargo_and_npm_run_a_projects_tests() {
    let scratch = Scratch::new();
    scratch
        .write("Cargo.toml", "[package]\nname = \"a\"\nedition = \"2024\"\n[dependencies]\nshlex = \"2\"\n");
    scratch.write("src/lib.rs", "#[test] fn splits() { assert!(shlex::split(\"a b\").is_some()) }");
    scratch.write("package.json", r#"{"scripts": {"test": "cargo test --lib"}}"#);
    scratch.run(&format!("exec {TARGET} -- npm test")).exits(0).says("1 passed");
}

#[test]
fn a_check_cannot_write_to_the_cache_or_to_other_evidence() {
    let registry = crate::registry::Registry::with("e");
    let binary = registry.run("fetch").exits(0).stdout;
    let scratch = &registry.scratch;
    scratch.write("target/pinspike/codex-9.0.0/other.check/kept", "kept");
    scratch.write("target/pinspike/codex-9.0.0/login.status-stream/earlier", "");
    let attempts =
        r#"rm -rf "$HERE/target/pinspike" "$HERE/cache/releases" 2> /dev/null; touch "$HERE/tried""#;
    scratch.script(
        "wrapper",
        &format!("[ \"$1\" = login ] && {{ {attempts}; }}\nexec '{}' \"$@\"", binary.trim()),
    );
    registry.run("record --bin wrapper --records records").exits(0);
    assert!(scratch.path("tried").exists() && std::path::Path::new(binary.trim()).exists());
    assert_eq!(scratch.read("target/pinspike/codex-9.0.0/other.check/kept"), "kept");
    assert_eq!(scratch.files_named("target", "earlier"), 0);
}

/// Runs a script as root of a private mount namespace, in which `$PINSPIKE` is pinspike.
fn with_own_mounts(scratch: &Scratch, script: &str) -> Outcome {
    let mut command = Command::new("unshare");
    command.args(["--map-root-user", "--mount", "sh", "-ec", script]);
    Outcome::of(command.current_dir(scratch.root()).env("PINSPIKE", PINSPIKE))
}

#[test]
fn machine_wide_settings_are_hidden_from_a_sealed_room_and_stop_an_unsealed_one() {
    let scratch = Scratch::new();
    scratch.write("etc/codex/config.toml", "model = \"planted-model\"");
    scratch.wrapper("");
    let plant = "cp -a /etc/alternatives /etc/passwd etc 2> /dev/null || true; mount --bind etc /etc";
    let check =
        r#""$PINSPIKE" check --bin wrapper --format json --only model.default --only recipes.hazards"#;
    with_own_mounts(&scratch, &format!("{plant}; {check}")).exits(0);
    let unsealed = "mount -t tmpfs tmpfs /var/tmp; echo 0 > /proc/sys/user/max_user_namespaces";
    let plants = [(plant, "/etc/codex/config.toml"), ("touch /var/tmp/AGENTS.md", "/var/tmp/AGENTS.md")];
    for (plant, name) in plants {
        let outcome = with_own_mounts(&scratch, &format!("{unsealed}; {plant}; {check}")).exits(3).says(name);
        assert_eq!(outcome.results(), ["model.default unmeasured", "recipes.hazards ok holds"]);
    }
}

#[test]
fn a_masked_proc_is_named_as_the_cause() {
    let script =
        format!(r#"mount --bind /dev/null /proc/uptime; "$PINSPIKE" exec {TARGET} --require-sealed -- true"#);
    let outcome = with_own_mounts(&Scratch::new(), &script).exits(3).says("masks parts of it");
    assert!(!outcome.stderr.contains("user namespaces"));
}

#[test]
fn signals_that_the_parent_ignores_change_nothing() {
    let script =
        format!(r#"trap '' CHLD INT; exec "$0" exec {TARGET} --require-sealed -- sh -c 'kill -INT $$'"#);
    let scratch = Scratch::new();
    Outcome::of(Command::new("bash").args(["-c", &script, PINSPIKE]).current_dir(scratch.root())).exits(130);
}
