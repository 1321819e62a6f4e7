//! One CLI's record in memory, laid over the one that is built in.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use pinspike_contract::{Error, Result};
use pinspike_lab::{Fixtures, Inventory};
use pinspike_rig::releases::Platform;
use semver::Version;
use serde::{Deserialize, Serialize};

use crate::format::{ABOUT, COMPAT, FIXTURES, Format, PINS, PUBLISHED, RELEASES, parse_json};
use crate::inventories::Inventories;
use crate::{About, CheckInfo, Entry, Finding, Pins, ReleaseFile, Selection, Source, page_stamp};

/// `published.json`: the registry's stable releases when a range was last recorded. With it, the
/// record knows its own gaps without asking.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Published {
    format: Format,
    pub available: BTreeSet<Version>,
    /// Releases with no package for the record's platform.
    pub unpackaged: BTreeSet<Version>,
}

type Releases = BTreeMap<Version, ReleaseFile>;

#[derive(Clone)]
pub struct Record {
    pub source: Source,
    pub pins: Pins,
    /// Its own files, without the built-in ones.
    pub releases: Releases,
    pub published: Published,
    pub about: About,
    /// The checks that `pins.toml` says are relied on.
    pub scope: Selection,
    pub(crate) built_in: Option<Source>,
    pub(crate) inventories: Inventories,
    /// Read only once a value is missing from `releases`.
    built_in_releases: OnceLock<Releases>,
}

/// Releases on record, next to each other, on which a check has one value.
#[derive(Debug, Clone, PartialEq)]
pub struct Span<'a> {
    pub first: &'a Version,
    pub last: &'a Version,
    /// The value, with the excerpt of a pin in the span or else of its first release.
    pub entry: &'a Entry,
}

impl Published {
    pub fn new(available: BTreeSet<Version>, unpackaged: BTreeSet<Version>) -> Self {
        Self { format: Format, available, unpackaged }
    }
}

impl Record {
    /// A record with these pins, and all else that `source` has. `about` is what this run knows.
    pub(crate) fn load(about: &About, source: Source, pins: Pins, built_in: Option<Source>) -> Result<Self> {
        // The built-in record's checks are this run's own.
        let stored =
            if matches!(source, Source::Folder(_)) { read_json(&source, ABOUT)? } else { About::default() };
        let (mut about, releases) = (about.clone().laid_over(stored.checks), read_releases(&source)?);
        about.recipes = stored.recipes;
        let on_record =
            releases.values().next_back().into_iter().flat_map(|file| file.checks.keys().map(String::as_str));
        let ids = Vec::from_iter(about.checks.iter().map(|check| &*check.id).chain(on_record));
        let scope = Selection::new(None, &pins.checks)
            .and_then(|scope| scope.ensure_matches_ids(&ids).map(|()| scope))
            .map_err(|mistake| Error::invalid(source.path(PINS), None, mistake))?;
        let published = read_json(&source, PUBLISHED)?;
        Ok(Self {
            inventories: Inventories::new([source.clone()].into_iter().chain(built_in.clone()).collect()),
            source,
            pins,
            releases,
            published,
            about,
            scope,
            built_in,
            built_in_releases: OnceLock::new(),
        })
    }

    pub fn id(&self) -> &str {
        &self.about.provider
    }

    /// Whether the project relies on the check. It does on each of its own files.
    pub fn relies_on(&self, check: &CheckInfo) -> bool {
        check.file.is_some() || !check.built_in || self.scope.has(check)
    }

    /// The checks that this run can measure.
    pub fn runnable(&self) -> impl Iterator<Item = &CheckInfo> {
        self.about.checks.iter().filter(|check| check.exists)
    }

    /// The checks to show: those that are relied on, and either exist or have a value.
    pub fn shown(&self) -> impl Iterator<Item = &CheckInfo> {
        let has_value = |check| self.releases.values().any(|file| file.entry(check).is_some());
        self.about
            .checks
            .iter()
            .filter(move |check| self.relies_on(check) && (check.exists || has_value(check)))
    }

    /// The value in the record's own file.
    pub fn entry(&self, release: &Version, check: &CheckInfo) -> Option<&Entry> {
        self.releases.get(release)?.entry(check)
    }

    /// That, or else the built-in value.
    pub fn known(&self, release: &Version, check: &CheckInfo) -> Option<&Entry> {
        self.entry(release, check).or_else(|| self.beneath().get(release)?.entry(check))
    }

    /// Every release with a file, the built-in ones included.
    pub fn known_releases(&self) -> BTreeSet<&Version> {
        self.releases.keys().chain(self.beneath().keys()).collect()
    }

    fn beneath(&self) -> &Releases {
        let read = || {
            self.built_in
                .iter()
                .flat_map(|source| read_releases(source).expect("the built-in records are sound"))
        };
        self.built_in_releases.get_or_init(|| read().collect())
    }

    /// What a run of the check on `release` is compared with: the nearest value at or below it, or
    /// else above. Only the project's own releases count, since it has accepted no other's values.
    pub fn baseline(&self, release: &Version, check: &CheckInfo) -> Option<(&Version, &Entry)> {
        let own = BTreeSet::from_iter(self.releases.keys().chain(self.pins.releases.keys()));
        let (below, above): (Vec<_>, Vec<_>) = own.into_iter().partition(|own| *own <= release);
        below.into_iter().rev().chain(above).find_map(|own| Some((own, self.known(own, check)?)))
    }

