//! A run's rooms: how well they are sealed, what they reach, and the questions that need one.

use std::collections::BTreeSet;
use std::ffi::OsStr;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::{Mutex, OnceLock};
use std::time::Duration;

use pinspike_contract::{Description, Error};
use pinspike_rig::room::{self, Isolation, Reach, RoomSpec};
use semver::Version;
use serde::de::DeserializeOwned;

use crate::adapter::{AdapterCommand, ErrorKind, ErrorReport};
use crate::failure::{Failure, Result};
use crate::job::{Answer, RoomJob, Task};
use crate::progress::Progress;
use crate::table::{Registration, Table};

pub(crate) struct RoomOptions {
    pub require_sealed: bool,
    /// Paths that every room may read and write.
    pub allow: Vec<PathBuf>,
    /// How long one wait may take.
    pub deadline: Duration,
    /// The cache's unpacked releases. A room sees only its own.
    pub releases: PathBuf,
}

pub(crate) struct Rooms<'a> {
    table: Table,
    options: RoomOptions,
    progress: &'a dyn Progress,
    /// Set once a room is needed.
    isolation: OnceLock<Isolation>,
    reported_lost: Mutex<BTreeSet<PathBuf>>,
}

impl<'a> Rooms<'a> {
    pub fn new(table: Table, mut options: RoomOptions, progress: &'a dyn Progress) -> Result<Self> {
        for path in &mut options.allow {
            *path = path.metadata().and_then(|_| std::path::absolute(&path)).map_err(|error| {
                Failure::usage(format!("--allow {}: {error}; give a path that exists", path.display()))
            })?;
        }
        Ok(Self { table, options, progress, isolation: OnceLock::new(), reported_lost: Mutex::default() })
    }

    /// The isolation that rooms had, if any ran.
    pub fn isolation_used(&self) -> Option<Isolation> {
        self.isolation.get().copied()
    }

    /// The best isolation to be had here. It is tried and announced once.
    pub fn isolation(&self) -> Result<Isolation> {
        if let Some(known) = self.isolation_used() {
            return Ok(known);
        }
        let isolation = match room::try_sealing() {
            Ok(()) => Isolation::Sealed,
            Err(cause) if self.options.require_sealed => {
                return Err(Failure::unmeasured(format!(
                    "rooms cannot be sealed here, and --require-sealed was given: {cause:#}"
                )));
            }
            Err(cause) => {
                self.progress.note(&format!(
                    "isolation: unsealed, so your files are in reach and only proxy settings keep the CLI \
                     off the network ({cause:#})"
                ));
                Isolation::Unsealed
            }
        };
        Ok(*self.isolation.get_or_init(|| isolation))
    }

