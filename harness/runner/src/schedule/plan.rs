//! Dividing an order among rooms.

use std::fs;
use std::path::PathBuf;
use std::sync::Arc;

use pinspike_contract::{Description, Error};
use pinspike_lab::spike_file::SpikeFile;
use pinspike_lab::{Check, Fixtures, Kind, Observation, Outcome, Parts, Setup};
use pinspike_records::evidence_name;
use pinspike_rig::releases::{CachedRelease, FetchError};
use pinspike_rig::room::{Isolation, Reach};
use semver::Version;

use super::order::{Measured, Order};
use super::room_run::RoomRun;
use crate::{Result, Runner};

/// The executables that an order's live checks run.
#[derive(Default)]
struct Binaries {
    own: Option<PathBuf>,
    /// That of `own`, if it is a download.
    digest: Option<String>,
    previous: Option<PathBuf>,
    in_use: Vec<CachedRelease>,
}

/// Settles the checks that need no room, fetches the release if the rest need it, and gives each of
/// their spikes a room.
pub(super) fn plan<'a>(
    runner: &Runner,
    order: &'a Order,
    offers: &Result<Description, Error>,
) -> Result<(Measured, Vec<RoomRun<'a>>)> {
    let (suite, options, isolation) = (order.suite, &runner.options, runner.rooms.isolation()?);
    let (mut measured, parts) = (Measured::default(), suite.row.stage.parts());
    let mut open = Vec::from_iter(order.checks.iter().map(|check| suite.definition(&check.id)));
    let mut settle = |open: &mut Vec<&Check>, outcome: &dyn Fn(&Check) -> Option<Observation>| {
        open.retain(|check| {
            let Some(observation) = outcome(check) else { return true };
            runner.progress.advanced(&order.name(), &vec![check.id.clone(); options.repeat]);
            measured.checks.insert(check.id.clone(), observation.into());
            false
        });
    };
    settle(&mut open, &|check| without_running(check, &parts, offers, isolation));

    let is_live = |check: &Check| check.kind != Kind::Obligation;
    if let Some(reason) = runner.rooms.interference(suite.row, None)? {
        settle(&mut open, &|check| is_live(check).then(|| Observation::unmeasured(&reason)));
    }
    let fetched =
        if open.iter().copied().any(is_live) { binaries(runner, order) } else { Ok(Binaries::default()) };
    let Binaries { own, digest, previous, in_use } = match fetched {
        Ok(binaries) => binaries,
        Err(error @ FetchError::NotPublished(_)) => return Err(error.into()),
        Err(error) => {
            settle(&mut open, &|check| is_live(check).then(|| Observation::unmeasured(&error)));
            measured.unfetched = Some(error);
            Binaries::default()
        }
    };
    measured.digest = digest;
    let mut fixtures = if open.iter().copied().all(is_live) {
        Fixtures::new()
    } else {
        suite.record.fixtures(&order.release)?
    };
    fixtures.extend(order.fresh_fixtures.clone());

    let (folder, releases) = (evidence_folder(runner, order), Arc::new(in_use));
    let mut reach = runner.rooms.reach(own.iter().chain(&previous));
    std::path::absolute(&options.artifacts).ok().inspect(|artifacts| reach.guard(artifacts));
    let mut adapter_reach = reach.clone();
    if let Some(adapter) = &options.adapter {
        runner.rooms.reach_project(&mut adapter_reach, adapter.folder(), adapter.words());
    }
    let in_rust = suite.spikes.iter().map(|checks| (&checks[..], None));
    let mut rooms = Vec::new();
    for (checks, file) in
        in_rust.chain(suite.files.values().map(|file| (std::slice::from_ref(&file.check), Some(file))))
    {
        let wanted =
            Vec::from_iter(checks.iter().filter(|check| open.iter().any(|open| open.id == check.id)));
        let Some(&first) = wanted.first() else { continue };
        let room = RoomRun {
            order,
            checks: wanted.iter().map(|check| check.id.clone()).collect(),
            file,
            adapter: options
                .adapter
                .clone()
                .zip(offers.as_ref().ok().cloned())
                .filter(|_| first.kind != Kind::Fact),
            setup: Setup {
                release: order.release.clone(),
                binary: own.clone().filter(|_| is_live(first)),
                previous: previous.clone(),
                stock: order.stock,
                deadline: options.deadline,
                evidence: None,
                fixtures: if is_live(first) { Fixtures::new() } else { fixtures.clone() },
            },
            reach: match file {
                Some(file) => reach_of_file(runner, order, file, reach.clone()),
                None if first.kind == Kind::Fact => reach.clone(),
                None => adapter_reach.clone(),
            },
            evidence: folder.join(&*first.id),
            releases: Arc::clone(&releases),
        };
        let repeat =
            |attempt| RoomRun { evidence: folder.join(format!("{}~{attempt}", first.id)), ..room.clone() };
        let repeats = Vec::from_iter((2..=options.repeat).map(repeat));
        rooms.extend([room].into_iter().chain(repeats));
    }
    Ok((measured, rooms))
}

