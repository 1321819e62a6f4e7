//! A program in a pty, with an emulated screen.

mod cast;
mod screen;

use std::fs::File;
use std::io::{Read, Write};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, mpsc};
use std::thread;

use anyhow::{Context, Result};
use expectrl::process::Process;
use expectrl::process::unix::UnixProcess;
use pinspike_kit::keys;
use rustix::process::{Pid, Signal, WaitId, WaitIdOptions, kill_process, kill_process_group, waitid};

use self::cast::Recorder;
pub use self::cast::{Frame, replay};
use self::screen::Screen;
use crate::wait::{Alarm, Waiter};

/// More output than this is a flood. A launch and a few turns print well under a megabyte.
const MAX_OUTPUT: usize = 32 << 20;

const TMUX: &str = "TMUX";

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Key {
    Enter,
    Esc,
    CtrlC,
    Up,
    Down,
}

impl Key {
    pub fn bytes(self) -> &'static str {
        match self {
            Self::Enter => keys::ENTER,
            Self::Esc => keys::ESC,
            Self::CtrlC => "\x03",
            Self::Up => "\x1b[A",
            Self::Down => "\x1b[B",
        }
    }
}

/// Makes `command` believe that it runs in a tmux pane, whose server listens at `socket`. It gets
/// tmux's variables, and its [`Terminal`] then answers as tmux does.
pub fn as_under_tmux(command: &mut Command, socket: &Path) {
    command.env(TMUX, format!("{},1,0", socket.display())).envs([
        ("TMUX_PANE", "%0"),
        ("TERM", "tmux-256color"),
        ("TERM_PROGRAM", "tmux"),
        ("TERM_PROGRAM_VERSION", screen::TMUX_VERSION),
    ]);
}

/// A program in a pty. Dropping it ends the program's process group and saves the last screen.
pub struct Terminal {
    process: UnixProcess,
    shared: Arc<Shared>,
    input: mpsc::Sender<Burst>,
    waiter: Waiter,
    last_screen: PathBuf,
}

struct Shared {
    pid: Pid,
    display: Mutex<(Screen, Recorder)>,
    printed: AtomicUsize,
    hung_up: AtomicBool,
    may_exit: AtomicBool,
}

/// Bytes for the program, and whom to tell once they are written.
type Burst = (String, Option<mpsc::Sender<()>>);

impl Terminal {
    /// Starts `command`. Its recording and last screen go to `evidence` plus `.cast` and `.txt`.
    pub fn spawn(command: Command, evidence: &Path, waiter: &Waiter) -> Result<Self> {
        let cast = evidence.with_extension("cast");
        let recorder = Recorder::create(&cast).with_context(|| format!("cannot write {}", cast.display()))?;
        let program = command.get_program().to_owned();
        let is_tmux = command.get_envs().any(|(name, value)| name == TMUX && value.is_some());
        let mut process =
            UnixProcess::spawn_command(command).with_context(|| format!("cannot run {program:?}"))?;
        process.set_window_size(screen::COLUMNS, screen::ROWS)?;
        let shared = Arc::new(Shared {
            pid: Pid::from_raw(process.pid().as_raw()).context("the child has no id")?,
            display: Mutex::new((if is_tmux { Screen::of_tmux() } else { Screen::default() }, recorder)),
            printed: AtomicUsize::new(0),
            hung_up: AtomicBool::new(false),
            may_exit: AtomicBool::new(false),
        });
        waiter.heed(Arc::<Shared>::downgrade(&shared));

        // Each direction has a thread, so a program that stops reading blocks neither us nor its output.
        let (input, bursts) = mpsc::channel();
        // Cloned for the close-on-exec flag, which the raw handle lacks.
        let reading = process.get_raw_handle()?.try_clone()?;
        let writing = reading.try_clone()?;
        thread::spawn(move || write_input(writing, bursts));
        let (display, replies, listener) = (Arc::clone(&shared), input.clone(), waiter.clone());
        thread::spawn(move || read_output(reading, &display, &replies, &listener));
        Ok(Self {
            process,
            shared,
            input,
            waiter: waiter.clone(),
            last_screen: evidence.with_extension("txt"),
        })
    }

    /// Writes `keys` as one burst.
    pub fn send(&self, keys: &str) -> Result<()> {
        self.shared.display.lock().unwrap().1.input(keys);
        let (written, receipt) = mpsc::channel();
        let _ = self.input.send((keys.to_owned(), Some(written)));
        receipt.recv_timeout(self.waiter.deadline()).ok().context("the CLI stopped reading its terminal")
    }

