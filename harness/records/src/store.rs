//! Where records are looked up, and how they are changed.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use include_dir::Dir;
use pinspike_contract::{Error, Result};
use pinspike_kit::edit::files::{self, Access, Plan};
use pinspike_lab::{Fixtures, Inventory};
use semver::Version;

use crate::format::{
    ABOUT, COMPAT, FIXTURES, INVENTORIES, PINS, PUBLISHED, RELEASES, json_text, release_path,
};
use crate::{About, Pins, Record, Source, inventories, page_stamp};

const DEFAULT_FOLDER: &str = "records";

/// The places where records are looked up: the folder given, `./records`, and the built-in copy.
#[derive(Debug, Clone)]
pub struct Store {
    given: Option<PathBuf>,
    built_in: &'static Dir<'static>,
}

/// Changes to a record's fixtures. `None` removes a release's.
pub type FixtureChanges = BTreeMap<Version, Option<Fixtures>>;

impl Store {
    pub fn new(given: Option<PathBuf>, built_in: &'static Dir<'static>) -> Self {
        Self { given, built_in }
    }

    pub fn was_given(&self) -> bool {
        self.given.is_some()
    }

    /// The folder in which a CLI's record is written.
    pub fn destination(&self, provider: &str) -> PathBuf {
        self.given.as_deref().unwrap_or(Path::new(DEFAULT_FOLDER)).join(provider)
    }

    /// The record that `about` describes, from the first place that has one.
    pub fn open(&self, about: &About) -> Result<Record> {
        if let Some(given) = self.given.as_ref().filter(|given| !given.is_dir()) {
            return Err(Error::invalid(
                format!("--records {}", given.display()),
                None,
                "there is no such folder; `pinspike record` makes one",
            ));
        }
        self.look_up(about)
    }

    /// The same, though the folder that was given does not exist yet.
    pub fn look_up(&self, about: &About) -> Result<Record> {
        let folders = self.given.iter().map(PathBuf::as_path).chain([Path::new(DEFAULT_FOLDER)]);
        match folders.map(|folder| folder.join(&about.provider)).find(|folder| has_record(folder)) {
            Some(folder) => self.load(about, Source::Folder(folder)),
            None => self.open_built_in(about),
        }
    }

    /// For a command that needs only pins and digests: the built-in history is read only if it is asked for.
    pub fn open_for_pins(&self, about: &About) -> Result<Record> {
        match self
            .built_in(about)
            .filter(|_| self.given.is_none() && !has_record(&self.destination(&about.provider)))
        {
            Some(source) => {
                let pins = Pins::parse(&source.read(PINS)?.unwrap_or_default(), &source.path(PINS))?;
                Record::load(about, Source::Folder(self.destination(&about.provider)), pins, Some(source))
            }
            None => self.open(about),
        }
    }

    /// What a new record starts from: the built-in one or, for a CLI that has none, nothing.
    pub fn open_to_start(&self, about: &About) -> Result<Record> {
        match self.built_in(about) {
            Some(source) => self.load(about, source),
            None => {
                Record::load(about, Source::Folder(self.destination(&about.provider)), Pins::default(), None)
            }
        }
    }

    fn open_built_in(&self, about: &About) -> Result<Record> {
        let missing = || {
            Error::invalid(
                self.destination(&about.provider).join(PINS),
                None,
                format!("there is no such file; `pinspike init {}@RELEASE` writes one", about.provider),
            )
        };
        self.load(about, self.built_in(about).ok_or_else(missing)?)
    }

    fn built_in(&self, about: &About) -> Option<Source> {
        self.built_in.get_dir(&about.provider).map(Source::BuiltIn)
    }

    fn load(&self, about: &About, source: Source) -> Result<Record> {
        let (path, beneath) =
            (source.path(PINS), self.built_in(about).filter(|_| matches!(source, Source::Folder(_))));
        let pins = source.read(PINS).and_then(|text| {
            Pins::parse(&text.ok_or_else(|| Error::invalid(&path, None, "it is missing"))?, &path)
        });
        pins.and_then(|pins| Record::load(about, source, pins, beneath)).map_err(|error| match error {
            Error::Invalid { path, line, cause } if !cause.ends_with('?') => {
                Error::invalid(path, line, cause + "; mend the file, or restore it from version control")
            }
            other => other,
        })
    }