/// A file reaches the project only if it names it. One of the user's also gets the tools on `PATH`.
fn reach_of_file(runner: &Runner, order: &Order, file: &SpikeFile, mut reach: Reach) -> Reach {
    if file.uses_project() {
        runner.rooms.reach_project(&mut reach, &std::env::current_dir().unwrap_or_default(), &[""; 0]);
    } else if order.checks.iter().any(|check| check.id == file.check.id && !check.built_in) {
        reach.tools_on_path(&[]);
    }
    reach
}

fn binaries(runner: &Runner, order: &Order) -> Result<Binaries, FetchError> {
    let get = |release: Option<&Version>| {
        release.map(|release| runner.downloads.fetch(order.suite, release)).transpose()
    };
    let own = get(runner.options.binary.is_none().then_some(&order.release))?;
    let previous = get(order.upgrade_from.as_ref())?;
    Ok(Binaries {
        own: own.as_ref().map(|cached| cached.executable.clone()).or_else(|| runner.options.binary.clone()),
        digest: own.as_ref().map(|cached| cached.digest.clone()),
        previous: previous.as_ref().map(|cached| cached.executable.clone()),
        in_use: own.into_iter().chain(previous).collect(),
    })
}

/// Made before any room, which can only be shown a folder that exists.
fn evidence_folder(runner: &Runner, order: &Order) -> PathBuf {
    let variant = if order.stock && !runner.options.stock { "-stock" } else { "" };
    let folder = runner.options.artifacts.join(evidence_name(order.suite.row.id(), &order.release) + variant);
    // Requests hold the vendor's prompts, which must not end up in anyone's repository.
    if let Err(error) = fs::create_dir_all(&folder).and_then(|()| fs::write(folder.join(".gitignore"), "*\n"))
    {
        runner
            .progress
            .note(&format!("no evidence will be kept: cannot write in {}: {error}", folder.display()));
    }
    folder
}

/// The outcome of a check that is not worth a room.
fn without_running(
    check: &Check,
    parts: &Parts,
    offers: &Result<Description, Error>,
    isolation: Isolation,
) -> Option<Observation> {
    if let Some(part) = check.parts.iter().find(|part| !parts.has(part)) {
        return Some(Observation::of(Outcome::Absent).citing("reason", format!("this CLI has no {part}")));
    }
    let lacking = |offers: &Description| {
        check.calls().iter().find(|needed| !offers.operations.contains(needed)).copied()
    };
    match offers.as_ref().map(lacking) {
        Err(error) if check.kind != Kind::Fact => {
            Some(Observation::of(Outcome::Broken).citing("provider", error))
        }
        Ok(Some(operation)) => {
            Some(Observation::of(Outcome::Absent).citing("reason", format!("`{operation}` is not offered")))
        }
        _ if check.sealed_only && isolation != Isolation::Sealed => Some(
            Observation::of(Outcome::Unsealed).citing("reason", "it needs namespaces, and this run has none"),
        ),
        _ => None,
    }
}
