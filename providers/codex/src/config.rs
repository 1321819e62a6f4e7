//! The home's config file, which Codex writes too.

use std::path::{Path, PathBuf};

pub(crate) fn path(home: &Path) -> PathBuf {
    home.join("config.toml")
}
