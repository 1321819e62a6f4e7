//! A program on pipes: lines in, lines out, and stderr apart.

use std::fs::File;
use std::io::{self, Read, Write};
use std::os::fd::OwnedFd;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::sync::{Arc, Mutex, MutexGuard, mpsc};
use std::thread;

use anyhow::{Context, Result};
use pinspike_kit::process::Output;
use pinspike_kit::text::clip;
use rustix::event::{PollFd, PollFlags, poll};
use rustix::io::retry_on_intr;
pub use rustix::process::Signal;
use rustix::process::{Pid, WaitId, WaitIdOptions, kill_process, kill_process_group, waitid};
use serde_json::Value;

use crate::wait::{Alarm, Waiter};

/// More than this on stdout and stderr together is a flood.
pub const MAX_OUTPUT: usize = 16 << 20;
/// The evidence has this many of the last lines, each cut to this many characters.
const KEPT_LINES: usize = 2000;
const KEPT_CHARACTERS: usize = 4000;

/// A program on pipes. Dropping it ends its process group, and adds both directions to the evidence.
pub struct Pipe {
    child: Child,
    command_line: String,
    input: Mutex<Option<mpsc::Sender<String>>>,
    shared: Arc<Shared>,
    waiter: Waiter,
    evidence: PathBuf,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Stream {
    Stdin,
    Stdout,
    Stderr,
}

#[derive(Default)]
struct Shared(Mutex<Exchange>);

#[derive(Default)]
struct Exchange {
    /// All that has passed, by [`Stream`].
    bytes: [Vec<u8>; 3],
    /// The stream and the end of each piece, in the order that they passed.
    pieces: Vec<(Stream, usize)>,
    /// The JSON lines of stdout up to `parsed`; `None` once a wait has taken one.
    messages: Vec<Option<Value>>,
    parsed: usize,
    /// The exit code, or the signal that ended it. It is set once all that it printed has been read.
    ended: Option<Result<i32, i32>>,
    may_exit: bool,
}

impl Pipe {
    /// Starts `command`. The exchange is added to the file `evidence`.
    pub fn spawn(command: &mut Command, evidence: &Path, waiter: &Waiter) -> Result<Self> {
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).process_group(0);
        let mut child = command.spawn().with_context(|| format!("cannot run {:?}", command.get_program()))?;
        let shared = Arc::<Shared>::default();
        waiter.heed(Arc::<Shared>::downgrade(&shared));

        // Stdin has a thread of its own, so a program that stops reading blocks nothing else.
        let (input, lines) = mpsc::channel::<String>();
        let mut stdin = child.stdin.take().expect("piped");
        thread::spawn(move || lines.iter().try_for_each(|line| stdin.write_all(line.as_bytes())));

        let (pid, (exited, running)) = (Pid::from_child(&child), io::pipe()?);
        let exit = thread::spawn(move || {
            // Left unreaped, so that its id still names its group when the group is ended.
            let status =
                retry_on_intr(|| waitid(WaitId::Pid(pid), WaitIdOptions::EXITED | WaitIdOptions::NOWAIT));
            drop(running);
            let status = status.ok().flatten()?;
            Some(status.exit_status().ok_or(status.terminating_signal().unwrap_or_default()))
        });
        let outputs = vec![
            (Stream::Stdout, OwnedFd::from(child.stdout.take().expect("piped")).into()),
            (Stream::Stderr, OwnedFd::from(child.stderr.take().expect("piped")).into()),
        ];
        let (reader, listener) = (Arc::clone(&shared), waiter.clone());
        thread::spawn(move || {
            if reader.read_until(&exited, outputs, &listener).is_some() {
                reader.lock().ended = exit.join().ok().flatten();
            }
            listener.wake();
        });
        let words = Vec::from_iter(
            [command.get_program()].into_iter().chain(command.get_args()).map(|word| word.to_string_lossy()),
        );
        Ok(Self {
            child,
            command_line: shlex::try_join(words.iter().map(AsRef::as_ref))?,
            input: Mutex::new(Some(input)),
            shared,
            waiter: waiter.clone(),
            evidence: evidence.to_owned(),
        })
    }

