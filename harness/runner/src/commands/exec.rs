//! `exec`: the user's own command, on one release or on each of a range.

use std::sync::mpsc;
use std::thread;

use pinspike_lab::Setup;
use pinspike_records::evidence_name;
use pinspike_rig::releases::{CachedRelease, FetchError};
use semver::Version;

use crate::subjects::{Subjects, single_subject, subjects};
use crate::{Failure, Ran, Result, Runner, Suite, Target, UserCommand};

/// What came of the command on one release of a range.
pub struct RangeRow {
    pub release: Version,
    /// An error means that the command could not be tried.
    pub ran: Result<Ran>,
}

/// Runs the command on the one release that `target` names.
pub fn exec(runner: &Runner, target: &Target, command: &UserCommand) -> Result<Ran> {
    let (suite, release) = single_subject(runner, target, |row| runner.open_quietly(row))?;
    exec_on(runner, &suite, &release, unless_given(runner, &suite, &release)?, command)
}

/// Runs the command on each release in turn, and fetches the next meanwhile. Ctrl-C ends the range.
pub fn exec_range(runner: &Runner, target: &Target, command: &UserCommand) -> Result<Vec<RangeRow>> {
    let Subjects { suite, releases } =
        &subjects(runner, std::slice::from_ref(target), |row| runner.open_quietly(row))?[0];
    command.check_for(suite.row)?;
    runner.rooms.isolation()?;
    let mut rows = Vec::new();
    thread::scope(|scope| {
        let (sender, fetched) = mpsc::sync_channel(0);
        scope.spawn(move || {
            releases
                .keys()
                .all(|release| sender.send((release, unless_given(runner, suite, release))).is_ok())
        });
        for (release, cached) in fetched {
            runner.progress.note(&format!("{} {release}: running", suite.row.id()));
            let ran = cached
                .map_err(Failure::from)
                .and_then(|cached| exec_on(runner, suite, release, cached, command));
            let is_interrupted = ran.as_ref().is_ok_and(Ran::was_interrupted);
            rows.push(RangeRow { release: release.clone(), ran });
            if is_interrupted {
                break;
            }
        }
    });
    runner.downloads.cache.trim();
    Ok(rows)
}

/// The release from the cache, unless `--bin` gives it.
fn unless_given(
    runner: &Runner,
    suite: &Suite,
    release: &Version,
) -> Result<Option<CachedRelease>, FetchError> {
    runner.options.binary.is_none().then(|| runner.downloads.fetch(suite, release)).transpose()
}

pub(super) fn exec_on(
    runner: &Runner,
    suite: &Suite,
    release: &Version,
    cached: Option<CachedRelease>,
    command: &UserCommand,
) -> Result<Ran> {
    let binary = cached.as_ref().map(|cached| &cached.executable).or(runner.options.binary.as_ref());
    let setup = Setup {
        release: release.clone(),
        binary: binary.cloned(),
        previous: None,
        stock: runner.options.stock,
        deadline: runner.options.deadline,
        evidence: None,
        fixtures: Default::default(),
    };
    let evidence = runner.options.artifacts.join(evidence_name(suite.row.id(), release));
    command.run(&runner.rooms, suite.row, setup, &evidence, runner.progress)
}