    /// What a room needs in order to run these executables of a CLI.
    pub fn reach<'p>(&self, executables: impl IntoIterator<Item = &'p PathBuf>) -> Reach {
        let mut reach = Reach::system();
        for row in self.table.0 {
            row.stage.outside_files().machine_wide.iter().for_each(|folder| reach.hide(folder));
        }
        reach.guard(&self.options.releases);
        ["git", "bash", "sh"].iter().for_each(|program| reach.program(program));
        executables.into_iter().for_each(|executable| reach.cli(executable));
        self.options.allow.iter().for_each(|path| reach.allow(path));
        reach
    }

    /// Adds the project that `folder` is in, what the command's `words` name, and the tools on `PATH`.
    /// Returns whether there is a project: the home and `/` are none.
    pub fn reach_project(&self, reach: &mut Reach, folder: &Path, words: &[impl AsRef<OsStr>]) -> bool {
        let top = reach.project(folder, words);
        for row in self.table.0 {
            row.stage
                .outside_files()
                .above(top.as_deref().unwrap_or(folder))
                .iter()
                .for_each(|path| reach.hide(path));
        }
        top.is_some()
            || self.options.allow.iter().flat_map(fs::canonicalize).any(|path| folder.starts_with(path))
    }

    /// Why nothing that the CLI does in an unsealed room can be believed, if so. `folder` is where
    /// it works, if that is not the room.
    pub fn interference(&self, row: Registration, folder: Option<&Path>) -> Result<Option<String>> {
        if self.isolation()? == Isolation::Sealed {
            return Ok(None);
        }
        let any_room = room::unsealed_rooms_folder().join("room");
        let found = row.stage.outside_files().above(folder.unwrap_or(&any_room));
        let with_content = |path: PathBuf| match path.read_dir() {
            Ok(entries) => entries.flatten().map(|entry| entry.path()).take(5).collect(),
            Err(_) => vec![path],
        };
        let names =
            Vec::from_iter(found.into_iter().flat_map(with_content).map(|path| path.display().to_string()));
        Ok((!names.is_empty()).then(|| {
            format!(
                "an unsealed room cannot hide {}, which may change what {} does",
                names.join(", "),
                row.id()
            )
        }))
    }

    /// A command that starts a room.
    pub fn command(&self, reach: &Reach) -> Result<Command> {
        RoomSpec::command(self.isolation()?, reach).map_err(Failure::unmeasured)
    }

    /// Has a new room do a job. Its `evidence` folder starts empty, and is removed if it stays so.
    pub fn run<T: DeserializeOwned>(
        &self,
        job: &RoomJob,
        mut reach: Reach,
        evidence: Option<&Path>,
        on_step: &dyn Fn(&str),
    ) -> Result<Answer<T>> {
        if let Some(folder) = evidence.and_then(|folder| std::path::absolute(folder).ok()) {
            let _ = fs::remove_dir_all(&folder);
            let _ = fs::create_dir(&folder);
            reach.open(folder);
        }
        let answer = job.send::<T>(self.command(&reach)?, on_step).map_err(Failure::unmeasured);
        let _ = evidence.map(fs::remove_dir);
        for path in answer.iter().flat_map(|answer| &answer.lost) {
            if self.reported_lost.lock().unwrap().insert(path.clone()) {
                self.progress.note(&format!(
                    "lost with the room: {}; create it first, or --allow its folder",
                    path.display()
                ));
            }
        }
        answer
    }

    fn ask<T: DeserializeOwned>(
        &self,
        row: Registration,
        task: Task,
        reach: Reach,
    ) -> Result<Result<T, ErrorReport>> {
        let job = RoomJob { provider: row.id().to_owned(), deadline: self.options.deadline, task };
        Ok(self.run(&job, reach, None, &|_| {})?.value)
    }

    /// Which of `rows` an executable is, and its release. It is asked in a room, like any real CLI.
    pub fn identify(&self, rows: &[Registration], binary: &PathBuf) -> Result<(Registration, Version)> {
        let mut mismatches = Vec::new();
        for &row in rows {
            match self.ask(row, Task::Identify(binary.clone()), self.reach([binary]))? {
                Ok(release) => return Ok((row, release)),
                Err(report) if report.kind == ErrorKind::Program => {
                    return Err(Failure::unmeasured(report.message));
                }
                Err(report) => mismatches.push(report.message),
            }
        }
        mismatches.dedup();
        Err(Failure::usage(format!(
            "--bin {}; give the CLI's own executable, or a wrapper that runs it",
            mismatches.join("; ")
        )))
    }

    /// What the provider, or the adapter in its place, offers. An adapter may fail to say.
    pub fn offers(
        &self,
        row: Registration,
        adapter: Option<&AdapterCommand>,
    ) -> Result<Result<Description, Error>> {
        let Some(adapter) = adapter else { return Ok(Ok(row.provider.describe())) };
        let mut reach = self.reach([]);
        self.reach_project(&mut reach, adapter.folder(), adapter.words());
        match self.ask(row, Task::Describe(adapter.clone()), reach)? {
            Err(report) if report.kind == ErrorKind::Io => {
                Err(Failure::usage(format!("--adapter: {}", report.message)))
            }
            answer => Ok(answer.map_err(ErrorReport::into_error)),
        }
    }
}
