//! The per-user cache of unpacked releases.
//!
//! An entry appears by one rename, once it is whole. Each has two lock files: fetching it takes one,
//! and using it shares the other, which keeps it from being evicted.

use std::fs::{self, File};
use std::io::{self, BufReader};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use anyhow::{Context, Result};
use etcetera::BaseStrategy;
use semver::Version;
use serde::{Deserialize, Serialize};

use super::error::FetchError;
use super::npm;
use super::package::Package;
use super::platform::Platform;

const DEFAULT_CAP_MB: u64 = 4096;
const MANIFEST: &str = "entry.json";
/// An empty file in the entry of a release that some project pins.
const PINNED: &str = "pinned";

#[derive(Debug, Clone)]
pub struct Cache {
    root: PathBuf,
    cap: u64,
}

/// A release to be had from the cache.
pub struct Wanted<'a> {
    pub provider: &'a str,
    pub package: &'a Package,
    pub release: &'a Version,
    /// The digest on record. Without one, the registry's is used.
    pub digest: Option<&'a str>,
    /// The project's pins, which are evicted last.
    pub pins: Vec<&'a Version>,
}

/// A cached release, which stays in the cache while this lives.
#[derive(Debug)]
pub struct CachedRelease {
    pub executable: PathBuf,
    pub digest: String,
    _in_use: File,
}

#[derive(Serialize, Deserialize)]
struct Manifest {
    digest: String,
    bytes: u64,
    /// Whether it was a pin when it was downloaded.
    pinned: bool,
    /// The size of its files alone, which is the same on any disk.
    file_bytes: Option<u64>,
}

impl Cache {
    /// `PINSPIKE_CACHE` or the user's cache folder, capped at `PINSPIKE_CACHE_MAX_MB`.
    pub fn from_environment() -> Result<Self> {
        let variable = |name| std::env::var_os(name).filter(|value| !value.is_empty());
        let root = match variable("PINSPIKE_CACHE") {
            Some(root) => std::path::absolute(root)?,
            None => {
                etcetera::choose_base_strategy().context("set PINSPIKE_CACHE")?.cache_dir().join("pinspike")
            }
        };
        let cap =
            variable("PINSPIKE_CACHE_MAX_MB").map(|cap| cap.to_string_lossy().parse::<u64>()).transpose();
        let cap = cap.context("PINSPIKE_CACHE_MAX_MB must be a whole number")?.unwrap_or(DEFAULT_CAP_MB);
        Ok(Self { root, cap: cap.saturating_mul(1 << 20) })
    }

    /// The folder that holds every unpacked release.
    pub fn releases_folder(&self) -> PathBuf {
        self.root.join("releases")
    }

    /// Has a release evicted last, if it is here.
    pub fn pin(&self, provider: &str, release: &Version) {
        let _ = File::create_new(self.entry(&entry_name(provider, release)).join(PINNED));
    }

    /// The release's executable, if it is already here.
    pub fn find(&self, provider: &str, package: &Package, release: &Version) -> Option<PathBuf> {
        (package.executable)(&self.entry(&entry_name(provider, release)).join("package"))
    }

    /// Gets a release, calling `downloading` first if it is not here yet.
    pub fn get(&self, wanted: &Wanted, downloading: &dyn Fn()) -> Result<CachedRelease, FetchError> {
        let name = entry_name(wanted.provider, wanted.release);
        let folder = self.entry(&name);
        let in_use = self.lock_file(&name, "use").map_err(self.fault())?;
        in_use.lock_shared().map_err(self.fault())?;
        wanted.pins.iter().for_each(|pin| self.pin(wanted.provider, pin));
        let mut found = open_entry(&folder, wanted);
        if found.is_none() {
            let fetching = self.lock_file(&name, "fetch").map_err(self.fault())?;
            fetching.lock().map_err(self.fault())?;
            if open_entry(&folder, wanted).is_none() {
                self.sweep();
                downloading();
                let staging = self.root.join("staging").join(&name);
                let installed = self.install(wanted, &staging, &folder);
                let _ = fs::remove_dir_all(staging);
                installed.map_err(|cause| match folder.exists() && whole_manifest(&folder).is_none() {
                    true => FetchError::Damaged { path: folder.display().to_string(), cause: cause.into() },
                    false => cause,
                })?;
                self.trim();
            }
            found = open_entry(&folder, wanted);
        }
        let (executable, digest) = found.ok_or(FetchError::NoExecutable(name))?;
        let _ =
            File::open(folder.join(MANIFEST)).and_then(|manifest| manifest.set_modified(SystemTime::now()));
        Ok(CachedRelease { executable, digest, _in_use: in_use })
    }

    /// Evicts entries that nobody is using, least recently used first, until the rest fit the cap.
    pub fn trim(&self) {
        let weigh = |name: String| {
            let folder = self.entry(&name);
            let used = fs::metadata(folder.join(MANIFEST)).and_then(|file| file.modified()).ok()?;
            let manifest = read_manifest(&folder)?;
            Some((manifest.pinned || folder.join(PINNED).exists(), used, manifest.bytes, name))
        };
        let mut entries: Vec<_> = self.names_in("releases").filter_map(weigh).collect();
        entries.sort();
        let mut total: u64 = entries.iter().map(|(_, _, bytes, _)| bytes).sum();
        let others: u64 = entries.iter().filter(|(pinned, ..)| !pinned).map(|(_, _, bytes, _)| bytes).sum();
        let pins_fit = total - others <= self.cap;
        for (pinned, _, bytes, name) in entries {
            // A pin does not make way for a release that is only passing through.
            if total > self.cap
                && !(pinned && pins_fit)
                && let Some(_unused) = self.try_lock(&name, "use")
                && discard(&self.entry(&name), &self.root.join("staging").join(&name)).is_ok()
            {
                total -= bytes;
            }
        }
    }

