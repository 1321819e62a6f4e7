//! The npm package that holds a CLI.

use std::path::{Path, PathBuf};

use semver::Version;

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
    pub(super) fn spec(&self, release: &Version) -> String {
        format!("{}@{release}{}", self.name, self.version_suffix)
    }
}