    /// The text of the last whole frame.
    pub fn screen(&self) -> Arc<str> {
        self.shared.display.lock().unwrap().0.text()
    }

    /// The frames since the last call, ending with the present one. They are kept until the next
    /// call if `watch`, so that one which is soon drawn over is not missed.
    pub fn take_frames(&self, watch: bool) -> Vec<Arc<str>> {
        self.shared.display.lock().unwrap().0.take_frames(watch)
    }

    /// The title that the program last gave its window.
    pub fn title(&self) -> String {
        self.shared.display.lock().unwrap().0.title().to_owned()
    }

    /// Every title since the last call, ending with the present one.
    pub fn take_titles(&self) -> Vec<String> {
        self.shared.display.lock().unwrap().0.take_titles()
    }

    /// Signals the program alone. From now on an exit does not fail a wait.
    pub fn signal(&self, signal: Signal) {
        self.allow_exit();
        let _ = kill_process(self.shared.pid, signal);
    }

    /// Whether the program has bracketed paste on. A TUI turns it off as it quits, long before it exits.
    pub fn takes_pastes(&self) -> bool {
        self.shared.display.lock().unwrap().0.takes_pastes()
    }

    /// From now on an exit is something to observe, and does not fail a wait.
    pub fn allow_exit(&self) {
        self.shared.may_exit.store(true, Ordering::Relaxed);
    }

    /// The exit status once the program has ended; 128 plus the number if a signal ended it.
    pub fn exit_status(&self) -> Option<i32> {
        self.shared.exit_status()
    }
}

impl Shared {
    fn exit_status(&self) -> Option<i32> {
        let peek = WaitIdOptions::EXITED | WaitIdOptions::NOHANG | WaitIdOptions::NOWAIT;
        let status = waitid(WaitId::Pid(self.pid), peek).ok()??;
        status.exit_status().or(status.terminating_signal().map(|signal| 128 + signal))
    }
}

impl Alarm for Shared {
    fn raised(&self) -> Option<String> {
        if self.may_exit.load(Ordering::Relaxed) {
            return None;
        }
        if self.printed.load(Ordering::Relaxed) > MAX_OUTPUT {
            return Some(format!("the CLI flooded its terminal with more than {} MiB", MAX_OUTPUT >> 20));
        }
        // Not before the hang-up, or its last words could be missing from the screen.
        let status = self.hung_up.load(Ordering::Acquire).then(|| self.exit_status())??;
        let screen = self.display.lock().unwrap().0.text();
        let last_line = screen.lines().rfind(|line| !line.trim().is_empty()).unwrap_or_default().trim();
        Some(format!("the CLI exited with status {status}; its last line: {last_line:?}"))
    }
}

impl Drop for Terminal {
    fn drop(&mut self) {
        self.allow_exit();
        let _ = std::fs::write(&self.last_screen, format!("{}\n", self.screen()));
        let _ = kill_process_group(self.shared.pid, Signal::KILL);
        // Reaped here, because dropping a live process sleeps between signals.
        let _ = self.process.wait();
        self.shared.display.lock().unwrap().1.flush();
    }
}

fn read_output(mut pty: File, shared: &Shared, replies: &mpsc::Sender<Burst>, waiter: &Waiter) {
    let mut buffer = vec![0; 64 << 10];
    while let Ok(length @ 1..) = pty.read(&mut buffer) {
        if shared.printed.fetch_add(length, Ordering::Relaxed) > MAX_OUTPUT {
            return;
        }
        let mut display = shared.display.lock().unwrap();
        let reply = display.0.feed(&buffer[..length]);
        display.1.output(&buffer[..length]);
        drop(display);
        if !reply.is_empty() {
            let _ = replies.send((reply, None));
        }
        waiter.wake();
    }
    shared.hung_up.store(true, Ordering::Release);
    waiter.wake();
}

fn write_input(mut pty: File, bursts: mpsc::Receiver<Burst>) {
    for (keys, receipt) in bursts {
        // A write fails only once the program is gone, which the next wait reports better.
        let _ = pty.write_all(keys.as_bytes());
        if let Some(receipt) = receipt {
            let _ = receipt.send(());
        }
    }
}
