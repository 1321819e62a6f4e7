//! What this executable does when it is run as a room or as a fake CLI.

use std::ffi::OsString;
use std::io::{self, Write};
use std::sync::Arc;

use anyhow::{Context, Result};
use pinspike_contract::{Description, Installation, Provider};
use pinspike_kit::process::Limits;
use pinspike_lab::Lab;
use pinspike_lab::spike_file::SpikeFile;
use pinspike_rig::fake;
use pinspike_rig::room::{self, Room, signals};
use serde::Serialize;

use crate::adapter::Adapter;
use crate::job::{self, Answer, RoomJob, Task, end_with_parent};
use crate::{ErrorReport, Table, exec};

/// A spike that has used up this many whole deadlines is stuck.
const DEADLINES_PER_SPIKE: u32 = 15;

/// If this run is a room or a fake, plays that part and exits. Any executable that runs checks must
/// call this first, before it starts a thread.
pub fn play_part_if_asked(table: Table) {
    signals::keep_child_statuses();
    let mut arguments = std::env::args_os().skip(1);
    let status = match arguments.next() {
        Some(first) if first == room::ARGUMENT => be_room(table, arguments),
        Some(first) if first == fake::ARGUMENT => fake::play(arguments),
        Some(first) if first == pinspike_rig::mcp::ARGUMENT => pinspike_rig::mcp::serve(arguments),
        _ => return,
    };
    std::process::exit(status.unwrap_or_else(|error| {
        eprintln!("{error:#}");
        crate::Exit::Unmeasured.code().into()
    }));
}

/// Clears the room however its job ends, a panic included.
struct Clearing(Arc<Room>);

impl Drop for Clearing {
    fn drop(&mut self) {
        self.0.clear();
    }
}

fn be_room(table: Table, mut arguments: impl Iterator<Item = OsString>) -> Result<i32> {
    let spec = serde_json::from_slice(arguments.next().context("a room needs a spec")?.as_encoded_bytes())?;
    let purpose = arguments.next();
    if purpose.as_ref().is_some_and(|purpose| purpose == job::ARGUMENT) {
        signals::leave_terminal()?;
    }
    let room = Clearing(Arc::new(Room::enter(&spec)?));
    match purpose {
        Some(purpose) if purpose == job::ARGUMENT => do_job(table, &room.0).map(|()| 0),
        Some(purpose) if purpose == exec::inside::ARGUMENT => {
            exec::inside::run(table, &room.0, arguments.next())
        }
        _ => Ok(0),
    }
}

fn do_job(table: Table, room: &Arc<Room>) -> Result<()> {
    let mut line = String::new();
    io::stdin().read_line(&mut line)?;
    let job: RoomJob = serde_json::from_str(&line)?;
    let row = table.find(&job.provider)?;
    let limits = Limits { time: job.deadline, ..Limits::default() };
    let guard = || end_with_parent(Arc::clone(room), io::stdin(), job.deadline * DEADLINES_PER_SPIKE);
    match job.task {
        Task::Spike { checks, setup, adapter } => {
            let adapter = adapter.map(|(command, offers)| {
                Adapter::new(command, offers, row.provider.identity(), limits, room.root())
            });
            let provider = adapter.as_ref().map_or(row.provider, |adapter| adapter as &dyn Provider);
            let spikes = (row.spikes)();
            let spike = spikes.iter().find(|spike| spike.checks.iter().any(|check| check.id == checks[0]));
            let lab = Lab::build(room, row.stage, *setup)?;
            guard();
            answer(room, spike.context("no spike has this check")?.run(&lab, provider, &checks))
        }
        Task::File { path, text, control, project, setup } => {
            let file = SpikeFile::parse(&path, text)?;
            let (lab, wanted) = (Lab::build(room, row.stage, *setup)?, [file.check.id.clone()]);
            guard();
            let spike = file.spike(control, project, |step| println!("{}{step}", job::STEP));
            answer(room, spike.run(&lab, row.provider, &wanted))
        }
        Task::Identify(program) => {
            guard();
            let cli = Installation::new(row.provider.identity(), room.home())
                .with_program(program.to_string_lossy());
            answer(room, pinspike_kit::process::release(&cli, limits).map_err(ErrorReport::from))
        }
        Task::Describe(command) => {
            guard();
            let adapter =
                Adapter::new(command, Description::default(), row.provider.identity(), limits, room.root());
            answer(room, adapter.ask_description().map_err(ErrorReport::from))
        }
    }
}

fn answer(room: &Room, value: impl Serialize) -> Result<()> {
    let answer = serde_json::to_string(&Answer::leaving(room, value))?;
    Ok(io::stdout().write_all(format!("{answer}\n").as_bytes())?)
}
