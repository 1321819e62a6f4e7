//! One provider's record, in memory.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use pinspike_contract::Error;
use pinspike_lab::Check;
use pinspike_lab::Fixtures;
use pinspike_rig::releases::Platform;
use semver::Version;
use serde::{Deserialize, Serialize};

use super::{
    COMPAT, Entry, FIXTURES, Format, PINS, PUBLISHED, Pins, RELEASES, ReleaseFile, Source, parse_json,
};
use crate::{Failure, Registration, Result, Selection, render};

/// `published.json`: the registry's stable releases when a range was last recorded. With it, the
/// record knows its own gaps without asking.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Published {
    pub(crate) format: Format,
    pub available: BTreeSet<Version>,
    /// Releases with no package for the record's platform.
    pub unpackaged: BTreeSet<Version>,
}

/// One provider's record.
#[derive(Clone)]
pub struct Record {
    pub row: Registration,
    pub source: Source,
    pub pins: Pins,
    pub releases: BTreeMap<Version, ReleaseFile>,
    pub published: Published,
    /// The checks that `pins.toml` says are relied on.
    pub scope: Selection,
    built_in: Option<Source>,
}

/// Releases on record, next to each other, on which a check has one value.
#[derive(Debug, Clone, PartialEq)]
pub struct Span<'a> {
    pub first: &'a Version,
    pub last: &'a Version,
    /// The value, with the excerpt of a pin in the span or else of its first release.
    pub entry: &'a Entry,
}

impl Record {
    /// A record with these pins and nothing measured.
    pub(crate) fn start(
        row: Registration,
        source: Source,
        pins: Pins,
        built_in: Option<Source>,
    ) -> Result<Self> {
        let scope = Selection::new(None, &pins.checks).and_then(|scope| {
            // Skipped for an empty list, which spares most runs from building every check.
            if pins.checks.is_empty() {
                Ok(scope)
            } else {
                scope.ensure_matches(&row.checks()).map(|()| scope)
            }
        });
        let scope =
            scope.map_err(|failure| Failure::usage(format!("{}: {failure}", source.path(PINS).display())))?;
        Ok(Self {
            row,
            source,
            pins,
            releases: BTreeMap::new(),
            published: Published::default(),
            scope,
            built_in,
        })
    }

    pub(super) fn load(row: Registration, source: Source, built_in: Option<Source>) -> Result<Self> {
        let damaged = |error: Error| {
            Failure::usage(format!("{error}; mend the file, or restore it from version control"))
        };
        let pins = source.read(PINS).and_then(|text| {
            let path = source.path(PINS);
            Pins::parse(&text.ok_or_else(|| Error::invalid(&path, None, "it is missing"))?, &path)
        });
        let mut record = Self::start(row, source, pins.map_err(damaged)?, built_in)?;
        for (_, path, text) in record.source.json_files(Path::new(RELEASES)).map_err(damaged)? {
            let file = ReleaseFile::parse(&text, &path).map_err(damaged)?;
            record.releases.insert(file.release.clone(), file);
        }
        if let Some(text) = record.source.read(PUBLISHED).map_err(damaged)? {
            record.published = parse_json(&text, &record.source.path(PUBLISHED)).map_err(damaged)?;
        }
        Ok(record)
    }

    /// The same record, about every check.
    pub(crate) fn unscoped(self) -> Self {
        Self { scope: Selection::default(), ..self }
    }

    /// The checks that this record is about.
    pub fn checks(&self) -> Vec<Check> {
        self.row.checks().into_iter().filter(|check| self.scope.has(check)).collect()
    }

    pub fn entry(&self, release: &Version, check: &str) -> Option<&Entry> {
        self.releases.get(release)?.checks.get(check)
    }

    /// What a run on `release` is compared with: its own file, or else the nearest below it.
    pub fn baseline(&self, release: &Version) -> Option<&ReleaseFile> {
        self.releases.range(..=release).map(|(_, file)| file).rfind(|file| !file.checks.is_empty())
    }

    /// A check's values over the releases that have one.
    pub fn spans(&self, check: &str) -> Vec<Span<'_>> {
        let mut spans: Vec<Span> = Vec::new();
        for (release, entry) in
            self.releases.iter().filter_map(|(release, file)| Some((release, file.checks.get(check)?)))
        {
            match spans.last_mut().filter(|span| span.entry.value == entry.value) {
                Some(span) if self.pins.has(release) => (span.last, span.entry) = (release, entry),
                Some(span) => span.last = release,
                None => spans.push(Span { first: release, last: release, entry }),
            }
        }
        spans
    }

    /// The path of `compat.md`, if it is not what this record renders to. A project with its own
    /// list of checks need not keep one.
    pub fn stale_compat(&self) -> Result<Option<PathBuf>> {
        let path = self.source.path(COMPAT);
        let exempt =
            matches!(self.source, Source::BuiltIn(_)) || !(self.pins.checks.is_empty() || path.exists());
        Ok((!exempt && !self.has_fresh_compat()?).then_some(path))
    }

    pub(super) fn has_fresh_compat(&self) -> Result<bool> {
        let stored = self.source.read(COMPAT)?.unwrap_or_default();
        // By lines, since git may have checked it out with CRLF.
        Ok(stored.trim_start_matches('\u{feff}').lines().eq(render::compat(self).lines()))
    }

    /// The digest that a download for this platform must have, if one is on record.
    pub(crate) fn digest(&self, release: &Version) -> Option<&str> {
        let recorded = self.releases.get(release).filter(|file| file.platform == Platform::CURRENT.name());
        self.pins.digest(release).or_else(|| recorded?.digest.as_deref())
    }

    /// The platform of the record's files, if it is not this one.
    pub(crate) fn other_platform(&self) -> Option<&str> {
        self.releases
            .values()
            .map(|file| file.platform.as_str())
            .find(|platform| *platform != Platform::CURRENT.name())
    }

    pub(crate) fn pinned_files(&self) -> Vec<ReleaseFile> {
        self.releases.values().filter(|file| self.pins.has(&file.release)).cloned().collect()
    }

    /// The fixtures recorded on exactly this release: the record's own, over the built-in ones.
    pub(crate) fn own_fixtures(&self, release: &Version) -> Result<Fixtures> {
        let mut fixtures = Fixtures::new();
        for source in self.built_in.iter().chain([&self.source]) {
            let files = source.json_files(&Path::new(FIXTURES).join(release.to_string()))?;
            fixtures.extend(files.into_iter().map(|(name, _, text)| (name, text)));
        }
        Ok(fixtures)
    }

    /// What Tier 1 replays for `release`: each fixture from the nearest release at or below it that
    /// has it or, below them all, the oldest release's.
    pub(crate) fn fixtures(&self, release: &Version) -> Result<Fixtures> {
        let mut recorded = BTreeSet::<Version>::new();
        for source in self.built_in.iter().chain([&self.source]) {
            recorded.extend(source.list(FIXTURES)?.iter().filter_map(|name| name.parse().ok()));
        }
        let newest = recorded.first().map_or(release, |oldest| release.max(oldest));
        let layers = recorded
            .range(..=newest)
            .map(|release| self.own_fixtures(release))
            .collect::<Result<Vec<_>>>()?;
        Ok(layers.into_iter().flatten().collect())
    }
}
