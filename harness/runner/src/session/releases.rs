//! From the name of a release to its executable.

use pinspike_rig::releases::{self, CachedRelease, FetchError, Listing, Platform, Wanted};
use semver::Version;

use crate::records::Record;
use crate::{Failure, Registration, ReleaseName, Releases, Result, Session};

impl Session<'_> {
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
        let (id, package) = (record.row.id(), record.row.stage.package(Platform::CURRENT));
        let ReleaseName::Exact(release) = name else {
            return releases::latest(&package, &self.listing(record.row)?)?
                .ok_or_else(|| Failure::usage(format!("{id} has no release")));
        };
        let known = record.pins.has(release) || record.releases.contains_key(release);
        if known || self.cache.find(id, &package, release).is_some() {
            return Ok(release.clone());
        }
        if !release.pre.is_empty() {
            releases::ensure_published(&package, release)?;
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
    pub fn cached(&self, record: &Record, release: &Version) -> Result<CachedRelease, FetchError> {
        let digest = record.digest(release);
        let (provider, package) = (record.row.id(), &record.row.stage.package(Platform::CURRENT));
        let wanted =
            Wanted { provider, package, release, digest, pins: record.pins.releases.keys().collect() };
        self.cache.get(&wanted, &|| self.progress.note(&format!("{provider} {release}: downloading")))
    }
}
