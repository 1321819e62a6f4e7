//! Runs a program under a time limit and an output cap, and leaves no process behind.

use std::io::{ErrorKind, Read, Write};
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{self, Receiver, Sender, SyncSender};
use std::thread;
use std::time::{Duration, Instant};

use rustix::io::retry_on_intr;
use rustix::process::{Pid, Signal, WaitId, WaitIdOptions, kill_process_group, waitid};
use serde::{Deserialize, Serialize};

use crate::text::clip;
use pinspike_contract::{Error, Installation, Result, Version};

/// How long to wait for the pipes to close after the exit, in case a daemon has inherited them.
const LINGER: Duration = Duration::from_secs(1);

/// What a program may spend.
#[derive(Debug, Clone, Copy)]
pub struct Limits {
    /// Time from its start.
    pub time: Duration,
    /// Bytes on stdout and stderr together.
    pub output: usize,
}

impl Default for Limits {
    fn default() -> Self {
        Self { time: Duration::from_secs(20), output: 16 << 20 }
    }
}

impl Limits {
    /// The limits for one run of `cli`.
    pub fn of(cli: &Installation) -> Self {
        Self { time: cli.deadline().unwrap_or(Self::default().time), ..Self::default() }
    }
}

/// What a program printed, and how it ended.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Output {
    /// Its exit status; `None` if a signal ended it.
    pub code: Option<i32>,
    /// Its standard output.
    pub stdout: String,
    /// Its standard error.
    pub stderr: String,
}

impl Output {
    /// Whether it exited 0.
    pub fn success(&self) -> bool {
        self.code == Some(0)
    }

    /// How it ended and the start of what it printed, as a predicate for a message.
    pub fn summary(&self) -> String {
        let end = self.code.map_or("was ended by a signal".to_owned(), |code| format!("exited {code}"));
        format!("{end} and printed {}", quote(self.stdout.as_bytes(), self.stderr.as_bytes()))
    }
}

/// Runs `command` to its end with `input` as its stdin.
pub fn run(command: &mut Command, input: &[u8], limits: Limits) -> Result<Output> {
    let mut running = Running::start(command, limits)?;
    running.write(input);
    running.finish()
}

/// Runs the CLI with `arguments`, in its home and under its deadline.
pub fn run_cli(cli: &Installation, arguments: &[&str]) -> Result<Output> {
    run(cli.command().args(arguments), b"", Limits::of(cli))
}

/// `error` as the failure of `program`, which is not the CLI: its hang is no [`Error::timed_out`].
pub fn blame(program: &str, error: Error) -> Error {
    match error {
        Error::Program { cause, .. } => Error::program(program, cause),
        other => other,
    }
}

/// The CLI's release, asked of the binary the first time it is needed.
pub fn release(cli: &Installation, limits: Limits) -> Result<&Version> {
    cli.release_or(|| {
        let (identity, output) = (cli.identity(), run(cli.command().arg("--version"), b"", limits)?);
        (identity.release)(&output.stdout).ok_or_else(|| {
            let cause = format!("not {}: asked for its --version, it {}", identity.title, output.summary());
            Error::invalid(cli.launcher().join(" "), None, cause)
        })
    })
}

enum Message {
    Stdout(Vec<u8>),
    Stderr(Vec<u8>),
    Exited,
}

/// A program that is running in a process group of its own. Dropping it ends that group.
pub struct Running {
    program: String,
    child: Child,
    watchdog: Option<Child>,
    input: Option<Sender<Vec<u8>>>,
    messages: Receiver<Message>,
    limits: Limits,
    started: Instant,
    exited: Option<Instant>,
    reaped: bool,
    stdout: Vec<u8>,
    stderr: Vec<u8>,
    lines_given: usize,
}

impl Running {
    /// Starts `command` with all three streams piped. It does not outlive this process, however
    /// that ends.
    pub fn start(command: &mut Command, limits: Limits) -> Result<Self> {
        let program = command.get_program().to_string_lossy().into_owned();
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).process_group(0);
        let mut child = command.spawn().map_err(Error::io("run", Path::new(&program)))?;

        // A member of its group that ends the group when our end of a pipe closes.
        let mut watchdog = Command::new("/bin/sh");
        watchdog.args(["-c", "read _; kill -9 0"]).stdin(Stdio::piped()).stdout(Stdio::null());
        let watchdog = watchdog.stderr(Stdio::null()).process_group(child.id().cast_signed()).spawn().ok();

        let (reporter, messages) = mpsc::sync_channel(16);
        forward(child.stdout.take().expect("piped"), Message::Stdout, reporter.clone());
        forward(child.stderr.take().expect("piped"), Message::Stderr, reporter.clone());
        let pid = Pid::from_child(&child);
        thread::spawn(move || {
            // Left unreaped, so that its id still names its group when the group is ended.
            let _ = retry_on_intr(|| waitid(WaitId::Pid(pid), WaitIdOptions::EXITED | WaitIdOptions::NOWAIT));
            reporter.send(Message::Exited)
        });
        let (input, queued) = mpsc::channel::<Vec<u8>>();
        let mut stdin = child.stdin.take().expect("piped");
        thread::spawn(move || queued.iter().try_for_each(|bytes| stdin.write_all(&bytes)));