    /// Removes what downloads that were killed have left. A folder that has no lock file is not ours.
    fn sweep(&self) {
        for name in self.names_in("staging").filter(|name| self.lock_path(name, "use").exists()) {
            if let Some(_abandoned) = self.try_lock(&name, "fetch") {
                let _ = fs::remove_dir_all(self.root.join("staging").join(&name));
            }
        }
    }

    fn install(&self, wanted: &Wanted, staging: &Path, folder: &Path) -> Result<(), FetchError> {
        let package = wanted.package;
        let spec = package.spec(wanted.release);
        let expected = match wanted.digest {
            Some(digest) => Some(digest.to_owned()),
            None => npm::stated_digest(&spec)?,
        };
        let _ = fs::remove_dir_all(staging);
        fs::create_dir_all(staging).map_err(self.fault())?;
        let (tarball, found) = npm::download(&spec, staging)?;
        if let Some(expected) = expected.filter(|expected| *expected != found) {
            return Err(FetchError::Digest { spec, expected, found });
        }
        let unpacked = staging.join("entry");
        unpack(&tarball, &unpacked, found, wanted.pins.contains(&wanted.release)).map_err(self.fault())?;
        if (wanted.package.executable)(&unpacked.join("package")).is_none() {
            return Err(FetchError::NoExecutable(spec));
        }
        let _ = discard(folder, &staging.join("damaged"));
        fs::create_dir_all(self.releases_folder())
            .and_then(|()| fs::rename(unpacked, folder))
            .map_err(self.fault())
    }

    fn entry(&self, name: &str) -> PathBuf {
        self.releases_folder().join(name)
    }

    fn names_in(&self, folder: &str) -> impl Iterator<Item = String> {
        fs::read_dir(self.root.join(folder))
            .into_iter()
            .flatten()
            .filter_map(|entry| entry.ok()?.file_name().into_string().ok())
    }

    fn lock_path(&self, name: &str, purpose: &str) -> PathBuf {
        self.root.join("locks").join(format!("{name}.{purpose}"))
    }

    fn lock_file(&self, name: &str, purpose: &str) -> io::Result<File> {
        let path = self.lock_path(name, purpose);
        // Opened for reading first, so that a cache that is full and read-only still serves.
        File::open(&path)
            .or_else(|_| fs::create_dir_all(self.root.join("locks")).and_then(|()| File::create(&path)))
    }

    fn try_lock(&self, name: &str, purpose: &str) -> Option<File> {
        self.lock_file(name, purpose).ok().filter(|file| file.try_lock().is_ok())
    }

    fn fault(&self) -> impl Fn(io::Error) -> FetchError {
        |cause| FetchError::Cache { path: self.root.display().to_string(), cause }
    }
}

fn entry_name(provider: &str, release: &Version) -> String {
    format!("{provider}-{release}-{}", Platform::CURRENT)
}

fn read_manifest(folder: &Path) -> Option<Manifest> {
    serde_json::from_slice(&fs::read(folder.join(MANIFEST)).ok()?).ok()
}

/// The manifest of an entry that has lost none of its bytes.
fn whole_manifest(folder: &Path) -> Option<Manifest> {
    let manifest = read_manifest(folder)?;
    // Without `file_bytes`, the size counts folders too, so allow for them.
    let expected = manifest.file_bytes.unwrap_or(manifest.bytes.saturating_sub(1 << 20));
    (file_bytes(folder) >= expected).then_some(manifest)
}

fn file_bytes(entry: &Path) -> u64 {
    let found = walkdir::WalkDir::new(entry.join("package")).into_iter().flatten();
    found.filter_map(|entry| entry.metadata().ok()).filter(|file| file.is_file()).map(|file| file.len()).sum()
}

/// The executable and digest of an entry that is whole and is the one wanted.
fn open_entry(folder: &Path, wanted: &Wanted) -> Option<(PathBuf, String)> {
    let manifest = whole_manifest(folder)
        .filter(|manifest| wanted.digest.is_none_or(|digest| digest == manifest.digest))?;
    Some(((wanted.package.executable)(&folder.join("package"))?, manifest.digest))
}

/// Moves an entry aside before deleting it, so that half of one is never found.
fn discard(folder: &Path, aside: &Path) -> io::Result<()> {
    let _ = fs::remove_dir_all(aside);
    fs::create_dir_all(aside)?;
    fs::rename(folder, aside)?;
    fs::remove_dir_all(aside)
}

fn unpack(tarball: &Path, folder: &Path, digest: String, pinned: bool) -> io::Result<()> {
    let stream = flate2::bufread::GzDecoder::new(BufReader::with_capacity(1 << 20, File::open(tarball)?));
    tar::Archive::new(BufReader::with_capacity(1 << 20, stream)).unpack(folder)?;
    let bytes = file_bytes(folder);
    let manifest = Manifest { digest, bytes, pinned, file_bytes: Some(bytes) };
    fs::write(folder.join(MANIFEST), serde_json::to_vec(&manifest)?)
}
