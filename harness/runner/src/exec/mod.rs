//! `exec`: runs the user's own command in a room, with a release and the stand-in ready.

mod command;
pub(crate) mod inside;
mod job;

use std::sync::mpsc;
use std::thread;

use pinspike_rig::releases::{CachedRelease, FetchError};
use semver::Version;

pub use self::command::{Ran, UserCommand};
use crate::records::Record;
use crate::session::Subjects;
use crate::{Failure, Result, Session, Target};

/// What came of the command on one release of a range.
pub struct RangeRow {
    pub release: Version,
    /// An error means that the command could not be tried.
    pub ran: Result<Ran>,
}

impl Session<'_> {
    /// Runs the command on the one release that `target` names.
    pub fn exec(&self, target: &Target, command: &UserCommand) -> Result<Ran> {
        let (record, release) = self.single_subject(target, |row| self.store.open(row))?;
        self.exec_on(&record, &release, command)
    }

    /// Runs the command on one release, which is fetched if need be.
    pub(crate) fn exec_on(&self, record: &Record, release: &Version, command: &UserCommand) -> Result<Ran> {
        self.exec_fetched(record, release, self.unless_given(record, release)?, command)
    }

    /// Runs the command on each release in turn, and fetches the next meanwhile. Ctrl-C ends the range.
    pub fn exec_range(&self, target: &Target, command: &UserCommand) -> Result<Vec<RangeRow>> {
        let Subjects { record, releases } =
            &self.subjects(std::slice::from_ref(target), |row| self.store.open(row))?[0];
        command.check_for(record.row)?;
        self.rooms.isolation()?;
        let mut rows = Vec::new();
        thread::scope(|scope| {
            let (sender, fetched) = mpsc::sync_channel(0);
            scope.spawn(move || {
                releases
                    .keys()
                    .all(|release| sender.send((release, self.unless_given(record, release))).is_ok())
            });
            for (release, cached) in fetched {
                self.progress.note(&format!("{} {release}: running", record.row.id()));
                let ran = cached
                    .map_err(Failure::from)
                    .and_then(|cached| self.exec_fetched(record, release, cached, command));
                let is_interrupted = ran.as_ref().is_ok_and(Ran::was_interrupted);
                rows.push(RangeRow { release: release.clone(), ran });
                if is_interrupted {
                    break;
                }
            }
        });
        self.cache.trim();
        Ok(rows)
    }

    /// The release from the cache, unless `--bin` gives it.
    fn unless_given(&self, record: &Record, release: &Version) -> Result<Option<CachedRelease>, FetchError> {
        self.options.binary.is_none().then(|| self.cached(record, release)).transpose()
    }

    fn exec_fetched(
        &self,
        record: &Record,
        release: &Version,
        cached: Option<CachedRelease>,
        command: &UserCommand,
    ) -> Result<Ran> {
        let binary = cached.as_ref().map(|cached| &cached.executable).or(self.options.binary.as_ref());
        let setup = pinspike_lab::Setup {
            release: release.clone(),
            binary: binary.cloned(),
            previous: None,
            stock: self.options.stock,
            deadline: self.options.deadline,
            evidence: None,
            fixtures: Default::default(),
        };
        let evidence = self.options.artifacts.join(crate::schedule::evidence_name(record.row.id(), release));
        command.run(&self.rooms, record.row, setup, &evidence, self.progress)
    }
}