        Ok(Self {
            program,
            child,
            watchdog,
            input: Some(input),
            messages,
            limits,
            started: Instant::now(),
            exited: None,
            reaped: false,
            stdout: Vec::new(),
            stderr: Vec::new(),
            lines_given: 0,
        })
    }

    /// Queues bytes for its stdin. A program that does not read them is not at fault.
    pub fn write(&mut self, bytes: &[u8]) {
        if let Some(input) = &self.input {
            let _ = input.send(bytes.to_vec());
        }
    }

    /// The next whole line of its stdout, or `None` once it has ended.
    pub fn next_line(&mut self) -> Result<Option<String>> {
        let mut searched = self.lines_given;
        loop {
            if let Some(found) = memchr::memchr(b'\n', &self.stdout[searched..]) {
                let line =
                    String::from_utf8_lossy(&self.stdout[self.lines_given..searched + found]).into_owned();
                self.lines_given = searched + found + 1;
                return Ok(Some(line));
            }
            searched = self.stdout.len();
            if !self.receive()? {
                return Ok(None);
            }
        }
    }

    /// Changes its time limit, which still counts from its start.
    pub fn set_time_limit(&mut self, time: Duration) {
        self.limits.time = time;
    }

    /// Closes its stdin, waits for its end, and returns all that it printed.
    pub fn finish(&mut self) -> Result<Output> {
        self.input = None;
        while self.receive()? {}
        let status = self.child.wait().map_err(Error::io("wait for", Path::new(&self.program)))?;
        self.reaped = true;
        Ok(Output {
            code: status.code(),
            stdout: String::from_utf8_lossy(&self.stdout).into_owned(),
            stderr: String::from_utf8_lossy(&self.stderr).into_owned(),
        })
    }

    /// Takes in one message; `false` when there will be no more.
    fn receive(&mut self) -> Result<bool> {
        let (since, limit) = self.exited.map_or((self.started, self.limits.time), |exited| (exited, LINGER));
        match self.messages.recv_timeout(limit.saturating_sub(since.elapsed())) {
            Ok(Message::Stdout(bytes)) => self.stdout.extend(bytes),
            Ok(Message::Stderr(bytes)) => self.stderr.extend(bytes),
            Ok(Message::Exited) => {
                self.exited = Some(Instant::now());
                self.end_group();
            }
            Err(_) if self.exited.is_some() => return Ok(false),
            Err(_) => return Err(self.fault(format!("did not finish within {:?}", self.limits.time), true)),
        }
        if self.stdout.len() + self.stderr.len() > self.limits.output {
            return Err(self.fault(format!("printed more than {} bytes", self.limits.output), false));
        }
        Ok(true)
    }

    fn fault(&self, what: String, timed_out: bool) -> Error {
        let cause = format!("{what}; it printed {}", quote(&self.stdout, &self.stderr));
        Error::Program { program: self.program.clone(), cause, timed_out }
    }

    fn end_group(&self) {
        let _ = kill_process_group(Pid::from_child(&self.child), Signal::KILL);
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        if !self.reaped {
            self.end_group();
            let _ = self.child.wait();
        }
        let _ = self.watchdog.as_mut().map(Child::wait);
    }
}

fn forward(
    mut pipe: impl Read + Send + 'static,
    wrap: fn(Vec<u8>) -> Message,
    reporter: SyncSender<Message>,
) {
    thread::spawn(move || {
        let mut buffer = vec![0; 64 << 10];
        loop {
            match pipe.read(&mut buffer) {
                Err(error) if error.kind() == ErrorKind::Interrupted => {}
                Ok(length @ 1..) if reporter.send(wrap(buffer[..length].to_vec())).is_ok() => {}
                _ => break,
            }
        }
    });
}

fn quote(stdout: &[u8], stderr: &[u8]) -> String {
    let start = |bytes: &[u8]| clip(String::from_utf8_lossy(&bytes[..bytes.len().min(4000)]).trim(), 600);
    match (start(stdout), start(stderr)) {
        (out, err) if out.is_empty() && err.is_empty() => "nothing".to_owned(),
        (out, err) if err.is_empty() => format!("{out:?}"),
        (out, err) if out.is_empty() => format!("{err:?} on stderr"),
        (out, err) => format!("{out:?}, and {err:?} on stderr"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn shell(script: &str, input: &[u8], limits: Limits) -> Result<Output> {
        run(Command::new("sh").args(["-c", script]), input, limits)
    }

    #[test]
    fn passes_large_input_through_and_keeps_the_streams_apart() {
        let input = "x".repeat(1 << 20);
        let output = shell("cat; echo oops >&2; exit 3", input.as_bytes(), Limits::default()).unwrap();
        assert_eq!(output, Output { code: Some(3), stdout: input, stderr: "oops\n".into() });
    }

    #[test]
    fn a_hang_is_reported_with_what_was_printed() {
        let mut running =
            Running::start(Command::new("sh").args(["-c", "echo hi; sleep 60"]), Limits::default()).unwrap();
        assert_eq!(running.next_line().unwrap().as_deref(), Some("hi"));
        running.set_time_limit(Duration::from_millis(1));
        assert!(running.next_line().unwrap_err().timed_out());
        assert_eq!(
            running.finish().unwrap_err().to_string(),
            "`sh` did not finish within 1ms; it printed \"hi\""
        );
    }

    #[test]
    fn a_flood_is_cut_off() {
        let error = shell("yes", b"", Limits { output: 1000, ..Limits::default() }).unwrap_err();
        assert!(error.to_string().contains("printed more than 1000 bytes"), "{error}");
    }

    #[test]
    fn a_child_left_holding_the_pipes_is_ended() {
        let output = shell("(sleep 0.5; echo late) & echo early", b"", Limits::default()).unwrap();
        assert_eq!(output.stdout, "early\n");
    }

    #[test]
    fn a_daemon_that_keeps_writing_does_not_keep_the_call_waiting() {
        // Job control gives the loop a group of its own. It ends by itself, or with its pipe.
        let script = "set -m; (for _ in {1..300}; do echo more; sleep 0.1; done; echo last) &";
        let output = run(Command::new("bash").args(["-c", script]), b"", Limits::default()).unwrap();
        assert!(output.success() && !output.stdout.contains("last"), "{output:?}");
    }
}
