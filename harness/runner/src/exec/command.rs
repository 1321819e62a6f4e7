//! The user's command, and one run of it as seen from outside the room.

use std::ffi::OsString;
use std::fs;
use std::io::{self, ErrorKind, Read, Write};
use std::os::fd::AsRawFd;
use std::os::unix::net::UnixStream;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command};

use pinspike_contract::Error;
use pinspike_lab::{Sdks, Setup};
use pinspike_rig::model::Script;
use pinspike_rig::room::{Isolation, processes, signals};
use rustix::io::{FdFlags, fcntl_setfd};

use super::job::{ARGUMENT, CANNOT_RUN, EVIDENCE, ExecJob, INTERRUPTED, NEW, NOT_FOUND};
use crate::failure::{Failure, Result};
use crate::progress::Progress;
use crate::rooms::Rooms;
use crate::table::Registration;

/// A command that runs in the current folder.
#[derive(Debug)]
pub struct UserCommand {
    words: Vec<OsString>,
    script: String,
    pass_env: Vec<String>,
    /// Leaves stdout to pinspike's own result.
    pub stdout_to_stderr: bool,
}

/// How one run of the command ended.
#[derive(Debug)]
pub struct Ran {
    /// As a shell reports it.
    pub status: i32,
    /// Kept only for a failure.
    pub evidence: Option<PathBuf>,
}

impl Ran {
    pub fn was_interrupted(&self) -> bool {
        self.status == INTERRUPTED
    }

    /// Whether the command could not be run, or ran some other release. That says nothing of this one.
    pub fn was_not_tried(&self) -> bool {
        [CANNOT_RUN, NOT_FOUND].contains(&self.status)
    }
}

impl UserCommand {
    /// `script` is a file of what the model does, and `pass_env` names the variables to let in.
    pub fn new(words: Vec<OsString>, script: Option<&Path>, pass_env: Vec<String>) -> Result<Self> {
        let mut text = String::new();
        if let Some(path) = script {
            text = fs::read_to_string(path).map_err(Error::io("read", path))?;
            Script::parse(&text, path)?;
        }
        Ok(Self { words, script: text, pass_env, stdout_to_stderr: false })
    }

    /// As a shell would take it.
    pub(crate) fn line(&self) -> String {
        let words = Vec::from_iter(self.words.iter().map(|word| word.to_string_lossy()));
        shlex::try_join(words.iter().map(AsRef::as_ref)).expect("an argument holds no NUL")
    }

    pub(crate) fn check_for(&self, row: Registration) -> Result<()> {
        let owned = ["HOME", "PATH", "", row.provider.identity().home_variable];
        match self.pass_env.iter().find(|name| owned.contains(&name.as_str()) || name.contains('=')) {
            Some(name) => Err(Failure::usage(format!(
                "--pass-env {name}: give the name of a variable that the room does not set itself"
            ))),
            None => Ok(()),
        }
    }

