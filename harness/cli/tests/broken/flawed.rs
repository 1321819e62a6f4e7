//! A sound provider with some operations replaced.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::{Duration, SystemTime};

use pinspike_contract::{
    Auth, AuthStatus, Catalog, Deployer, Deployment, Description, Diagnosis, HookCall, Hooks, Identity,
    Installation, Intent, Login, LoginOptions, Meter, Models, PendingLogin, Profile, Provider, Recipe,
    Result, Seed, Spawn, Transcript, TurnState, Usage,
};

pub type Sound = &'static dyn Provider;

/// One way of going wrong. Each operation is given the sound provider, and by default calls it.
#[derive(Clone, Copy)]
#[expect(clippy::type_complexity, reason = "these are the operations' own signatures")]
pub struct Flaw {
    /// The check that must catch it.
    pub breaks: &'static str,
    pub name: &'static str,
    /// Words that the failure must have, which shows that it failed for this reason.
    pub saying: &'static str,
    /// Other checks that must catch it, each with its words.
    pub also: &'static [(&'static str, &'static str)],
    pub describe: fn(Sound) -> Description,
    pub argv: fn(Sound, &Installation, &Spawn) -> Result<Vec<String>>,
    pub launch: fn(Sound, &Installation, &Spawn) -> Result<Command>,
    pub seed: fn(Sound, &Installation, &Seed) -> Result<Vec<PathBuf>>,
    pub recipe: fn(Sound, &Installation, &Intent, TurnState) -> Result<Recipe>,
    pub locate: fn(Sound, &Path, &Path) -> Result<Option<PathBuf>>,
    pub read: fn(Sound, &Path, u64) -> Result<Transcript>,
    pub status: fn(&dyn Auth, &Installation) -> Result<AuthStatus>,
    pub logout: fn(&dyn Auth, &Installation) -> Result<AuthStatus>,
    pub login: fn(&dyn Login, &Installation, &LoginOptions) -> Result<Box<dyn PendingLogin>>,
    pub models: fn(&dyn Catalog, &Installation, Duration) -> Result<Models>,
    pub usage: fn(&dyn Meter, &Path, Option<SystemTime>) -> Result<Usage>,
    pub hook: fn(&dyn Hooks, &[u8]) -> Result<HookCall>,
    pub deploy: fn(&dyn Deployer, &Installation, &Profile, bool) -> Result<Deployment>,
    pub deny: fn(&dyn Hooks, &[u8], &str) -> Result<serde_json::Value>,
    pub doctor: fn(&dyn Deployer, &Installation, Option<&Profile>) -> Result<Diagnosis>,
}

impl Flaw {
    pub fn of(breaks: &'static str, name: &'static str, saying: &'static str) -> Self {
        Self {
            breaks,
            name,
            saying,
            also: &[],
            describe: |sound| sound.describe(),
            argv: |sound, cli, spawn| sound.argv(cli, spawn),
            launch: |sound, cli, spawn| sound.launch(cli, spawn),
            seed: |sound, cli, seed| sound.seed(cli, seed),
            recipe: |sound, cli, intent, state| sound.recipe(cli, intent, state),
            locate: |sound, home, workspace| sound.locate(home, workspace),
            read: |sound, path, offset| sound.read(path, offset),
            status: |sound, cli| sound.status(cli),
            logout: |sound, cli| sound.logout(cli),
            login: |sound, cli, options| sound.start(cli, options),
            models: |sound, cli, limit| sound.models(cli, limit),
            usage: |sound, home, since| sound.usage(home, since),
            hook: |sound, payload| sound.parse(payload),
            deploy: |sound, cli, profile, dry_run| sound.deploy(cli, profile, dry_run),
            deny: |sound, payload, reason| sound.deny(payload, reason),
            doctor: |sound, cli, profile| sound.doctor(cli, profile),
        }
    }
}

