//! From the name of a release to its executable.

use std::collections::HashMap;
use std::sync::Mutex;

use pinspike_records::Digests;
use pinspike_rig::releases::{self, Cache, CachedRelease, FetchError, Listing, Platform, Wanted};
use semver::Version;

use crate::{Failure, Progress, Registration, ReleaseName, Releases, Result, Suite};

/// The registry and the cache, for one run.
pub(crate) struct Downloads<'a> {
    pub cache: Cache,
    listings: Mutex<HashMap<&'static str, Listing>>,
    progress: &'a dyn Progress,
}

impl<'a> Downloads<'a> {
    pub fn new(cache: Cache, progress: &'a dyn Progress) -> Self {
        Self { cache, listings: Mutex::default(), progress }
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
    pub fn release(&self, suite: &Suite, name: &ReleaseName) -> Result<Version> {
        let (id, package) = (suite.row.id(), suite.row.stage.package(Platform::CURRENT));
        let ReleaseName::Exact(release) = name else {
            return releases::latest(&package, &self.listing(suite.row)?)?
                .ok_or_else(|| Failure::usage(format!("{id} has no release")));
        };
        let known = suite.record.pins.has(release)
            || suite.record.releases.contains_key(release)
            || suite.record.known_releases().contains(release);
        if known || self.cache.find(id, &package, release).is_some() {
            return Ok(release.clone());
        }
        if !release.pre.is_empty() {
            releases::ensure_published(&package, release)?;
            return Ok(release.clone());
        }
        let listing = self.listing(suite.row)?;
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
    pub fn releases(&self, suite: &Suite, releases: &Releases) -> Result<Vec<Version>> {
        let (first, last) = match releases {
            Releases::Pins => return Ok(suite.record.pins.releases.keys().cloned().collect()),
            Releases::One(name) => return Ok(vec![self.release(suite, name)?]),
            Releases::Range(first, last) => (first, last),
        };
        let bound = |name: &ReleaseName| match name {
            ReleaseName::Exact(release) => Ok(release.clone()),
            ReleaseName::Latest => self.release(suite, name),
        };
        let (id, first, last) = (suite.row.id(), bound(first)?, bound(last)?);
        if first > last {
            return Err(Failure::usage(format!(
                "the range {first}..{last} is reversed; write {id}@{last}..{first}"
            )));
        }
        let listing = self.listing(suite.row)?;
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
    pub fn fetch(&self, suite: &Suite, release: &Version) -> Result<CachedRelease, FetchError> {
        let digest = suite.record.digest(release);
        let (provider, package) = (suite.row.id(), &suite.row.stage.package(Platform::CURRENT));
        let wanted =
            Wanted { provider, package, release, digest, pins: suite.record.pins.releases.keys().collect() };
        self.cache.get(&wanted, &|| self.progress.note(&format!("{provider} {release}: downloading")))
    }
}

/// The release's digest on each platform that has a package. `checked` is this platform's.
pub(crate) fn digests(row: Registration, release: &Version, checked: Option<&str>) -> Result<Digests> {
    let ask = |platform: Platform| match checked.filter(|_| platform == Platform::CURRENT) {
        Some(digest) => Ok(digest.to_owned()),
        None => releases::digest(&row.stage.package(platform), release),
    };
    let answers = std::thread::scope(|scope| {
        Platform::ALL
            .map(|platform| scope.spawn(move || ask(platform)))
            .map(|asking| asking.join().expect("no panic"))
    });
    let mut digests = Digests::new();
    for (platform, answer) in Platform::ALL.into_iter().zip(answers) {
        match answer {
            Err(FetchError::NotPublished(_)) if platform != Platform::CURRENT => {}
            answer => drop(digests.insert(platform.to_string(), answer?)),
        }
    }
    Ok(digests)
}
