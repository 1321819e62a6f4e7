//! Deploying a profile into a config home, and checking on it.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use crate::{Installation, Profile, Result};

/// Deploying profiles, and checking on them.
pub trait Deployer {
    /// Merges the profile into the config home: all of it or, on a failure, none. A second call
    /// changes nothing.
    fn deploy(&self, cli: &Installation, profile: &Profile, dry_run: bool) -> Result<Deployment>;

    /// Reports on the config home, and writes nothing.
    fn doctor(&self, cli: &Installation, profile: Option<&Profile>) -> Result<Diagnosis>;
}

/// What a deploy changed, or would change.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Deployment {
    /// The files.
    pub changed: Vec<PathBuf>,
    /// The changes as a unified diff, with secrets masked.
    #[serde(default)]
    pub diff: String,
    /// What the user should know or do next.
    #[serde(default)]
    pub notes: Vec<String>,
}

/// The health of a config home.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Diagnosis {
    /// Each hook's approval; empty for a CLI that asks for none.
    #[serde(default)]
    pub hooks: Vec<HookApproval>,
    /// Faults, such as a hook that cannot fire.
    #[serde(default)]
    pub problems: Vec<String>,
}

/// Whether the user has approved one hook.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct HookApproval {
    /// The CLI's name for the hook.
    pub key: String,
    /// The verdict.
    pub trust: HookTrust,
}

/// The state of a hook's approval.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum HookTrust {
    /// The binary says that it is approved.
    Trusted,
    /// Nobody approved it, which is normal after a deploy.
    Untrusted,
    /// The binary says that it changed after approval.
    Modified,
    /// An approval is stored, and the binary could not be asked whether it still matches.
    Unknown,
    /// An approval is stored for a hook that is gone.
    Orphaned,
}