    /// Writes `line` and a line end. A program that does not read it is not at fault.
    pub fn send(&self, line: &str) {
        if let Some(input) = &*self.input.lock().unwrap() {
            let line = format!("{line}\n");
            self.shared.lock().add(Stream::Stdin, line.as_bytes());
            let _ = input.send(line);
        }
    }

    /// Ends its stdin. From now on an exit does not fail a wait.
    pub fn close(&self) {
        self.allow_exit();
        self.input.lock().unwrap().take();
    }

    /// Signals the program alone. From now on an exit does not fail a wait.
    pub fn signal(&self, signal: Signal) {
        self.allow_exit();
        let _ = kill_process(Pid::from_child(&self.child), signal);
    }

    /// From now on an exit is something to observe, and does not fail a wait.
    pub fn allow_exit(&self) {
        self.shared.lock().may_exit = true;
    }

    /// What `look` makes of all that has passed on a stream.
    pub fn look_at<T>(&self, stream: Stream, look: impl FnOnce(&[u8]) -> T) -> T {
        look(&self.shared.lock().bytes[stream as usize])
    }

    /// Takes the first JSON line of stdout of which `pick` makes something. No later call gets that line.
    pub fn take_json<T>(&self, mut pick: impl FnMut(&Value) -> Option<T>) -> Option<T> {
        let mut exchange = self.shared.lock();
        exchange.parse_lines();
        exchange.messages.iter_mut().find_map(|message| pick(message.as_ref()?).inspect(|_| *message = None))
    }

    /// The exit status once the program has ended; 128 plus the number if a signal ended it.
    pub fn exit_status(&self) -> Option<i32> {
        self.shared.lock().ended.map(|ended| ended.unwrap_or_else(|signal| 128 + signal))
    }

    /// Ends its stdin, waits for its exit, and returns all that it printed.
    pub fn finish(&self) -> Result<Output> {
        self.close();
        self.waiter.until(&format!("`{}` to exit", clip(&self.command_line, 200)), || self.exit_status())?;
        Ok(self.shared.lock().output())
    }

    /// The last `count` lines that passed, marked `>` for stdin, `<` for stdout and `!` for stderr.
    pub fn last_lines(&self, count: usize, width: usize) -> Vec<String> {
        let exchange = self.shared.lock();
        let (mut lines, mut starts) = (Vec::new(), [0; 3]);
        let ends = [Stream::Stdout, Stream::Stderr]
            .map(|stream| (stream, exchange.bytes[stream as usize].len(), true));
        // A line is placed where its end came.
        for (stream, end, is_last) in
            exchange.pieces.iter().map(|&(stream, end)| (stream, end, false)).chain(ends)
        {
            let piece = &exchange.bytes[stream as usize][starts[stream as usize]..end];
            for line in
                piece.split_inclusive(|byte| *byte == b'\n').filter(|line| is_last || line.ends_with(b"\n"))
            {
                starts[stream as usize] += line.len();
                lines.push((['>', '<', '!'][stream as usize], line));
            }
        }
        let show = |(mark, line): &(char, &[u8])| {
            format!("{mark} {}", clip(String::from_utf8_lossy(line).trim_end(), width))
        };
        lines[lines.len().saturating_sub(count)..].iter().map(show).collect()
    }
}

impl Drop for Pipe {
    fn drop(&mut self) {
        self.allow_exit();
        let end = self.exit_status().map_or("still running".to_owned(), |status| format!("exit {status}"));
        let _ = kill_process_group(Pid::from_child(&self.child), Signal::KILL);
        let _ = self.child.wait();
        let lines = [
            vec![format!("$ {}", self.command_line)],
            self.last_lines(KEPT_LINES, KEPT_CHARACTERS),
            vec![end],
        ];
        let log = File::options().create(true).append(true).open(&self.evidence);
        let _ = log.and_then(|mut log| log.write_all((lines.concat().join("\n") + "\n\n").as_bytes()));
    }
}

