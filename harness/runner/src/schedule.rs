//! Runs spikes in parallel rooms, and fetches the next release meanwhile.

use std::collections::BTreeMap;
use std::fs;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, mpsc};
use std::thread;
use std::time::{Duration, Instant};

use pinspike_contract::{Description, Error};
use pinspike_rig::fixture::Fixtures;
use pinspike_rig::releases::{FetchError, Lease};
use pinspike_rig::room::{Blueprint, Isolation};
use pinspike_rig::{Check, Findings, Kind, Observation, Outcome, Setup, Spike};
use semver::Version;

use crate::job::{Job, Task};
use crate::records::Record;
use crate::{Result, Session};

/// Some checks to run on one release.
pub(crate) struct Order<'a> {
    pub record: &'a Record,
    pub release: Version,
    pub checks: Vec<Check>,
    pub stock: bool,
    /// The release to compare with, if not this one or the nearest below.
    pub baseline: Option<Version>,
    /// The release that spikes on upgrading start from.
    pub upgrade_from: Option<Version>,
    /// Fixtures that are not on record yet.
    pub fresh_fixtures: Fixtures,
}

/// What was seen for one check.
#[derive(Debug, Clone)]
pub(crate) struct Sighting {
    pub observation: Observation,
    pub evidence: Option<PathBuf>,
    pub time: Duration,
}

/// What came of an order.
#[derive(Debug, Default)]
pub(crate) struct Measured {
    pub sightings: BTreeMap<String, Sighting>,
    pub fixtures: Fixtures,
    /// The digest of the package that was run.
    pub digest: Option<String>,
    /// Why the release could not be had, in which case no live check ran.
    pub unfetched: Option<FetchError>,
}

/// An order whose rooms are running. When the last lets go of it, it is done.
struct Underway {
    index: usize,
    name: String,
    measured: Mutex<Measured>,
    leases: Vec<Lease>,
    done: mpsc::Sender<(usize, Measured)>,
}

impl Drop for Underway {
    fn drop(&mut self) {
        self.leases.clear();
        let _ = self.done.send((self.index, std::mem::take(self.measured.get_mut().unwrap())));
    }
}

/// One room's work.
struct Errand {
    order: Arc<Underway>,
    blueprint: Blueprint,
    job: Job,
    checks: Vec<String>,
    evidence: PathBuf,
}

impl<'a> Order<'a> {
    pub fn new(session: &Session, record: &'a Record, release: &Version, checks: Vec<Check>) -> Self {
        Self {
            record,
            release: release.clone(),
            checks,
            stock: session.options.stock,
            baseline: None,
            upgrade_from: None,
            fresh_fixtures: Fixtures::new(),
        }
    }
}

