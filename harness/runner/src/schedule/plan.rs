//! Dividing an order among rooms.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use pinspike_contract::{Description, Error};
use pinspike_lab::Fixtures;
use pinspike_lab::{Check, Kind, Observation, Outcome, Setup};
use pinspike_rig::releases::{CachedRelease, FetchError};
use pinspike_rig::room::Isolation;
use semver::Version;

use super::errand::{Errand, Outbox, Underway};
use super::{Measured, Order, Sighting};
use crate::job::{RoomJob, Task};
use crate::{Result, Session};

/// The executables that an order's live checks run.
#[derive(Default)]
struct Binaries {
    own: Option<PathBuf>,
    /// That of `own`, if it is a download.
    digest: Option<String>,
    previous: Option<PathBuf>,
    in_use: Vec<CachedRelease>,
}

impl Session<'_> {
    /// Settles the checks that need no room, fetches the release if the rest need it, and gives each
    /// of their spikes a room.
    pub(super) fn plan(
        &self,
        order: &Order,
        offers: &Result<Description, Error>,
        outbox: Outbox,
    ) -> Result<Vec<Errand>> {
        let (row, isolation) = (order.record.row, self.rooms.isolation()?);
        let name = format!("{} {}", row.id(), order.release);
        let mut measured = Measured::default();
        let mut open: Vec<_> = order.checks.iter().collect();
        let mut settle = |open: &mut Vec<&Check>, outcome: &dyn Fn(&Check) -> Option<Observation>| {
            open.retain(|check| {
                let Some(observation) = outcome(check) else { return true };
                self.progress.advanced(&name, &vec![check.id.clone(); self.options.repeat]);
                measured.add(
                    check.id.to_string(),
                    Sighting { observation, evidence: None, time: Duration::ZERO },
                );
                false
            });
        };
        settle(&mut open, &|check| without_running(check, &row.stage.parts(), offers, isolation));

        let is_live = |check: &Check| check.kind != Kind::Obligation;
        if let Some(reason) = self.rooms.interference(row, None)? {
            settle(&mut open, &|check| is_live(check).then(|| Observation::unmeasured(&reason)));
        }
        let fetched =
            if open.iter().copied().any(is_live) { self.binaries(order) } else { Ok(Binaries::default()) };
        let binaries = match fetched {
            Ok(binaries) => binaries,
            Err(error @ FetchError::NotPublished(_)) => return Err(error.into()),
            Err(error) => {
                settle(&mut open, &|check| is_live(check).then(|| Observation::unmeasured(&error)));
                measured.unfetched = Some(error);
                Binaries::default()
            }
        };
        let Binaries { own, digest, previous, in_use } = binaries;
        measured.digest = digest;
        let mut fixtures = if open.iter().copied().all(is_live) {
            Fixtures::new()
        } else {
            order.record.fixtures(&order.release)?
        };
        fixtures.extend(order.fresh_fixtures.clone());

        let folder = self.evidence_folder(order);
        let absolute = |path: &Path| std::path::absolute(path).ok();
        let mut reach = self.rooms.reach(own.iter().chain(&previous));
        absolute(&self.options.artifacts).inspect(|artifacts| reach.guard(artifacts));
        let mut adapter_reach = reach.clone();
        if let Some(adapter) = &self.options.adapter {
            self.rooms.reach_project(&mut adapter_reach, adapter.folder(), adapter.words());
        }
        let underway = Arc::new(Underway { name, measured: Mutex::new(measured), in_use, outbox });
        let adapter = self.options.adapter.clone().zip(offers.as_ref().ok().cloned());
        let mut errands = Vec::new();
        for spike in (row.spikes)() {
            let wanted = spike.checks.iter().filter(|check| open.iter().any(|open| open.id == check.id));
            let checks: Vec<_> = wanted.map(|check| check.id.clone()).collect();
            let Some(first) = checks.first() else { continue };
            let live = is_live(&spike.checks[0]);
            let only_facts = spike.checks.iter().all(|check| check.kind == Kind::Fact);
            for attempt in 1..=self.options.repeat {
                let evidence =
                    folder.join(if attempt == 1 { first.to_string() } else { format!("{first}~{attempt}") });
                let setup = Box::new(Setup {
                    release: order.release.clone(),
                    binary: own.clone().filter(|_| live),
                    previous: previous.clone(),
                    stock: order.stock,
                    deadline: self.options.deadline,
                    evidence: absolute(&evidence),
                    fixtures: if live { Fixtures::new() } else { fixtures.clone() },
                });
                let task = Task::Conduct { checks: checks.clone(), setup, adapter: adapter.clone() };
                let job = RoomJob { provider: row.id().to_owned(), deadline: self.options.deadline, task };
                errands.push(Errand {
                    order: Arc::clone(&underway),
                    reach: if only_facts { &reach } else { &adapter_reach }.clone(),
                    job,
                    checks: checks.clone(),
                    evidence,
                });
            }
        }
        Ok(errands)
    }

    fn binaries(&self, order: &Order) -> Result<Binaries, FetchError> {
        let get =
            |release: Option<&Version>| release.map(|release| self.cached(order.record, release)).transpose();
        let own = get(self.options.binary.is_none().then_some(&order.release))?;
        let previous = get(order.upgrade_from.as_ref())?;
        Ok(Binaries {
            own: own.as_ref().map(|cached| cached.executable.clone()).or_else(|| self.options.binary.clone()),
            digest: own.as_ref().map(|cached| cached.digest.clone()),
            previous: previous.as_ref().map(|cached| cached.executable.clone()),
            in_use: own.into_iter().chain(previous).collect(),
        })
    }

    /// Made before any room, which can only be shown a folder that exists.
    fn evidence_folder(&self, order: &Order) -> PathBuf {
        let variant = if order.stock && !self.options.stock { "-stock" } else { "" };
        let folder =
            self.options.artifacts.join(evidence_name(order.record.row.id(), &order.release) + variant);
        // Requests hold the vendor's prompts, which must not end up in anyone's repository.
        if let Err(error) =
            fs::create_dir_all(&folder).and_then(|()| fs::write(folder.join(".gitignore"), "*\n"))
        {
            self.progress
                .note(&format!("no evidence will be kept: cannot write in {}: {error}", folder.display()));
        }
        folder
    }
}

/// The name of a release's folder of evidence.
pub(crate) fn evidence_name(provider: &str, release: &Version) -> String {
    format!("{provider}-{release}")
}

/// The outcome of a check that is not worth a room.
fn without_running(
    check: &Check,
    parts: &pinspike_lab::Parts,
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
