//! A session's rooms: how well they are sealed, what they can reach, and questions that need one.

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use pinspike_contract::{Description, Error};
use pinspike_rig::room::{self, Blueprint, Isolation};
use semver::Version;
use serde::de::DeserializeOwned;

use crate::adapter::ErrorKind;
use crate::job::{Job, Task};
use crate::{AdapterCommand, ErrorReport, Failure, Registration, Result, Session};

impl Session<'_> {
    /// The isolation that rooms had, if any ran.
    pub fn isolation_used(&self) -> Option<Isolation> {
        self.isolation.get().copied()
    }

    /// The best isolation to be had here. It is tried and announced once.
    pub(crate) fn isolation(&self) -> Result<Isolation> {
        if let Some(known) = self.isolation_used() {
            return Ok(known);
        }
        let isolation = match room::try_sealing() {
            Ok(()) => Isolation::Sealed,
            Err(cause) if self.options.require_sealed => {
                return Err(Failure::unmeasured(format!(
                    "rooms cannot be sealed here: {cause:#}; allow unprivileged user namespaces, or drop --require-sealed"
                )));
            }
            Err(cause) => {
                self.progress.note(&format!(
                    "isolation: unsealed, so only proxy settings keep the CLI off the network ({cause:#})"
                ));
                Isolation::Unsealed
            }
        };
        Ok(*self.isolation.get_or_init(|| isolation))
    }

    /// A blueprint that keeps `paths` reachable, and all that the user named.
    pub(crate) fn blueprint(&self, paths: impl IntoIterator<Item = PathBuf>) -> Result<Blueprint> {
        let wrapper = self
            .options
            .binary
            .iter()
            .flat_map(|binary| paths_in_script(binary).into_iter().chain([binary.clone()]));
        let adapter = self.options.adapter.iter().flat_map(AdapterCommand::paths);
        Ok(Blueprint {
            isolation: self.isolation()?,
            reachable: paths.into_iter().chain(wrapper).chain(adapter).collect(),
        })
    }

    fn ask_room<T: DeserializeOwned>(&self, row: Registration, task: Task) -> Result<Result<T, ErrorReport>> {
        let job = Job { provider: row.id().to_owned(), deadline: self.options.deadline, task };
        job.send(&self.blueprint([])?).map(|answer| answer.value).map_err(Failure::unmeasured)
    }

    /// Which of `rows` an executable is, and its release. It is asked in a room, like any real CLI.
    pub(crate) fn identify(&self, rows: &[Registration], binary: &Path) -> Result<(Registration, Version)> {
        let mut mismatches = Vec::new();
        for &row in rows {
            match self.ask_room(row, Task::Identify(binary.to_owned()))? {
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
    pub(crate) fn offers(&self, row: Registration) -> Result<Result<Description, Error>> {
        let Some(adapter) = &self.options.adapter else { return Ok(Ok(row.provider.describe())) };
        match self.ask_room(row, Task::Describe(adapter.clone()))? {
            Err(report) if report.kind == ErrorKind::Io => {
                Err(Failure::usage(format!("--adapter: {}", report.message)))
            }
            answer => Ok(answer.map_err(Error::from)),
        }
    }
}

/// The absolute paths in a wrapper script, which the user has named as surely as the script itself.
fn paths_in_script(program: &Path) -> Vec<PathBuf> {
    let mut start = Vec::new();
    let _ = File::open(program).and_then(|file| file.take(64 << 10).read_to_end(&mut start));
    start
        .strip_prefix(b"#!")
        .map(|script| absolute_paths_in(&String::from_utf8_lossy(script)))
        .unwrap_or_default()
}

/// Whatever in a piece of shell looks like an absolute path.
pub(crate) fn absolute_paths_in(text: &str) -> Vec<PathBuf> {
    let quoted = text.split(['"', '\'']);
    let bare = text.split(|character: char| character.is_whitespace() || "\"'=:;<>()".contains(character));
    quoted
        .chain(bare)
        .filter(|word| word.starts_with('/') && !word.contains('\n'))
        .map(PathBuf::from)
        .collect()
}