impl Session<'_> {
    /// Carries out `orders`, and hands each to `take` as soon as it is done.
    pub(crate) fn measure(
        &self,
        orders: &[Order],
        mut take: impl FnMut(&Order, Measured) -> Result<()>,
    ) -> Result<()> {
        let total: usize = orders.iter().map(|order| order.checks.len()).sum();
        if total == 0 {
            return Ok(());
        }
        self.isolation()?;
        self.progress.planned(total * self.options.repeat);
        // Holding one order ready means that the next downloads while this one is measured.
        let (ready, batches) = mpsc::sync_channel::<Vec<Errand>>(1);
        let errands = Mutex::new(batches.into_iter().flatten());
        let (done, finished) = mpsc::channel();
        let abandoned = std::sync::atomic::AtomicBool::new(false);
        let is_abandoned = || abandoned.load(std::sync::atomic::Ordering::Relaxed);

        let outcome = thread::scope(|scope| {
            let planner = scope.spawn(move || -> Result<()> {
                let mut offers = BTreeMap::new();
                for (index, order) in
                    orders.iter().enumerate().filter(|(_, order)| !order.checks.is_empty() && !is_abandoned())
                {
                    let row = order.record.row;
                    if !offers.contains_key(row.id()) {
                        offers.insert(row.id(), self.offers(row)?);
                    }
                    let _ = ready.send(self.plan(index, order, &offers[row.id()], done.clone())?);
                }
                Ok(())
            });
            for _ in 0..self.options.jobs {
                scope.spawn(|| {
                    let next = || errands.lock().unwrap().next();
                    std::iter::from_fn(next)
                        .filter(|_| !is_abandoned())
                        .for_each(|errand| self.run_errand(errand));
                });
            }
            let taken = finished.iter().try_for_each(|(index, measured)| take(&orders[index], measured));
            abandoned.store(true, std::sync::atomic::Ordering::Relaxed);
            taken.and(planner.join().expect("planning does not panic"))
        });
        self.cache.trim();
        outcome
    }

    /// Settles the checks that need no room, fetches the release if the rest need it, and divides
    /// them among rooms.
    fn plan(
        &self,
        index: usize,
        order: &Order,
        offers: &Result<Description, Error>,
        done: mpsc::Sender<(usize, Measured)>,
    ) -> Result<Vec<Errand>> {
        let (row, isolation) = (order.record.row, self.isolation()?);
        let name = format!("{} {}", row.id(), order.release);
        let mut settled: BTreeMap<&str, Observation> = order
            .checks
            .iter()
            .filter_map(|check| Some((check.id, without_running(check, offers, isolation)?)))
            .collect();
        let open = |tier| {
            Vec::from_iter(
                order
                    .checks
                    .iter()
                    .filter(|check| check.kind.tier() == tier && !settled.contains_key(check.id)),
            )
        };
        let (obligations, live) = (open(1), open(2));

        let mut measured = Measured::default();
        let mut leases = Vec::<Lease>::new();
        let downloaded = self.options.binary.is_none().then_some(&order.release);
        if !live.is_empty() {
            match downloaded
                .into_iter()
                .chain(&order.upgrade_from)
                .map(|release| self.lease(order.record, release))
                .collect()
            {
                Ok(leased) => leases = leased,
                Err(error @ FetchError::NotPublished(_)) => return Err(error.into()),
                Err(error) => {
                    settled.extend(live.iter().map(|check| (check.id, Observation::unmeasured(&error))));
                    measured.unfetched = Some(error);
                }
            }
        }
        let mut fixtures =
            if obligations.is_empty() { Fixtures::new() } else { order.record.fixtures(&order.release)? };
        fixtures.extend(order.fresh_fixtures.clone());
        let own = leases.first().filter(|_| downloaded.is_some());
        let binary = own.map(|lease| lease.executable.clone()).or_else(|| self.options.binary.clone());
        let previous =
            leases.last().filter(|_| order.upgrade_from.is_some()).map(|lease| lease.executable.clone());
        measured.digest = own.map(|lease| lease.digest.clone());
        for (id, observation) in &settled {
            let sighting =
                Sighting { observation: observation.clone(), evidence: None, time: Duration::ZERO };
            measured.sightings.insert((*id).to_owned(), sighting);
            (0..self.options.repeat).for_each(|_| self.progress.advanced(&name, &[(*id).to_owned()]));
        }

        let folder = self.evidence_folder(order);
        let absolute = |path: &PathBuf| std::path::absolute(path).unwrap_or_else(|_| path.clone());
        let blueprint = self.blueprint(binary.iter().chain(&previous).cloned().chain([absolute(&folder)]))?;
        let underway = Arc::new(Underway { index, name, measured: Mutex::new(measured), leases, done });
        let adapter = self.options.adapter.clone().zip(offers.as_ref().ok().cloned());
        let wanted = |spike: &Spike| {
            let is_wanted =
                |id: &&str| order.checks.iter().any(|check| check.id == *id) && !settled.contains_key(id);
            Vec::from_iter(spike.checks.iter().map(|check| check.id).filter(is_wanted).map(str::to_owned))
        };

        let mut errands = Vec::new();
        for spike in row.every_spike() {
            let (checks, is_live) = (wanted(&spike), spike.checks[0].kind != Kind::Obligation);
            for attempt in (1..=self.options.repeat).filter(|_| !checks.is_empty()) {
                let evidence = folder.join(if attempt == 1 {
                    checks[0].clone()
                } else {
                    format!("{}~{attempt}", checks[0])
                });
                let setup = Box::new(Setup {
                    release: order.release.clone(),
                    binary: binary.clone().filter(|_| is_live),
                    previous: previous.clone(),
                    stock: order.stock,
                    deadline: self.options.deadline,
                    evidence: Some(absolute(&evidence)),
                    fixtures: if is_live { Fixtures::new() } else { fixtures.clone() },
                });
                let task = Task::Conduct { checks: checks.clone(), setup, adapter: adapter.clone() };
                let job = Job { provider: row.id().to_owned(), deadline: self.options.deadline, task };
                errands.push(Errand {
                    order: Arc::clone(&underway),
                    blueprint: blueprint.clone(),
                    job,
                    checks: checks.clone(),
                    evidence,
                });
            }
        }
        Ok(errands)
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

    fn run_errand(&self, errand: Errand) {
        let started = Instant::now();
        let mut findings = match errand.job.send::<Findings>(&errand.blueprint) {
            Ok(answer) => {
                *self.cost.lock().unwrap() += answer.cost;
                answer.value
            }
            Err(error) => {
                let failed = errand
                    .checks
                    .iter()
                    .map(|id| (id.clone(), Observation::unmeasured(format!("{error:#}"))));
                Findings { observations: failed.collect(), fixtures: Fixtures::new() }
            }
        };
        let evidence = errand.evidence.is_dir().then_some(errand.evidence);
        let time = started.elapsed() / errand.checks.len() as u32;
        let mut measured = errand.order.measured.lock().unwrap();
        measured.fixtures.append(&mut findings.fixtures);
        for (id, observation) in findings.observations {
            let sighting = Sighting { observation, evidence: evidence.clone(), time };
            let combined = match measured.sightings.remove(&id) {
                Some(earlier) => combine(earlier, sighting),
                None => sighting,
            };
            measured.sightings.insert(id, combined);
        }
        self.progress.advanced(&errand.order.name, &errand.checks);
    }
}

