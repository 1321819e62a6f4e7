//! What the commands of one run share: its options, the cache, the records and the isolation.

use std::collections::HashMap;
use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, OnceLock};
use std::time::Duration;

use pinspike_contract::{Description, Error};
use pinspike_rig::releases::{self, Cache, FetchError, Lease, Listing, Platform, Wanted};
use pinspike_rig::room::{self, Blueprint, Cost, Isolation};
use semver::Version;
use serde::de::DeserializeOwned;

use crate::adapter::ErrorKind;
use crate::job::{Job, Task};
use crate::records::{Record, Store};
use crate::target::{ReleaseName, Releases};
use crate::{AdapterCommand, ErrorReport, Failure, Registration, Result, Selection, Table};

#[derive(Debug, Clone)]
pub struct Options {
    pub selection: Selection,
    /// How many rooms run at once.
    pub jobs: usize,
    pub repeat: usize,
    pub artifacts: PathBuf,
    pub stock: bool,
    pub require_sealed: bool,
    /// How long one wait may take.
    pub deadline: Duration,
    /// An executable to run in place of a download.
    pub binary: Option<PathBuf>,
    pub adapter: Option<AdapterCommand>,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            selection: Selection::default(),
            // A CLI spends about half of a spike waiting on its own timers.
            jobs: 2 * std::thread::available_parallelism().map_or(1, usize::from),
            repeat: 1,
            artifacts: "target/pinspike".into(),
            stock: false,
            require_sealed: false,
            deadline: Duration::from_secs(20),
            binary: None,
            adapter: None,
        }
    }
}

/// Hears how a run is going.
pub trait Progress: Sync {
    /// Something that the user should know, such as which records are in use.
    fn note(&self, _text: &str) {}
    /// This many more checks are to be run.
    fn planned(&self, _checks: usize) {}
    /// These checks have been run.
    fn advanced(&self, _subject: &str, _checks: &[String]) {}
}

impl Progress for () {}

pub struct Session<'a> {
    pub table: Table,
    pub store: Store,
    pub options: Options,
    pub progress: &'a dyn Progress,
    pub cache: Cache,
    /// Set once a room is needed.
    isolation: OnceLock<Isolation>,
    listings: Mutex<HashMap<&'static str, Listing>>,
    pub(crate) cost: Mutex<Cost>,
}

impl<'a> Session<'a> {
    pub fn new(table: Table, store: Store, mut options: Options, progress: &'a dyn Progress) -> Result<Self> {
        if let Some(binary) = &mut options.binary {
            let found = std::path::absolute(&binary).and_then(|path| path.metadata().map(|_| path));
            *binary = found.map_err(|error| {
                Failure::usage(format!(
                    "--bin {}: {error}; give the path of the CLI's executable",
                    binary.display()
                ))
            })?;
        }
        let cache = Cache::from_environment().map_err(Failure::usage)?;
        Ok(Self {
            table,
            store,
            options,
            progress,
            cache,
            isolation: OnceLock::new(),
            listings: Mutex::default(),
            cost: Mutex::default(),
        })
    }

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

    /// Opens a provider's record, and says where it was found.
    pub(crate) fn open_record(&self, row: Registration) -> Result<Record> {
        self.store.open(row).inspect(|record| self.announce(record))
    }

    pub(crate) fn announce(&self, record: &Record) {
        self.progress.note(&format!("{} records: {}", record.row.id(), record.source));
    }

    /// The provider's stable releases, from the registry.
    pub fn listing(&self, row: Registration) -> Result<Listing> {
        let mut listings = self.listings.lock().unwrap();
        if !listings.contains_key(row.id()) {
            listings.insert(row.id(), releases::listing(&row.stage.package(Platform::CURRENT))?);
        }
        Ok(listings[row.id()].clone())
    }

    /// The release that `name` stands for. One that is on record or cached needs no network.
    pub fn release(&self, record: &Record, name: &ReleaseName) -> Result<Version> {
        let id = record.row.id();
        let ReleaseName::Exact(release) = name else {
            return self
                .listing(record.row)?
                .available
                .pop_last()
                .ok_or_else(|| Failure::usage(format!("{id} has no release")));
        };
        let known =
            record.pins.has(release) || record.releases.contains_key(release) || !release.pre.is_empty();
        if known || self.cache.find(id, record.row.stage, release).is_some() {
            return Ok(release.clone());
        }
        let listing = self.listing(record.row)?;
        if listing.available.contains(release) {
            return Ok(release.clone());
        }
        let neighbours =
            [listing.available.range(..release).next_back(), listing.available.range(release..).next()];
        let nearest = Vec::from_iter(neighbours.into_iter().flatten().map(Version::to_string)).join(" or ");
        let fault = if listing.unpackaged.contains(release) {
            format!("has no {} package", Platform::CURRENT)
        } else {
            "does not exist".into()
        };
        Err(Failure::usage(format!("{id} {release} {fault}; try {nearest}")))
    }

    /// The releases that a target names, oldest first.
    pub fn releases(&self, record: &Record, releases: &Releases) -> Result<Vec<Version>> {
        let (first, last) = match releases {
            Releases::Pins => return Ok(record.pins.releases.keys().cloned().collect()),
            Releases::One(name) => return Ok(vec![self.release(record, name)?]),
            Releases::Range(first, last) => (first, last),
        };
        let bound = |name: &ReleaseName| match name {
            ReleaseName::Exact(release) => Ok(release.clone()),
            ReleaseName::Latest => self.release(record, name),
        };
        let (id, first, last) = (record.row.id(), bound(first)?, bound(last)?);
        if first > last {
            return Err(Failure::usage(format!(
                "the range {first}..{last} is reversed; write {id}@{last}..{first}"
            )));
        }
        let listing = self.listing(record.row)?;
        for skipped in listing.unpackaged.range(&first..=&last) {
            self.progress
                .note(&format!("{id} {skipped}: skipped, as it has no {} package", Platform::CURRENT));
        }
        let found: Vec<_> = listing.available.range(&first..=&last).cloned().collect();
        if found.is_empty() {
            return Err(Failure::usage(format!(
                "{id} has no release in {first}..{last}; `pinspike list {id} --published` shows them all"
            )));
        }
        Ok(found)
    }

    /// Gets a release from the cache, downloading it if need be.
    pub fn lease(&self, record: &Record, release: &Version) -> Result<Lease, FetchError> {
        let digest = record.digest(release);
        let (provider, stage) = (record.row.id(), record.row.stage);
        let wanted = Wanted { provider, stage, release, digest, pinned: record.pins.has(release) };
        self.cache.lease(&wanted, &|| self.progress.note(&format!("{provider} {release}: downloading")))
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
