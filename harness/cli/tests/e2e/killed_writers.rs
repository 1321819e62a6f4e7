//! `seed` and `deploy`, killed after each change that they make to any file.
#![cfg(target_os = "linux")]

use std::collections::BTreeMap;
use std::os::unix::process::CommandExt;
use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::{fs, io, ptr};

use crate::scratch::{Outcome, Scratch};

/// Runs pinspike one system call at a time, and kills it once it has changed the files `changes`
/// times. Returns whether it got that far.
fn kill_after(scratch: &Scratch, arguments: &str, mut changes: usize) -> bool {
    let trace = |request, pid: libc::pid_t, signal: usize| {
        // SAFETY: these requests read and write no memory.
        match unsafe { libc::ptrace(request, pid, ptr::null_mut::<u8>(), signal) } {
            0 => Ok(()),
            _ => Err(io::Error::last_os_error()),
        }
    };
    let mut command = scratch.command(arguments);
    // SAFETY: the closure makes one system call, and allocates nothing.
    unsafe { command.stdout(Stdio::null()).pre_exec(move || trace(libc::PTRACE_TRACEME, 0, 0)) };
    let (mut seen, mut child) = (files(scratch), command.spawn().unwrap());
    let (pid, mut status) = (child.id().cast_signed(), 0);
    // SAFETY: `status` outlives the call.
    while unsafe { libc::waitpid(pid, &mut status, 0) } == pid && libc::WIFSTOPPED(status) {
        let now = files(scratch);
        changes -= usize::from(now != seen);
        if changes == 0 {
            child.kill().and_then(|()| child.wait()).unwrap();
            return true;
        }
        seen = now;
        trace(libc::PTRACE_SYSCALL, pid, 0).unwrap();
    }
    assert!(child.wait().is_err() && status == 0, "{arguments} ended with {status}");
    false
}

fn files(scratch: &Scratch) -> BTreeMap<PathBuf, String> {
    let text = |bytes: Vec<u8>| String::from_utf8_lossy(&bytes).replace(scratch.root().to_str().unwrap(), "");
    let all = ["home", "work"].into_iter().flat_map(|folder| scratch.files(folder));
    all.map(|(path, bytes)| (path, text(bytes))).collect()
}

/// After a kill at any step of `killed`, `next` must leave the files as it does after no kill.
fn recovers(prepare: impl Fn() -> Scratch, killed: &str, next: &str, meanwhile: impl Fn(&Scratch)) {
    let whole = prepare();
    for arguments in [killed, next] {
        whole.run(arguments).exits(0);
    }
    for step in 1.. {
        let scratch = prepare();
        if !kill_after(&scratch, killed, step) {
            assert!(step > 8, "only {step} steps were seen");
            break;
        }
        // Claude Code's lock would keep the next run waiting for ten seconds.
        let _ = fs::File::open(scratch.path("home/.claude.json.lock"))
            .map(|lock| lock.set_modified(std::time::UNIX_EPOCH));
        meanwhile(&scratch);
        scratch.run(next).exits(0);
        assert_eq!(files(&scratch), files(&whole), "after step {step}");
    }
}

#[test]
fn a_killed_seed_shows_nothing_in_git_and_the_next_one_finishes() {
    let git = |scratch: &Scratch, arguments: &[&str]| {
        Outcome::of(Command::new("git").current_dir(scratch.path("work")).args(arguments)).exits(0).stdout
    };
    let prepare = || {
        let scratch = Scratch::new();
        for (name, text) in [("skills/a/SKILL.md", "A."), ("task", "Do."), ("home/config.toml", "a = 1\n")] {
            scratch.write(name, text);
        }
        fs::hard_link(scratch.path("home/config.toml"), scratch.path("home/linked")).unwrap();
        fs::create_dir(scratch.path("work")).unwrap();
        git(&scratch, &["init", "--template="]);
        scratch
    };
    for id in ["codex", "claude-code"] {
        let seed = format!("provider {id} seed work --home home --skills skills --context task");
        recovers(prepare, &seed, &seed, |scratch| assert_eq!(git(scratch, &["status", "--porcelain"]), ""));
    }
}

#[test]
fn what_a_killed_deploy_wrote_is_still_ours_to_change() {
    for id in ["codex", "claude-code"] {
        let deploy = |name: &str| format!("provider {id} deploy --profile {name}");
        let profile = |name| {
            format!(
                "[profiles.{name}]\nagent = '{id}'\nconfig_dir = 'home'\nmcp_servers.{name}.command = 'x'\n\
                 mcp_servers.all = {{ command = 'x', env.{name} = '1' }}\n\
                 hooks = [{{ event = 'Stop', command = '{name}' }}]\n"
            )
        };
        let prepare = || {
            let scratch = Scratch::new();
            scratch.write("pinspike.toml", ["first", "second", "third"].map(profile).concat());
            scratch.run(&deploy("first")).exits(0);
            scratch
        };
        recovers(prepare, &deploy("second"), &deploy("third"), |_| ());
    }
}
