//! The records: where they are looked up, and how they are changed.

mod pins;
mod record;
mod release;
mod source;

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use include_dir::Dir;
use pinspike_contract::Error;
use pinspike_kit::edit::files::{self, Access, Plan};
use pinspike_lab::Fixtures;
use semver::Version;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

pub use self::pins::{Digests, Pins};
pub use self::record::{Published, Record, Span};
pub(crate) use self::release::excerpt;
pub use self::release::{BROKEN, Entry, HOLDS, NOT_APPLICABLE, ReleaseFile};
pub use self::source::Source;
use crate::{Failure, Registration, Result, Table, render};

const DEFAULT_FOLDER: &str = "records";
pub(crate) const PINS: &str = "pins.toml";
const RELEASES: &str = "releases";
const FIXTURES: &str = "fixtures";
const PUBLISHED: &str = "published.json";
const COMPAT: &str = "compat.md";

/// The `format` number of a stored file, which must be the one that this pinspike knows.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "u32", into = "u32")]
pub(crate) struct Format;

impl From<Format> for u32 {
    fn from(_: Format) -> Self {
        1
    }
}

impl TryFrom<u32> for Format {
    type Error = String;

    fn try_from(number: u32) -> Result<Self, String> {
        let known = u32::from(Self);
        if number == known {
            Ok(Self)
        } else {
            Err(format!("this pinspike reads format {known}, not {number}; a newer one may"))
        }
    }
}

fn parse_json<T: DeserializeOwned>(text: &str, path: &Path) -> Result<T, Error> {
    serde_json::from_str(text.trim_start_matches('\u{feff}'))
        .map_err(|error| Error::invalid(path, Some(error.line()), error.to_string()))
}

pub(crate) fn json_text(value: &impl Serialize) -> String {
    serde_json::to_string_pretty(value).expect("records have string keys") + "\n"
}

pub(crate) fn release_path(release: &Version) -> PathBuf {
    Path::new(RELEASES).join(format!("{release}.json"))
}

/// The places where records are looked up: the folder given, `./records`, and the built-in copy.
#[derive(Debug, Clone)]
pub struct Store {
    given: Option<PathBuf>,
    built_in: &'static Dir<'static>,
}

/// Changes to a record's fixtures. `None` removes a release's.
pub(crate) type FixtureChanges = BTreeMap<Version, Option<Fixtures>>;

impl Store {
    pub fn new(given: Option<PathBuf>, built_in: &'static Dir<'static>) -> Self {
        Self { given, built_in }
    }

    pub(crate) fn was_given(&self) -> bool {
        self.given.is_some()
    }

    /// The folder in which a provider's record is written.
    pub(crate) fn destination(&self, row: Registration) -> PathBuf {
        self.given.as_deref().unwrap_or(Path::new(DEFAULT_FOLDER)).join(row.id())
    }

    /// The providers that a run with no target is about: those of the first folder that has any.
    pub fn providers(&self, table: Table) -> Vec<Registration> {
        let in_folder = |folder: &Path| {
            Vec::from_iter(table.0.iter().copied().filter(|row| folder.join(row.id()).is_dir()))
        };
        let folder = self.given.as_deref().unwrap_or(Path::new(DEFAULT_FOLDER));
        Some(in_folder(folder)).filter(|rows| !rows.is_empty()).unwrap_or_else(|| table.0.to_vec())
    }

    /// The provider's record, from the first place that has one.
    pub fn open(&self, row: Registration) -> Result<Record> {
        if let Some(given) = self.given.as_ref().filter(|given| !given.is_dir()) {
            return Err(Failure::usage(format!(
                "--records {}: there is no such folder; `pinspike record` makes one",
                given.display()
            )));
        }
        self.look_up(row)
    }