impl Shared {
    fn lock(&self) -> MutexGuard<'_, Exchange> {
        self.0.lock().unwrap()
    }

    /// Reads until `exited` closes and nothing is left, though a child that lives on may keep the
    /// pipes open. `None` is a flood.
    fn read_until(
        &self,
        exited: &io::PipeReader,
        mut outputs: Vec<(Stream, File)>,
        waiter: &Waiter,
    ) -> Option<()> {
        let mut buffer = vec![0; 64 << 10];
        while !self.lock().is_flooded() {
            // The exit is looked at first, so that no output from before it can be missed.
            let mut watched = vec![PollFd::new(exited, PollFlags::IN)];
            watched.extend(outputs.iter().map(|(_, file)| PollFd::new(file, PollFlags::IN)));
            retry_on_intr(|| poll(&mut watched, None)).ok()?;
            let Some(ready) = watched[1..].iter().position(|output| !output.revents().is_empty()) else {
                return Some(());
            };
            match outputs[ready].1.read(&mut buffer) {
                Ok(length @ 1..) => self.lock().add(outputs[ready].0, &buffer[..length]),
                _ => drop(outputs.remove(ready)),
            }
            waiter.wake();
        }
        None
    }
}

impl Alarm for Shared {
    fn raised(&self) -> Option<String> {
        let exchange = self.lock();
        if exchange.is_flooded() {
            return Some(format!("the command printed more than {} MiB", MAX_OUTPUT >> 20));
        }
        (exchange.ended.is_some() && !exchange.may_exit)
            .then(|| format!("the command {}", exchange.output().summary()))
    }
}

impl Exchange {
    fn add(&mut self, stream: Stream, piece: &[u8]) {
        let bytes = &mut self.bytes[stream as usize];
        bytes.extend(piece);
        if piece.contains(&b'\n') {
            self.pieces.push((stream, bytes.len()));
        }
    }

    fn is_flooded(&self) -> bool {
        self.bytes[1..].iter().map(Vec::len).sum::<usize>() > MAX_OUTPUT
    }

    fn parse_lines(&mut self) {
        let lines = self.bytes[Stream::Stdout as usize][self.parsed..].split_inclusive(|byte| *byte == b'\n');
        for line in lines.filter(|line| line.ends_with(b"\n") || self.ended.is_some()) {
            self.parsed += line.len();
            self.messages.extend(serde_json::from_slice(line).ok().map(Some));
        }
    }

    fn output(&self) -> Output {
        let [_, stdout, stderr] =
            self.bytes.each_ref().map(|bytes| String::from_utf8_lossy(bytes).into_owned());
        Output { code: self.ended.and_then(Result::ok), stdout, stderr }
    }
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use super::*;

    fn shell(script: &str) -> (Pipe, tempfile::NamedTempFile) {
        let (evidence, waiter) =
            (tempfile::NamedTempFile::new().unwrap(), Waiter::new(Duration::from_secs(60)));
        (Pipe::spawn(Command::new("sh").args(["-c", script]), evidence.path(), &waiter).unwrap(), evidence)
    }

    #[test]
    fn each_json_line_is_taken_once_and_both_directions_are_evidence() {
        let (pipe, evidence) =
            shell("read line; echo prose; echo $line; echo $line; read _; printf oops >&2; exit 3");
        pipe.send(r#"{"id":1}"#);
        let take = || pipe.take_json(|message| message["id"].as_i64());
        assert_eq!(
            [pipe.waiter.until("one", take).unwrap(), pipe.waiter.until("two", take).unwrap()],
            [1, 1]
        );
        assert_eq!((pipe.finish().unwrap().code, take()), (Some(3), None));
        drop(pipe);
        let log = std::fs::read_to_string(evidence).unwrap();
        assert!(
            log.ends_with("\n> {\"id\":1}\n< prose\n< {\"id\":1}\n< {\"id\":1}\n! oops\nexit 3\n\n"),
            "{log}"
        );
    }

    #[test]
    fn an_exit_is_seen_though_a_child_keeps_the_pipes() {
        assert_eq!(shell("sleep 600 & echo early").0.finish().unwrap().stdout, "early\n");
    }

    #[test]
    fn an_exit_that_nobody_allowed_ends_any_wait() {
        let (pipe, _evidence) = shell("echo gone; exit 2");
        let error = pipe.waiter.until("an answer", || None::<()>).unwrap_err();
        assert_eq!(
            error.to_string(),
            r#"while waiting for an answer, the command exited 2 and printed "gone""#
        );
    }

    #[test]
    fn a_flood_is_cut_off() {
        let error = shell("cat /dev/zero").0.finish().unwrap_err();
        assert!(error.to_string().ends_with("printed more than 16 MiB"), "{error}");
    }
}
