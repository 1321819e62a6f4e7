//! `exec`: lends a room, with the CLI and the stand-in ready, to someone else's command.

use std::ffi::OsString;
use std::fs::File;
use std::io::{self, BufRead, BufReader, ErrorKind, Write};
use std::os::fd::{AsRawFd, FromRawFd};
use std::os::unix::process::ExitStatusExt;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitStatus};
use std::sync::Arc;

use anyhow::Context;
use pinspike_contract::Error;
use pinspike_lab::{Lab, Setup};
use pinspike_rig::model::Script;
use pinspike_rig::room::{Room, processes};
use rustix::io::{FdFlags, fcntl_setfd};
use serde::{Deserialize, Serialize};

use crate::{Failure, Result, Session, Table, Target};

/// The argument after the blueprint that says that a loan follows, on the descriptor named next.
pub(crate) const ARGUMENT: &str = "lend";

/// What the borrower asks for.
#[derive(Debug)]
pub struct Request {
    pub command: Vec<OsString>,
    pub script: Option<PathBuf>,
    /// Variables to let in.
    pub pass_env: Vec<String>,
}

/// Sent over a pipe, since arguments are there for every user of the machine to read.
#[derive(Serialize, Deserialize)]
struct Loan {
    provider: String,
    setup: Setup,
    folder: PathBuf,
    command: Vec<OsString>,
    script: String,
    variables: Vec<(String, OsString)>,
}

impl Session<'_> {
    /// Runs the command in the current folder, and returns its exit status.
    pub fn lend(&self, target: &Target, request: Request) -> Result<i32> {
        let mut script = String::new();
        if let Some(path) = &request.script {
            script = std::fs::read_to_string(path).map_err(Error::io("read", path))?;
            Script::parse(&script, path)?;
        }
        let (record, release) = self.single_subject(target, |row| self.store.open(row))?;
        let owned = ["HOME", "PATH", record.row.provider.identity().home_variable];
        if let Some(name) = request
            .pass_env
            .iter()
            .find(|name| owned.contains(&name.as_str()) || name.is_empty() || name.contains('='))
        {
            return Err(Failure::usage(format!(
                "--pass-env {name}: give the name of a variable that the room does not set itself"
            )));
        }
        let lease = self.options.binary.is_none().then(|| self.lease(&record, &release)).transpose()?;
        let binary =
            lease.as_ref().map(|lease| lease.executable.clone()).or_else(|| self.options.binary.clone());

        // The terminal is the borrower's own, so its type comes along.
        let names = request.pass_env.into_iter().chain(["TERM".to_owned()]);
        let variables: Vec<_> =
            names.filter_map(|name| Some((name.clone(), std::env::var_os(name)?))).collect();
        let folder = std::env::current_dir().map_err(Error::io("find", Path::new("the current folder")))?;
        let named = request
            .command
            .iter()
            .chain(variables.iter().map(|(_, value)| value))
            .flat_map(|word| paths_in(word, &folder));
        let blueprint = self.blueprint(named.chain(binary.clone()).chain([folder.clone()]))?;
        let setup = Setup {
            release,
            binary,
            previous: None,
            stock: self.options.stock,
            deadline: self.options.deadline,
            evidence: None,
            fixtures: Default::default(),
        };
        let loan = Loan {
            provider: record.row.id().to_owned(),
            setup,
            folder,
            command: request.command,
            script,
            variables,
        };
        blueprint.command().and_then(|room| hand_over(room, &loan)).map_err(Failure::unmeasured)
    }
}

/// The paths that an argument or a value may name: itself, or any part of an option, a list or a
/// shell command.
fn paths_in(word: &OsString, folder: &Path) -> Vec<PathBuf> {
    let whole = folder.join(word);
    [whole].into_iter().chain(crate::session::absolute_paths_in(&word.to_string_lossy())).collect()
}

fn hand_over(mut room: Command, loan: &Loan) -> anyhow::Result<i32> {
    let (far_end, mut lifeline) = io::pipe()?;
    fcntl_setfd(&far_end, FdFlags::empty())?;
    let mut room =
        room.arg(ARGUMENT).arg(far_end.as_raw_fd().to_string()).spawn().context("cannot start a room")?;
    drop(far_end);
    processes::ignore_keyboard_signals();
    // A room that does not read its loan has failed, and has said why.
    let _ = lifeline.write_all(format!("{}\n", serde_json::to_string(loan)?).as_bytes());
    Ok(as_shell_reports(room.wait()?))
}

fn as_shell_reports(status: ExitStatus) -> i32 {
    status.code().unwrap_or_else(|| 128 + status.signal().unwrap_or(0))
}

/// The room's side of a loan.
pub(crate) fn host(table: Table, room: &Arc<Room>, descriptor: Option<OsString>) -> anyhow::Result<i32> {
    let descriptor =
        descriptor.and_then(|number| number.to_str()?.parse().ok()).context("a loan needs its pipe")?;
    // SAFETY: `hand_over` left this descriptor open for this purpose, and nothing else here uses it.
    let mut lifeline = BufReader::new(unsafe { File::from_raw_fd(descriptor) });
    fcntl_setfd(lifeline.get_ref(), FdFlags::CLOEXEC)?;
    let mut line = String::new();
    lifeline.read_line(&mut line)?;
    let loan: Loan = serde_json::from_str(&line)?;

    let (row, release) = (table.find(&loan.provider)?, loan.setup.release.to_string());
    let lab = Lab::build(room, row.provider, row.stage, loan.setup)?;
    crate::inside::guard(Arc::clone(room), lifeline, std::time::Duration::MAX);
    lab.trust(&loan.folder)?;
    lab.trust(lab.workspace())?;
    lab.model().load(Script::parse(&loan.script, Path::new("script"))?);

    let mut command = Command::new(&loan.command[0]);
    command.args(&loan.command[1..]).current_dir(&loan.folder).env("PWD", &loan.folder).envs(loan.variables);
    command
        .env("PINSPIKE_MODEL_URL", lab.model().url())
        .env("PINSPIKE_WORKSPACE", lab.workspace())
        .env("PINSPIKE_RELEASE", release);
    command.env("PINSPIKE_ISOLATION", if lab.sealed() { "sealed" } else { "unsealed" });
    match command.spawn() {
        Ok(child) => {
            processes::ignore_keyboard_signals();
            Ok(as_shell_reports(processes::reap_until(child)?))
        }
        Err(error) => {
            eprintln!("error: cannot run {:?}: {error}", loan.command[0]);
            Ok(if error.kind() == ErrorKind::NotFound { 127 } else { 126 })
        }
    }
}
