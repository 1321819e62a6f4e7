//! The provider trait.

use std::path::{Path, PathBuf};
use std::process::Command;

use crate::{
    Auth, Catalog, Deployer, Description, Hooks, Identity, Installation, Intent, Login, Meter, Recipe,
    Result, Seed, Spawn, Transcript, TurnState,
};

/// The adapter for one coding-agent CLI.
///
/// An optional capability is an accessor that returns `None` when it is absent. On a release newer
/// than it knows, a provider does what it does on the newest.
pub trait Provider: Send + Sync {
    /// What this provider offers.
    fn describe(&self) -> Description;

    /// How the CLI is found on a machine.
    fn identity(&self) -> Identity;

    /// The command line, program first, that starts an interactive session. An unattended one that
    /// would stop at a dialog is refused.
    fn argv(&self, cli: &Installation, spawn: &Spawn) -> Result<Vec<String>>;

    /// The command that becomes that session, in the config home.
    fn launch(&self, cli: &Installation, spawn: &Spawn) -> Result<Command> {
        let mut command = cli.command_for(&self.argv(cli, spawn)?);
        if let Some(folder) = cli.workspace() {
            command.current_dir(folder);
        }
        for name in self.session_variables() {
            command.env_remove(name);
        }
        Ok(command)
    }

    /// The variables by which the CLI tells its children that they are part of its session. A host
    /// that is such a child must not pass them on to a new one.
    fn session_variables(&self) -> &'static [&'static str] {
        &[]
    }

    /// Prepares a workspace so that a session in it meets no dialog, and returns the files changed.
    /// A second call changes nothing.
    fn seed(&self, cli: &Installation, seed: &Seed) -> Result<Vec<PathBuf>>;

    /// The keys that carry out `intent` in a session whose turn is in `state`.
    fn recipe(&self, cli: &Installation, intent: &Intent, state: TurnState) -> Result<Recipe>;

    /// The transcript of the newest session in `workspace`, if one has been written yet. The path
    /// is a name for [`Self::read`], and need not be that of a file.
    fn locate(&self, home: &Path, workspace: &Path) -> Result<Option<PathBuf>>;

    /// Reads a transcript from `offset`: 0, or the [`Transcript::offset`] of an earlier read.
    fn read(&self, transcript: &Path, offset: u64) -> Result<Transcript>;

    /// Login status and logout.
    fn auth(&self) -> Option<&dyn Auth> {
        None
    }

    /// A login flow that a host can drive.
    fn login(&self) -> Option<&dyn Login> {
        None
    }

    /// The models on offer.
    fn catalog(&self) -> Option<&dyn Catalog> {
        None
    }

    /// Token metering.
    fn meter(&self) -> Option<&dyn Meter> {
        None
    }

    /// Hook payloads and denials.
    fn hooks(&self) -> Option<&dyn Hooks> {
        None
    }

    /// Deploying profiles, and checking on them.
    fn deployer(&self) -> Option<&dyn Deployer> {
        None
    }
}