    pub(crate) fn look_up(&self, row: Registration) -> Result<Record> {
        let folders = self.given.iter().map(PathBuf::as_path).chain([Path::new(DEFAULT_FOLDER)]);
        let found =
            folders.map(|folder| folder.join(row.id())).find(|folder| has_record(folder)).map(Source::Folder);
        let source = found.or_else(|| self.built_in(row));
        let source = source.ok_or_else(|| {
            Failure::usage(format!("there is no {DEFAULT_FOLDER}/{}/{PINS}; write one", row.id()))
        })?;
        Record::load(row, source, self.built_in(row))
    }

    pub(crate) fn open_built_in(&self, row: Registration) -> Result<Record> {
        let source = self
            .built_in(row)
            .ok_or_else(|| Failure::usage(format!("this pinspike has no record of {}", row.id())))?;
        Record::load(row, source, None)
    }

    fn built_in(&self, row: Registration) -> Option<Source> {
        self.built_in.get_dir(row.id()).map(Source::BuiltIn)
    }

    /// The record that a write would change. Where there is none yet, an empty one with the pins
    /// that [`Store::open`] would find.
    pub(crate) fn open_for_writing(&self, row: Registration) -> Result<Record> {
        let folder = self.destination(row);
        if has_record(&folder) {
            return Record::load(row, Source::Folder(folder), self.built_in(row));
        }
        Record::start(row, Source::Folder(folder), self.look_up(row)?.pins, self.built_in(row))
    }

    /// Applies `change` to the record as it now stands on disk, under a lock, and writes what differs
    /// along with a fresh `compat.md`. Returns the files that changed.
    pub(crate) fn update(
        &self,
        row: Registration,
        change: impl FnOnce(&mut Record, &mut FixtureChanges) -> Result<()>,
    ) -> Result<Vec<PathBuf>> {
        let folder = self.destination(row);
        let _lock = files::lock(&folder)?;
        sweep(&folder);
        let before = self.open_for_writing(row)?;
        let (mut record, mut fixtures) = (before.clone(), FixtureChanges::new());
        change(&mut record, &mut fixtures)?;

        let mut plan = Plan::default();
        let mut write = |name: PathBuf, text: String| plan.write(folder.join(name), text, Access::Ordinary);
        // A new record's pins go first, to make it one. Changed pins wait for what they refer to.
        if !has_record(&folder) {
            write(PINS.into(), record.pins.text.clone())?;
        }
        for (release, file) in
            record.releases.iter().filter(|(release, file)| before.releases.get(release) != Some(file))
        {
            write(release_path(release), json_text(file))?;
        }
        for (release, kept) in &fixtures {
            for (name, text) in kept.iter().flatten() {
                write(
                    Path::new(FIXTURES).join(release.to_string()).join(format!("{name}.json")),
                    text.clone(),
                )?;
            }
        }
        if record.published != before.published {
            write(PUBLISHED.into(), json_text(&record.published))?;
        }
        if has_record(&folder) {
            write(PINS.into(), record.pins.text.clone())?;
        }
        if !record.has_fresh_compat()? {
            write(COMPAT.into(), render::compat(&record))?;
        }
        let changed = plan.apply()?;
        for (release, _) in fixtures.iter().filter(|(_, kept)| kept.is_none()) {
            let _ = fs::remove_dir_all(folder.join(FIXTURES).join(release.to_string()));
        }
        Ok(changed)
    }
}

/// Whether `folder` holds anything of a record. A writer that was killed can leave an empty shell.
pub(crate) fn has_record(folder: &Path) -> bool {
    let source = Source::Folder(folder.to_owned());
    [PINS, COMPAT].iter().any(|name| folder.join(name).exists())
        || source.list(RELEASES).is_ok_and(|names| !names.is_empty())
}

/// Removes the staged files of a writer that was killed. The caller holds the lock.
fn sweep(folder: &Path) {
    let entries = walkdir::WalkDir::new(folder).into_iter().flatten();
    for staged in
        entries.filter(|entry| entry.file_name().to_string_lossy().starts_with(files::STAGING_PREFIX))
    {
        let _ = fs::remove_file(staged.path());
    }
}