    /// The items that a value stands for, if it is an inventory's.
    pub fn inventory(&self, check: &CheckInfo, entry: &Entry) -> Result<Option<Inventory>> {
        match (&entry.inventory, &check.words, Inventory::digest_in(&entry.value)) {
            (Some(measured), ..) => Ok(Some(measured.clone())),
            (_, Some(words), _) => Ok(Some(words.read(&entry.value))),
            (.., Some(digest)) if check.inventory => self.inventories.get(&check.id, digest).map(Some),
            _ => Ok(None),
        }
    }

    /// How two values of a check differ.
    pub fn findings(&self, check: &CheckInfo, from: &Entry, to: &Entry) -> Result<Vec<Finding>> {
        if from.value == to.value {
            return Ok(Vec::new());
        }
        Ok(match self.inventory(check, from)?.zip(self.inventory(check, to)?) {
            Some((before, after)) => Finding::in_inventory(&check.id, &before, &after),
            None => vec![Finding::behaviour(check, from, to)],
        })
    }

    /// A check's values over the releases that have one.
    pub fn spans(&self, check: &CheckInfo) -> Vec<Span<'_>> {
        let mut spans: Vec<Span> = Vec::new();
        for (release, entry) in
            self.releases.iter().filter_map(|(release, file)| Some((release, file.entry(check)?)))
        {
            match spans.last_mut().filter(|span| span.entry.value == entry.value) {
                Some(span) if self.pins.has(release) => (span.last, span.entry) = (release, entry),
                Some(span) => span.last = release,
                None => spans.push(Span { first: release, last: release, entry }),
            }
        }
        spans
    }

    /// The path of `compat.md`, if it or the values have changed since it was written. A project with
    /// its own list of checks need not keep one.
    pub fn stale_page(&self) -> Result<Option<PathBuf>> {
        let is_stale = match &self.source {
            Source::BuiltIn(_) => false,
            source => source.read(COMPAT)?.map_or(self.pins.checks.is_empty(), |page| {
                !page_stamp::is_current(&page, &self.values_text())
            }),
        };
        Ok(is_stale.then(|| self.source.path(COMPAT)))
    }

    /// The text of `compat.md`, given its rendering, if the stored one differs.
    pub fn changed_page(&self, rendered: &str) -> Result<Option<String>> {
        let (stored, page) = (self.source.read(COMPAT)?, page_stamp::stamped(rendered, &self.values_text()));
        Ok(stored.is_none_or(|stored| !page_stamp::is_same(&stored, &page)).then_some(page))
    }

    /// What a page's stamp covers. Stored pages depend on this form.
    fn values_text(&self) -> String {
        let mut text = String::from_iter(self.pins.releases.keys().map(|pin| format!("{pin}\n")));
        for (release, file) in &self.releases {
            text += &release.to_string();
            text.extend(file.checks.iter().flat_map(|(id, entry)| ["\n", id, "=", &entry.value]));
        }
        text
    }

    /// The registry's releases, from whichever record's list covers both of these.
    pub fn published_between(&self, ends: [&Version; 2]) -> Option<Published> {
        let built_in = self.built_in.iter().flat_map(|source| read_json(source, PUBLISHED));
        [self.published.clone()]
            .into_iter()
            .chain(built_in)
            .find(|list| ends.iter().all(|end| list.available.contains(end)))
    }

    /// The digest that a download for this platform must have, if one is on record.
    pub fn digest(&self, release: &Version) -> Option<&str> {
        fn of(file: Option<&ReleaseFile>) -> Option<&str> {
            file.filter(|file| file.platform == Platform::CURRENT.name())?.digest.as_deref()
        }
        self.pins
            .digest(release)
            .or_else(|| of(self.releases.get(release)))
            .or_else(|| of(self.beneath().get(release)))
    }

    /// The platform of the record's files, if it is not this one.
    pub fn other_platform(&self) -> Option<&str> {
        self.releases
            .values()
            .map(|file| file.platform.as_str())
            .find(|platform| *platform != Platform::CURRENT.name())
    }

    pub fn pinned_files(&self) -> Vec<ReleaseFile> {
        self.releases.values().filter(|file| self.pins.has(&file.release)).cloned().collect()
    }

    /// The fixtures in the record's own folder for exactly this release.
    pub fn own_fixtures(&self, release: &Version) -> Result<Fixtures> {
        read_fixtures(&self.source, release)
    }

    /// What Tier 1 replays for `release`: each fixture from the nearest release at or below it that
    /// has it or, below them all, the oldest release's.
    pub fn fixtures(&self, release: &Version) -> Result<Fixtures> {
        let mut recorded = BTreeSet::<Version>::new();
        for source in self.built_in.iter().chain([&self.source]) {
            recorded.extend(source.list(FIXTURES)?.iter().filter_map(|name| name.parse().ok()));
        }
        let newest = recorded.first().map_or(release, |oldest| release.max(oldest));
        let mut fixtures = Fixtures::new();
        for release in recorded.range(..=newest) {
            for source in self.built_in.iter().chain([&self.source]) {
                fixtures.extend(read_fixtures(source, release)?);
            }
        }
        Ok(fixtures)
    }
}

fn read_fixtures(source: &Source, release: &Version) -> Result<Fixtures> {
    let files = source.json_files(&Path::new(FIXTURES).join(release.to_string()))?;
    Ok(files.into_iter().map(|(name, _, text)| (name, text)).collect())
}

fn read_releases(source: &Source) -> Result<Releases> {
    let files = source.json_files(Path::new(RELEASES))?;
    files
        .iter()
        .map(|(_, path, text)| ReleaseFile::parse(text, path).map(|file| (file.release.clone(), file)))
        .collect()
}

fn read_json<T: serde::de::DeserializeOwned + Default>(source: &Source, name: &str) -> Result<T> {
    source.read(name)?.map_or_else(|| Ok(T::default()), |text| parse_json(&text, &source.path(name)))
}