pub struct Flawed {
    pub sound: Sound,
    pub flaw: Flaw,
}

impl Provider for Flawed {
    fn describe(&self) -> Description {
        (self.flaw.describe)(self.sound)
    }

    fn identity(&self) -> Identity {
        self.sound.identity()
    }

    fn argv(&self, cli: &Installation, spawn: &Spawn) -> Result<Vec<String>> {
        (self.flaw.argv)(self.sound, cli, spawn)
    }

    fn launch(&self, cli: &Installation, spawn: &Spawn) -> Result<Command> {
        (self.flaw.launch)(self.sound, cli, spawn)
    }

    fn seed(&self, cli: &Installation, seed: &Seed) -> Result<Vec<PathBuf>> {
        (self.flaw.seed)(self.sound, cli, seed)
    }

    fn recipe(&self, cli: &Installation, intent: &Intent, state: TurnState) -> Result<Recipe> {
        (self.flaw.recipe)(self.sound, cli, intent, state)
    }

    fn locate(&self, home: &Path, workspace: &Path) -> Result<Option<PathBuf>> {
        (self.flaw.locate)(self.sound, home, workspace)
    }

    fn read(&self, transcript: &Path, offset: u64) -> Result<Transcript> {
        (self.flaw.read)(self.sound, transcript, offset)
    }

    fn auth(&self) -> Option<&dyn Auth> {
        self.sound.auth().map(|_| self as _)
    }

    fn login(&self) -> Option<&dyn Login> {
        self.sound.login().map(|_| self as _)
    }

    fn catalog(&self) -> Option<&dyn Catalog> {
        self.sound.catalog().map(|_| self as _)
    }

    fn meter(&self) -> Option<&dyn Meter> {
        self.sound.meter().map(|_| self as _)
    }

    fn hooks(&self) -> Option<&dyn Hooks> {
        self.sound.hooks().map(|_| self as _)
    }

    fn deployer(&self) -> Option<&dyn Deployer> {
        self.sound.deployer().map(|_| self as _)
    }
}

impl Auth for Flawed {
    fn status(&self, cli: &Installation) -> Result<AuthStatus> {
        (self.flaw.status)(self.sound.auth().unwrap(), cli)
    }

    fn logout(&self, cli: &Installation) -> Result<AuthStatus> {
        (self.flaw.logout)(self.sound.auth().unwrap(), cli)
    }
}

impl Login for Flawed {
    fn start(&self, cli: &Installation, options: &LoginOptions) -> Result<Box<dyn PendingLogin>> {
        (self.flaw.login)(self.sound.login().unwrap(), cli, options)
    }
}

impl Catalog for Flawed {
    fn models(&self, cli: &Installation, limit: Duration) -> Result<Models> {
        (self.flaw.models)(self.sound.catalog().unwrap(), cli, limit)
    }
}

impl Meter for Flawed {
    fn usage(&self, home: &Path, since: Option<SystemTime>) -> Result<Usage> {
        (self.flaw.usage)(self.sound.meter().unwrap(), home, since)
    }
}

impl Hooks for Flawed {
    fn parse(&self, payload: &[u8]) -> Result<HookCall> {
        (self.flaw.hook)(self.sound.hooks().unwrap(), payload)
    }

    fn deny(&self, payload: &[u8], reason: &str) -> Result<serde_json::Value> {
        (self.flaw.deny)(self.sound.hooks().unwrap(), payload, reason)
    }
}

impl Deployer for Flawed {
    fn deploy(&self, cli: &Installation, profile: &Profile, dry_run: bool) -> Result<Deployment> {
        (self.flaw.deploy)(self.sound.deployer().unwrap(), cli, profile, dry_run)
    }

    fn doctor(&self, cli: &Installation, profile: Option<&Profile>) -> Result<Diagnosis> {
        (self.flaw.doctor)(self.sound.deployer().unwrap(), cli, profile)
    }
}