/// The name of a release's folder of evidence.
pub(crate) fn evidence_name(provider: &str, release: &Version) -> String {
    format!("{provider}-{release}")
}

/// The outcome of a check that is not worth a room.
fn without_running(
    check: &Check,
    offers: &Result<Description, Error>,
    isolation: Isolation,
) -> Option<Observation> {
    let lacking = |offers: &Description| {
        check.needs().iter().find(|needed| !offers.operations.contains(needed)).copied()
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

/// Repeats give a result only if they all agree.
fn combine(earlier: Sighting, later: Sighting) -> Sighting {
    match (&earlier.observation.outcome, &later.observation.outcome) {
        (Outcome::Unmeasured, _) => earlier,
        (_, Outcome::Unmeasured) => later,
        (first, second) if first == second => earlier,
        (first, second) => {
            let mut observation =
                Observation::unmeasured(format!("repeats disagree: {first}, and then {second}"));
            let odd_one = if *first == Outcome::Broken { earlier } else { later };
            observation.notes.extend(odd_one.observation.notes);
            Sighting { observation, ..odd_one }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn repeats_give_a_value_only_if_they_all_agree() {
        let combined = |seen: &[Observation]| {
            let sightings = seen.iter().map(|seen| Sighting {
                observation: seen.clone(),
                evidence: None,
                time: Duration::ZERO,
            });
            sightings.reduce(combine).unwrap().observation
        };
        let (yes, no, lost) =
            (Observation::new("yes"), Observation::new("no"), Observation::unmeasured("timed out"));
        assert_eq!(combined(&[yes.clone(), yes.clone()]), yes);
        assert_eq!(combined(&[yes.clone(), lost.clone(), yes.clone()]), lost);
        assert_eq!(
            combined(&[yes.clone(), no, yes]),
            Observation::unmeasured("repeats disagree: yes, and then no")
        );
    }
}
