//! The room's side of `exec`.

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, BufWriter, ErrorKind, Write};
use std::os::fd::FromRawFd;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result};
use pinspike_contract::Identity;
use pinspike_kit::text::{clip, printable};
use pinspike_lab::Lab;
use pinspike_rig::model::Script;
use pinspike_rig::room::{Room, processes, signals};
use rustix::io::{FdFlags, fcntl_setfd};
use walkdir::WalkDir;

pub use super::job::ARGUMENT;
use super::job::{CANNOT_RUN, EVIDENCE, ExecJob, INTERRUPTED, NEW, NOT_FOUND};
use super::launcher;
use crate::job::end_with_parent;
use crate::table::Table;

/// The folder in the room where evidence waits to be sent.
const SAVED: &str = "saved";
/// How many lost files are named.
const LISTED: usize = 5;

/// Runs the command that arrives on the socket, and returns its exit status.
pub fn run(table: Table, room: &Arc<Room>, descriptor: Option<OsString>) -> Result<i32> {
    let descriptor =
        descriptor.and_then(|number| number.to_str()?.parse().ok()).context("exec needs its socket")?;
    // SAFETY: the parent left this descriptor open for this purpose, and nothing else here uses it.
    let socket = unsafe { File::from_raw_fd(descriptor) };
    fcntl_setfd(&socket, FdFlags::CLOEXEC)?;
    let mut line = String::new();
    BufReader::new(&socket).read_line(&mut line)?;
    let mut job: ExecJob = serde_json::from_str(&line)?;

    let (saved, temporary) = (room.root().join(SAVED), room.root().join("tmp"));
    job.setup.evidence = Some(saved.clone());
    let row = table.find(&job.provider)?;
    let (release, binary) = (job.setup.release.clone(), job.setup.binary.clone());
    let lab = Lab::build(room, row.stage, job.setup)?;
    launcher::install(room, row.stage, &binary.context("exec needs a binary")?)?;
    end_with_parent(Arc::clone(room), socket.try_clone()?, Duration::MAX);
    lab.trust(&job.folder)?;
    lab.trust(lab.workspace())?;
    lab.model().load(Script::parse(&job.script, Path::new("script"))?);
    fs::create_dir_all(&temporary)?;

    let mut command = lab.user_command(&job.words[0], &job.folder);
    command.args(&job.words[1..]);
    // Files that are meant to be temporary go here, so that those left in `/tmp` are worth a report.
    command.env("TMPDIR", &temporary).envs(job.variables);
    let before = room.scratch_files();
    let mut status = match command.spawn() {
        Ok(child) => processes::shell_status(signals::ignoring_keyboard(|| processes::reap_until(child))?),
        Err(error) => {
            eprintln!("error: cannot run {:?}: {error}", job.words[0]);
            return Ok(if error.kind() == ErrorKind::NotFound { NOT_FOUND } else { CANNOT_RUN });
        }
    };
    processes::end_all();
    for prompt in lab.model().unmatched() {
        eprintln!("no scripted turn matched the prompt {:?}", clip(&prompt, 200));
    }
    if let Err(fault) = lab.model().verify() {
        eprintln!("{}", printable(&fault.to_string()));
    }
    for other in lab.model().releases().into_iter().filter(|other| *other != release) {
        let Identity { id, command, .. } = row.stage.identity();
        eprintln!(
            "error: the command ran {id} {other}, not {release}; have it, or its SDK, run the `{command}` on PATH"
        );
        status = if status == INTERRUPTED { status } else { CANNOT_RUN };
    }

    let has_failed = status != 0 && status != INTERRUPTED;
    let evidence = (has_failed && lab.save_evidence(true).is_ok()).then_some(&*saved);
    match send_files(room, &before, evidence, &socket) {
        // Nobody is left to tell if the parent has gone.
        Err(error) if error.kind() != ErrorKind::BrokenPipe => {
            Err(error).context("cannot keep the command's files")
        }
        _ => Ok(status),
    }
}

/// Sends the named files that were not there `before`, and the evidence. Reports other new files as lost.
fn send_files(
    room: &Room,
    before: &BTreeSet<PathBuf>,
    evidence: Option<&Path>,
    socket: &File,
) -> io::Result<()> {
    let mut archive = tar::Builder::new(BufWriter::new(socket));
    archive.follow_symlinks(false);
    let (new_paths, mut lost) = (room.written_new_paths(), BTreeSet::new());
    for path in room.scratch_files().difference(before) {
        let is_named = new_paths.iter().any(|new| path.starts_with(new));
        let is_kept = is_named && add(&mut archive, NEW, Path::new("/"), path)?;
        if !is_kept && path.is_file() {
            lost.insert(path.clone());
        }
    }
    report(&lost);
    if let Some(folder) = evidence {
        let copy_of_itself = folder.join("root").join(SAVED);
        for entry in WalkDir::new(folder).into_iter().filter_entry(|entry| entry.path() != copy_of_itself) {
            add(&mut archive, EVIDENCE, folder, entry?.path())?;
        }
    }
    archive.into_inner()?.flush()
}

/// Adds `path` with `label` in place of `base`. Returns whether it is something that can be sent.
fn add(archive: &mut tar::Builder<impl Write>, label: &str, base: &Path, path: &Path) -> io::Result<bool> {
    let name = Path::new(label).join(path.strip_prefix(base).map_err(io::Error::other)?);
    let can_send = path.is_symlink() || path.is_dir() || (path.is_file() && File::open(path).is_ok());
    can_send.then(|| archive.append_path_with_name(path, name)).transpose().map(|sent| sent.is_some())
}

fn report(lost: &BTreeSet<PathBuf>) {
    if lost.is_empty() {
        return;
    }
    let mut names = Vec::from_iter(lost.iter().take(LISTED).map(|path| path.display().to_string()));
    names.extend((lost.len() > LISTED).then(|| format!("and {} more", lost.len() - LISTED)));
    eprintln!(
        "lost with the room: {}; write in the project, name the path as an argument, or pass --allow",
        printable(&names.join(", "))
    );
}