    /// The record that a write would change. Where there is none yet, an empty one with the pins
    /// that [`Store::open`] would find.
    pub fn open_for_writing(&self, about: &About) -> Result<Record> {
        let folder = self.destination(&about.provider);
        if has_record(&folder) {
            return self.load(about, Source::Folder(folder));
        }
        Record::load(about, Source::Folder(folder), self.look_up(about)?.pins, self.built_in(about))
    }

    /// Applies `change` to the record as it now stands on disk, under a lock, and writes what differs
    /// along with the `compat.md` that `render` gives. Returns the files that changed.
    pub fn update(
        &self,
        about: &About,
        render: impl Fn(&Record) -> Result<String>,
        change: impl FnOnce(&mut Record, &mut FixtureChanges) -> Result<()>,
    ) -> Result<Vec<PathBuf>> {
        let folder = self.destination(&about.provider);
        let _lock = files::lock(&folder)?;
        sweep(&folder);
        let before = self.open_for_writing(about)?;
        let (mut record, mut fixtures) = (before.clone(), FixtureChanges::new());
        change(&mut record, &mut fixtures)?;

        let mut plan = Plan::default();
        let mut write = |name: PathBuf, text: String| plan.write(folder.join(name), text, Access::Ordinary);
        // A new record's pins go first, to make it one. Changed pins wait for what they refer to.
        if !has_record(&folder) {
            write(PINS.into(), record.pins.text.clone())?;
        }
        for (name, text) in new_inventories(&record)? {
            write(name, text)?;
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
        let mut shown = record.about.clone();
        shown.checks = record.shown().cloned().collect();
        if record.source.read(ABOUT)?.is_none_or(|stored| !page_stamp::is_same(&stored, &json_text(&shown))) {
            write(ABOUT.into(), json_text(&shown))?;
        }
        if let Some(page) = record.changed_page(&render(&record)?)? {
            write(COMPAT.into(), page)?;
        }
        let changed = plan.apply()?;
        for (release, _) in fixtures.iter().filter(|(_, kept)| kept.is_none()) {
            let _ = fs::remove_dir_all(folder.join(FIXTURES).join(release.to_string()));
        }
        if record.releases != before.releases {
            forget_unused_inventories(&record);
        }
        Ok(changed)
    }
}

/// The files for the inventories that the record's folder lacks. Each builds on the one before it,
/// and never on a built-in one, which another pinspike may not have.
fn new_inventories(record: &Record) -> Result<BTreeMap<PathBuf, String>> {
    let mut files = BTreeMap::new();
    for check in record.shown().filter(|check| check.inventory) {
        let mut previous = None;
        for entry in record.releases.values().filter_map(|file| file.entry(check)) {
            let Some(digest) = Inventory::digest_in(&entry.value) else { continue };
            let name = inventories::path(&check.id, digest);
            if !files.contains_key(&name) && !record.source.path(&name).exists() {
                let base = previous.map(|entry| record.inventory(check, entry)).transpose()?.flatten();
                let inventory = record.inventory(check, entry)?.expect("its value has a digest");
                files.insert(name, inventories::text(&inventory, base.as_ref()));
            }
            previous = Some(entry);
        }
    }
    Ok(files)
}

/// Removes the files of values that have been replaced or pruned.
fn forget_unused_inventories(record: &Record) {
    for check in record.source.list(INVENTORIES).unwrap_or_default() {
        let values = record.releases.values().filter_map(|file| file.checks.get(&check));
        let digests = Vec::from_iter(values.filter_map(|entry| Inventory::digest_in(&entry.value)));
        for path in record.inventories.unused(&check, &digests).unwrap_or_default() {
            let _ = fs::remove_file(path);
        }
    }
}

/// Whether `folder` holds anything of a record. A writer that was killed can leave an empty shell.
pub fn has_record(folder: &Path) -> bool {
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
