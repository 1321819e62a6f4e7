//! Spawn, seed, drive, read and meter Claude Code.
//!
//! [`ClaudeCode`] implements [`Provider`]; the types are those of [`pinspike_contract`].
//!
//! ```
//! use pinspike_claude_code::ClaudeCode;
//! use pinspike_contract::{Installation, Provider, Seed, Spawn};
//!
//! # let (home, workspace) = (tempfile::tempdir()?, tempfile::tempdir()?);
//! # let (home, workspace) = (home.path(), workspace.path());
//! let cli = Installation::new(ClaudeCode.identity(), home);
//! ClaudeCode.seed(&cli, &Seed::new(workspace))?;
//! let argv = ClaudeCode.argv(&cli, &Spawn { prompt: Some("Fix the build".into()), ..Spawn::default() })?;
//! assert_eq!(argv, ["claude", "--", "Fix the build"]);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
#![warn(missing_docs)]

mod argv;
mod attribution;
mod deploy;
mod dialogs;
mod doctor;
mod events;
mod hook;
mod imports;
mod loading;
mod locate;
mod prompt;
mod read;
mod recipe;
mod seed;
mod servers;
mod state_file;
mod status;
mod transcript;
mod usage;

use std::path::{Path, PathBuf};

use pinspike_contract::{
    Auth, Capabilities, Deployer, Deployment, Description, Diagnosis, Hooks, Identity, Installation, Intent,
    Meter, Operation, Profile, Provider, Recipe, Result, Seed, Spawn, Transcript, TurnState, Version,
};

/// The home's settings, hooks included.
const SETTINGS: &str = "settings.json";

/// A workspace's settings: the shared ones, and the user's own.
const PROJECT_SETTINGS: &str = ".claude/settings.json";
const LOCAL_SETTINGS: &str = ".claude/settings.local.json";

/// The provider for Claude Code. It offers no login flow and no model catalog: both need an account.
#[derive(Debug, Clone, Copy, Default)]
pub struct ClaudeCode;

impl Provider for ClaudeCode {
    fn describe(&self) -> Description {
        use Operation::*;
        Description {
            operations: [
                Describe, Argv, Launch, Seed, Recipe, Locate, Read, Usage, Status, Logout, Hook, Deploy,
                Doctor,
            ]
            .into(),
            capabilities: Capabilities { follow: true, skill_discovery: true, ..Capabilities::default() },
            context_file: Some(seed::PLACES.context_file.to_owned()),
            scrub_patterns: attribution::PATTERNS.map(str::to_owned).into(),
            login_flow: None,
        }
    }

    fn identity(&self) -> Identity {
        Identity {
            id: "claude-code",
            title: "Claude Code",
            command: "claude",
            home_variable: "CLAUDE_CONFIG_DIR",
            default_home: ".claude",
            release: |output| {
                output
                    .lines()
                    .find_map(|line| Version::parse(line.trim().strip_suffix(" (Claude Code)")?).ok())
            },
        }
    }

    fn argv(&self, cli: &Installation, spawn: &Spawn) -> Result<Vec<String>> {
        argv::argv(cli, spawn)
    }

    fn session_variables(&self) -> &'static [&'static str] {
        &argv::SESSION_VARIABLES
    }

    fn seed(&self, cli: &Installation, seed: &Seed) -> Result<Vec<PathBuf>> {
        seed::seed(cli, seed)
    }

    fn recipe(&self, _cli: &Installation, intent: &Intent, state: TurnState) -> Result<Recipe> {
        recipe::recipe(intent, state)
    }

    fn locate(&self, home: &Path, workspace: &Path) -> Result<Option<PathBuf>> {
        locate::locate(home, workspace)
    }

    fn read(&self, transcript: &Path, offset: u64) -> Result<Transcript> {
        read::read(transcript, offset)
    }

    fn auth(&self) -> Option<&dyn Auth> {
        Some(self)
    }

    fn meter(&self) -> Option<&dyn Meter> {
        Some(self)
    }

    fn hooks(&self) -> Option<&dyn Hooks> {
        Some(self)
    }

    fn deployer(&self) -> Option<&dyn Deployer> {
        Some(self)
    }
}

impl Deployer for ClaudeCode {
    fn deploy(&self, cli: &Installation, profile: &Profile, dry_run: bool) -> Result<Deployment> {
        deploy::deploy(cli, profile, dry_run)
    }

    fn doctor(&self, cli: &Installation, profile: Option<&Profile>) -> Result<Diagnosis> {
        doctor::examine(cli, profile)
    }
}
