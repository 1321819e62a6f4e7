//! The provider, as a guarantee or an obligation is handed it.

use std::path::{Path, PathBuf};

use anyhow::Result;
use pinspike_contract::{
    AuthStatus, Deployment, Description, Diagnosis, Error, HookCall, Identity, Installation, Intent,
    LoginOptions, Models, Operation, PendingLogin, Profile, Provider, Recipe, Seed, Spawn, Transcript,
    TurnState, Usage,
};
use serde_json::Value;

use crate::{ProviderError, Stage};

type Answer<T> = Result<T, ProviderError>;

/// The provider under test, with the CLI and the home that it is to work on. Its errors are marked
/// as its own, so that `?` blames it and nothing else does.
#[derive(Clone)]
pub struct UnderTest<'a> {
    provider: &'a dyn Provider,
    cli: Installation,
}

impl<'a> UnderTest<'a> {
    pub(crate) fn new(provider: &'a dyn Provider, cli: Installation) -> Self {
        Self { provider, cli }
    }

    /// The same provider, on another binary or home.
    pub fn on(&self, cli: Installation) -> Self {
        Self::new(self.provider, cli)
    }

    pub fn describe(&self) -> Description {
        self.provider.describe()
    }

    /// Each group of optional operations, and whether the provider's accessor for it gives anything.
    pub fn accessors(&self) -> [(&'static [Operation], bool); 6] {
        use Operation::*;
        [
            (&[Status, Logout], self.provider.auth().is_some()),
            (&[Login], self.provider.login().is_some()),
            (&[Models], self.provider.catalog().is_some()),
            (&[Usage], self.provider.meter().is_some()),
            (&[Hook], self.provider.hooks().is_some()),
            (&[Deploy, Doctor], self.provider.deployer().is_some()),
        ]
    }

    pub fn argv(&self, spawn: &Spawn) -> Answer<Vec<String>> {
        Ok(self.provider.argv(&self.cli, spawn)?)
    }

    pub fn launch(&self, spawn: &Spawn) -> Answer<std::process::Command> {
        Ok(self.provider.launch(&self.cli, spawn)?)
    }

    pub fn seed(&self, seed: &Seed) -> Answer<Vec<PathBuf>> {
        Ok(self.provider.seed(&self.cli, seed)?)
    }

    pub fn recipe(&self, intent: &Intent, state: TurnState) -> Answer<Recipe> {
        Ok(self.provider.recipe(&self.cli, intent, state)?)
    }

    pub fn locate(&self, workspace: &Path) -> Answer<Option<PathBuf>> {
        Ok(self.provider.locate(self.cli.home(), workspace)?)
    }

    pub fn read(&self, session: &Path, offset: u64) -> Answer<Transcript> {
        Ok(self.provider.read(session, offset)?)
    }

    pub fn status(&self) -> Answer<AuthStatus> {
        Ok(declared(self.provider.auth(), Operation::Status)?.status(&self.cli)?)
    }

    pub fn logout(&self) -> Answer<AuthStatus> {
        Ok(declared(self.provider.auth(), Operation::Logout)?.logout(&self.cli)?)
    }

    pub fn login(&self, options: &LoginOptions) -> Answer<Box<dyn PendingLogin>> {
        Ok(declared(self.provider.login(), Operation::Login)?.start(&self.cli, options)?)
    }

    pub fn models(&self, patience: std::time::Duration) -> Answer<Models> {
        Ok(declared(self.provider.catalog(), Operation::Models)?.models(&self.cli, patience)?)
    }

    pub fn usage(&self, since: Option<std::time::SystemTime>) -> Answer<Usage> {
        Ok(declared(self.provider.meter(), Operation::Usage)?.usage(self.cli.home(), since)?)
    }

    pub fn hook(&self, payload: &Value) -> Answer<HookCall> {
        Ok(declared(self.provider.hooks(), Operation::Hook)?.parse(payload.to_string().as_bytes())?)
    }

    pub fn deny(&self, payload: &Value, reason: &str) -> Answer<Value> {
        Ok(declared(self.provider.hooks(), Operation::Hook)?.deny(payload.to_string().as_bytes(), reason)?)
    }

    pub fn deploy(&self, profile: &Profile, dry_run: bool) -> Answer<Deployment> {
        Ok(declared(self.provider.deployer(), Operation::Deploy)?.deploy(&self.cli, profile, dry_run)?)
    }

    pub fn doctor(&self) -> Answer<Diagnosis> {
        Ok(declared(self.provider.deployer(), Operation::Doctor)?.doctor(&self.cli, None)?)
    }
}

/// A check runs only if its operations are declared, so an accessor that gives nothing is a fault.
fn declared<T>(accessor: Option<T>, operation: Operation) -> Result<T, Error> {
    accessor.map_or_else(|| absent(operation), Ok)
}

fn absent<T>(operation: Operation) -> Result<T, Error> {
    Err(Error::Absent(format!("`{operation}`")))
}

/// Stands in the table for a CLI that has facts and no provider. It offers nothing.
pub struct NoProvider(pub &'static dyn Stage);

impl Provider for NoProvider {
    fn describe(&self) -> Description {
        Description::default()
    }

    fn identity(&self) -> Identity {
        self.0.identity()
    }

    fn argv(&self, _: &Installation, _: &Spawn) -> Result<Vec<String>, Error> {
        absent(Operation::Argv)
    }

    fn seed(&self, _: &Installation, _: &Seed) -> Result<Vec<PathBuf>, Error> {
        absent(Operation::Seed)
    }

    fn recipe(&self, _: &Installation, _: &Intent, _: TurnState) -> Result<Recipe, Error> {
        absent(Operation::Recipe)
    }

    fn locate(&self, _: &Path, _: &Path) -> Result<Option<PathBuf>, Error> {
        absent(Operation::Locate)
    }

    fn read(&self, _: &Path, _: u64) -> Result<Transcript, Error> {
        absent(Operation::Read)
    }
}
