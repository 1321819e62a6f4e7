//! What is asked of a room, and the asking. [`crate::inside`] is the other end.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::sync::{Arc, mpsc};
use std::thread;
use std::time::Duration;

use anyhow::{Context, Result, anyhow};
use pinspike_contract::Description;
use pinspike_kit::text::clip;
use pinspike_lab::{CheckId, Setup};
use pinspike_rig::room::{Cost, Room};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::adapter::AdapterCommand;

/// The argument after the room's spec that says that a job follows on stdin.
pub const ARGUMENT: &str = "job";

/// A line from the room that starts so tells of a step that has begun.
pub const STEP: &str = "step:";

#[derive(Debug, Serialize, Deserialize)]
pub struct RoomJob {
    pub provider: String,
    /// How long one wait may take.
    pub deadline: Duration,
    pub task: Task,
}

#[derive(Debug, Serialize, Deserialize)]
pub enum Task {
    /// Run the Rust spike that has these checks. The answer is its `Answers`.
    Spike { checks: Vec<CheckId>, setup: Box<Setup>, adapter: Option<(AdapterCommand, Description)> },
    /// Play a `.spike` file, or one of its controls, for the user in `project`. The answer is its `Answers`.
    File { path: PathBuf, text: String, control: Option<usize>, project: PathBuf, setup: Box<Setup> },
    /// Ask an executable for its release. The answer is a `Result<Version, ErrorReport>`.
    Identify(PathBuf),
    /// Ask an adapter what it offers. The answer is a `Result<Description, ErrorReport>`.
    Describe(AdapterCommand),
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Answer<T> {
    pub value: T,
    pub cost: Cost,
    /// New files outside that an adapter or a wrapper named and wrote, and that went with the room.
    pub lost: Vec<PathBuf>,
}

impl<T> Answer<T> {
    /// Clears the room, whose job is done.
    pub fn leaving(room: &Room, value: T) -> Self {
        Self { value, lost: room.written_new_paths(), cost: room.clear() }
    }
}

impl RoomJob {
    /// Has the room that `command` starts do the job. The room clears itself when its stdin
    /// closes, however this process ends.
    pub fn send<T: DeserializeOwned>(
        &self,
        mut command: Command,
        on_step: &dyn Fn(&str),
    ) -> Result<Answer<T>> {
        let (reader, writer) = io::pipe()?;
        command.arg(ARGUMENT).stdin(Stdio::piped()).stdout(writer.try_clone()?).stderr(writer);
        let mut room = command.spawn().context("cannot start a room")?;
        drop(command);

        let mut stdin = room.stdin.take().expect("piped");
        // A room that does not read its job has failed, and says why below.
        let _ = stdin.write_all(format!("{}\n", serde_json::to_string(self)?).as_bytes());
        let mut output = String::new();
        for line in BufReader::new(reader).split(b'\n') {
            let line = String::from_utf8_lossy(&line?).into_owned();
            match line.strip_prefix(STEP) {
                Some(step) => on_step(step),
                None => output.extend([&line, "\n"]),
            }
        }
        let status = room.wait()?;
        serde_json::from_str(output.lines().next_back().unwrap_or_default())
            .map_err(|_| anyhow!("the room failed ({status}): {}", clip(output.trim(), 1000)))
    }
}

/// Ends the room when its parent closes `pipe`, or `limit` has passed.
pub fn end_with_parent(room: Arc<Room>, mut pipe: impl Read + Send + 'static, limit: Duration) {
    let (hang_up, hung_up) = mpsc::channel::<()>();
    thread::spawn(move || {
        let _ = io::copy(&mut pipe, &mut io::sink());
        drop(hang_up);
    });
    thread::spawn(move || {
        if hung_up.recv_timeout(limit) == Err(mpsc::RecvTimeoutError::Timeout) {
            eprintln!("the spike was still running after {limit:?}");
        }
        room.clear();
        std::process::exit(1);
    });
}
