//! The file in which a CLI keeps trust.

use std::path::Path;

use anyhow::Result;
use pinspike_lab::{Lab, Part};

/// The CLI keeps the folders that it trusts in a file that people also edit.
pub struct TrustFile {
    /// Its name in the config home.
    pub name: &'static str,
    /// That file as people save it, given the workspace's path.
    pub spellings: fn(&Path) -> Vec<Spelling>,
    /// Whether that file's text parses and trusts the workspace, judged without the provider.
    pub trusts: fn(&str, &Path) -> bool,
    /// The real binary's verdict on a workspace: `trusted`, `untrusted`, or how it failed.
    pub verdict: fn(&Lab, &Path) -> Result<String>,
}

impl Part for TrustFile {
    const NAME: &str = "file of trusted folders";
}

/// One way of saving a config file.
#[derive(Debug, Clone)]
pub struct Spelling {
    pub name: &'static str,
    pub text: String,
    pub condition: Condition,
}

/// What a config file is like before it is seeded.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Condition {
    Untrusted,
    Trusted,
    /// The CLI rejects it.
    Damaged,
}
