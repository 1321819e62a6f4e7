//! Spawn, seed, drive, read and meter the Codex CLI.
//!
//! [`Codex`] implements [`Provider`]; the types are those of [`pinspike_contract`].
#![warn(missing_docs)]

mod app_server;
mod approval;
mod argv;
mod deploy;
mod dialogs;
mod doctor;
mod events;
mod home_hooks;
mod hook;
mod instructions;
mod loading;
mod locate;
mod login;
mod models;
mod project;
mod read;
mod recipe;
mod releases;
mod rollout;
mod scrub;
mod seed;
mod servers;
mod status;
mod usage;

use std::path::{Path, PathBuf};

use pinspike_contract::{
    Auth, Capabilities, Catalog, Deployer, Deployment, Description, Diagnosis, Hooks, Identity, Installation,
    Intent, Login, LoginFlow, Meter, Operation, Profile, Provider, Recipe, Result, Seed, Spawn, Transcript,
    TurnState, Version,
};

/// The home's config file, which Codex writes too.
const CONFIG: &str = "config.toml";

/// The home's hooks.
const HOOKS: &str = "hooks.json";

/// The provider for the Codex CLI.
#[derive(Debug, Clone, Copy, Default)]
pub struct Codex;

impl Provider for Codex {
    fn describe(&self) -> Description {
        use Operation::*;
        Description {
            operations: [
                Describe, Argv, Seed, Locate, Read, Recipe, Status, Login, Logout, Models, Usage, Hook,
                Deploy, Doctor, Launch,
            ]
            .into(),
            capabilities: Capabilities { skill_discovery: true, follow: true, ..Capabilities::default() },
            context_file: Some(seed::PLACES.context_file.to_owned()),
            scrub_patterns: scrub::PATTERNS.map(str::to_owned).into(),
            login_flow: Some(LoginFlow::DeviceCode),
        }
    }

    fn identity(&self) -> Identity {
        Identity {
            id: "codex",
            title: "Codex",
            command: "codex",
            home_variable: "CODEX_HOME",
            default_home: ".codex",
            release: |output| {
                output.lines().find_map(|line| Version::parse(line.strip_prefix("codex-cli ")?.trim()).ok())
            },
        }
    }

    fn argv(&self, cli: &Installation, spawn: &Spawn) -> Result<Vec<String>> {
        argv::argv(cli, spawn)
    }

    fn seed(&self, cli: &Installation, seed: &Seed) -> Result<Vec<PathBuf>> {
        seed::seed(cli.home(), seed)
    }

    fn recipe(&self, cli: &Installation, intent: &Intent, state: TurnState) -> Result<Recipe> {
        recipe::recipe(cli, intent, state)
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

    fn login(&self) -> Option<&dyn Login> {
        Some(self)
    }

    fn catalog(&self) -> Option<&dyn Catalog> {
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

impl Deployer for Codex {
    fn deploy(&self, cli: &Installation, profile: &Profile, dry_run: bool) -> Result<Deployment> {
        deploy::run(cli, profile, dry_run)
    }

    fn doctor(&self, cli: &Installation, profile: Option<&Profile>) -> Result<Diagnosis> {
        doctor::run(cli, profile)
    }
}

// Cargo moves the readme when it packages the crate, and says here where it is.
#[cfg(doctest)]
#[doc = include_str!(concat!("../", env!("CARGO_PKG_README")))]
struct Readme;