    /// Runs it once. A failure leaves its evidence in a new folder in `artifacts`.
    pub(crate) fn run(
        &self,
        rooms: &Rooms,
        row: Registration,
        setup: Setup,
        artifacts: &Path,
        progress: &dyn Progress,
    ) -> Result<Ran> {
        self.check_for(row)?;
        // The terminal is the user's own, so its type comes along.
        let names = self.pass_env.iter().cloned().chain(["TERM".to_owned()]);
        let variables =
            Vec::from_iter(names.filter_map(|name| Some((name.clone(), std::env::var_os(name)?))));
        let folder = std::env::current_dir().map_err(Error::io("find", Path::new("the current folder")))?;
        let mut reach = rooms.reach(&setup.binary);
        if !rooms.reach_project(&mut reach, &folder, &self.words) && rooms.isolation()? == Isolation::Sealed {
            progress.note(&format!(
                "{} is not a project, so the command sees only the paths that it names; --allow PATH opens more",
                folder.display()
            ));
        }
        variables.iter().for_each(|(_, value)| reach.variable(value));
        if let Some((sdks, binary)) = row.stage.parts().get::<Sdks>().zip(setup.binary.as_ref()) {
            reach.forward_bundled(&folder, sdks.bundled, row.stage.identity().command, binary);
        }
        rooms.interference(row, Some(&folder))?.inspect(|warning| progress.note(warning));

        let mut room = rooms.command(&reach)?;
        if self.stdout_to_stderr {
            room.stdout(io::stderr());
        }
        let job = ExecJob {
            provider: row.id().to_owned(),
            setup,
            folder,
            words: self.words.clone(),
            script: self.script.clone(),
            variables,
        };
        let failed = |error| Failure::unmeasured(format!("cannot run a room: {error}"));
        let (mut room, socket) = start(room, &job).map_err(failed)?;
        let (evidence, status) = signals::ignoring_keyboard(|| {
            (keep_files(&socket, reach.new_paths(), artifacts, progress), room.wait())
        });
        Ok(Ran { status: processes::shell_status(status.map_err(failed)?), evidence })
    }
}

/// The room ends when the socket closes, however this process ends.
fn start(mut room: Command, job: &ExecJob) -> io::Result<(Child, UnixStream)> {
    let line = serde_json::to_string(job)? + "\n";
    let (mut socket, far_end) = UnixStream::pair()?;
    room.arg(ARGUMENT).arg(far_end.as_raw_fd().to_string());
    // SAFETY: the closure makes one system call, and allocates nothing.
    unsafe { room.pre_exec(move || Ok(fcntl_setfd(&far_end, FdFlags::empty())?)) };
    let child = room.spawn()?;
    drop(room);
    // A room that does not read its job has failed, and has said why.
    let _ = socket.write_all(line.as_bytes());
    Ok((child, socket))
}

/// Unpacks what the room sends, and returns the folder of evidence if there was any.
fn keep_files(
    archive: impl Read,
    new_paths: &[PathBuf],
    artifacts: &Path,
    progress: &dyn Progress,
) -> Option<PathBuf> {
    let mut evidence = None;
    let mut archive = tar::Archive::new(archive);
    for mut entry in archive.entries().into_iter().flatten().map_while(io::Result::ok) {
        let name = entry.path().unwrap_or_default().into_owned();
        let destination = match (name.strip_prefix(EVIDENCE), name.strip_prefix(NEW)) {
            (Ok(inside), _) => {
                let folder = evidence.get_or_insert_with(|| {
                    let failed = |error: &_| {
                        progress.note(&format!(
                            "no evidence is kept: cannot write in {}: {error}",
                            artifacts.display()
                        ))
                    };
                    new_evidence_folder(artifacts).inspect_err(failed).ok()
                });
                folder.as_ref().map(|folder| folder.join(inside))
            }
            (_, path) => path
                .ok()
                .map(|path| Path::new("/").join(path))
                .filter(|path| new_paths.iter().any(|new| path.starts_with(new))),
        };
        if let Some(path) = destination
            && let Err(error) = entry.unpack(&path)
        {
            let cause = std::error::Error::source(&error).map_or(error.to_string(), ToString::to_string);
            progress.note(&format!("lost: cannot write {}: {cause}", path.display()));
        }
    }
    evidence.flatten()
}

/// Each failure gets its own, so that runs side by side keep theirs.
fn new_evidence_folder(artifacts: &Path) -> io::Result<PathBuf> {
    fs::create_dir_all(artifacts)?;
    // Requests hold the vendor's prompts, which must not end up in anyone's repository.
    fs::write(artifacts.join(".gitignore"), "*\n")?;
    let (mut folder, mut count) = (artifacts.join("exec"), 1);
    loop {
        match fs::create_dir(&folder) {
            Err(error) if error.kind() == ErrorKind::AlreadyExists => count += 1,
            made => return made.map(|()| folder),
        }
        folder = artifacts.join(format!("exec~{count}"));
    }
}
