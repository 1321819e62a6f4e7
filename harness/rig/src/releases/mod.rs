//! Real releases: fetched through the user's own `npm`, checked against a digest, and cached.

mod cache;
mod npm;
mod platform;

use std::path::{Path, PathBuf};

use semver::Version;

pub use self::cache::{Cache, Lease, Wanted};
pub use self::npm::{Listing, digest, listing};
pub use self::platform::Platform;

/// Where a CLI's releases for one platform are published.
#[derive(Debug, Clone)]
pub struct Package {
    pub name: String,
    /// What follows the release in the package's version, if platforms share a name.
    pub version_suffix: String,
    /// Finds the executable in the unpacked package.
    pub executable: fn(&Path) -> Option<PathBuf>,
}

impl Package {
    fn spec(&self, release: &Version) -> String {
        format!("{}@{release}{}", self.name, self.version_suffix)
    }
}

/// Why a release could not be had.
#[derive(Debug, thiserror::Error)]
pub enum FetchError {
    #[error("{0} is not published")]
    NotPublished(String),
    #[error("releases are fetched with npm, which is not on PATH; install Node.js, or pass --bin")]
    NoNpm,
    #[error("npm could not get {spec}: {cause}; check the network and npm's settings, then run again")]
    Npm { spec: String, cause: String },
    #[error(
        "the download of {spec} has the digest {found}, not {expected}, and was discarded; \
         check npm's registry and the digest on record"
    )]
    Digest { spec: String, expected: String, found: String },
    #[error("{0} holds no executable where one is expected; unpack it yourself and pass --bin")]
    NoExecutable(String),
    #[error("cannot use the cache at {path}: {cause}; make room there, or set PINSPIKE_CACHE")]
    Cache { path: String, cause: std::io::Error },
}
