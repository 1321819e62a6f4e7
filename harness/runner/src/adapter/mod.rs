//! A provider that is another program: each call runs `CMD OP… --format json`.
//!
//! Obligations and spikes take it for any other provider, so none is written twice.

mod call;

use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use pinspike_contract::protocol::{CommandLine, IntentName, Located, Place, Request, Seeded, SpawnOptions};
use pinspike_contract::{
    Auth, AuthStatus, Catalog, Deployer, Deployment, Description, Diagnosis, Error, HookCall, Hooks,
    Identity, Installation, Intent, Login, LoginOptions, Meter, Models, Operation, PendingLogin, Profile,
    Provider, Recipe, Result, Seed, Spawn, Transcript, TurnState, Usage,
};
pub use pinspike_contract::{ErrorKind, ErrorReport};
use pinspike_kit::process::Limits;
use serde::de::DeserializeOwned;

pub use self::call::AdapterCommand;
use self::call::Call;

#[derive(Clone)]
pub(crate) struct Adapter {
    command: AdapterCommand,
    offers: Description,
    identity: Identity,
    limits: Limits,
    context_file: PathBuf,
}

impl Adapter {
    /// `scratch` is a folder for what the library passes as text and the command line as a file.
    pub fn new(
        command: AdapterCommand,
        offers: Description,
        identity: Identity,
        limits: Limits,
        scratch: &Path,
    ) -> Self {
        Self { command, offers, identity, limits, context_file: scratch.join("context-for-adapter.md") }
    }

    pub fn ask_description(&self) -> Result<Description> {
        Call::new(&self.command, &Request::Describe, &Place::default(), self.limits)?.answer(b"")
    }

    fn call(&self, request: Request, place: Place) -> Result<Call> {
        let call = Call::new(&self.command, &request, &place, self.limits)?;
        self.offering(&[call.operation]).ok_or_else(|| Error::Absent(format!("`{}`", call.operation)))?;
        Ok(call)
    }

    fn call_on(&self, request: Request, cli: &Installation, profile: Option<&Profile>) -> Result<Call> {
        let (config, profile) = profile.map(|profile| (profile.source.clone(), profile.name.clone())).unzip();
        let bin = cli.launcher().first().map(PathBuf::from);
        let mut call = self.call(request, Place { config, profile, bin, ..in_home(cli.home()) })?;
        cli.workspace().into_iter().for_each(|folder| call.run_in(folder, &self.command));
        cli.deadline().into_iter().for_each(|deadline| call.allow_for_cli(deadline));
        Ok(call)
    }

    fn ask<T: DeserializeOwned>(&self, request: Request, cli: &Installation) -> Result<T> {
        self.call_on(request, cli, None)?.answer(b"")
    }

    fn offering(&self, any_of: &[Operation]) -> Option<&Self> {
        any_of.iter().any(|operation| self.offers.operations.contains(operation)).then_some(self)
    }
}

fn options(spawn: &Spawn) -> SpawnOptions {
    let Spawn { unattended, model, effort, bypass, prompt } = spawn.clone();
    SpawnOptions { unattended, model, effort, bypass, prompt }
}

fn in_home(home: &Path) -> Place {
    Place { home: Some(home.to_owned()), ..Place::default() }
}

impl Provider for Adapter {
    fn describe(&self) -> Description {
        self.offers.clone()
    }

    fn identity(&self) -> Identity {
        self.identity
    }

    fn argv(&self, cli: &Installation, spawn: &Spawn) -> Result<Vec<String>> {
        self.ask(Request::Argv(options(spawn)), cli).map(|CommandLine { argv }| argv)
    }

    fn launch(&self, cli: &Installation, spawn: &Spawn) -> Result<std::process::Command> {
        Ok(self.call_on(Request::Launch { dry_run: false, spawn: options(spawn) }, cli, None)?.command)
    }

    fn seed(&self, cli: &Installation, seed: &Seed) -> Result<Vec<PathBuf>> {
        let (Seed { workspace, context, skills }, file) = (seed.clone(), &self.context_file);
        let context = context.map(|text| std::fs::write(file, text).map(|()| file.clone()));
        let context = context.transpose().map_err(Error::io("write", file))?;
        let Seeded { changed } = self.ask(Request::Seed { workspace, context, skills }, cli)?;
        Ok(changed.into_iter().map(PathBuf::from).collect())
    }

    fn recipe(&self, cli: &Installation, intent: &Intent, state: TurnState) -> Result<Recipe> {
        let (intent, text) = match intent.clone() {
            Intent::Reply(text) => (IntentName::Reply, Some(text)),
            Intent::Command(text) => (IntentName::Command, Some(text)),
            Intent::Clear => (IntentName::Clear, None),
            Intent::Interrupt => (IntentName::Interrupt, None),
        };
        self.ask(Request::Recipe { intent, state: Some(state), text }, cli)
    }

    fn locate(&self, home: &Path, workspace: &Path) -> Result<Option<PathBuf>> {
        let call = self.call(Request::Locate { workspace: workspace.into() }, in_home(home))?;
        call.answer(b"").map(|Located { path }| path.map(PathBuf::from))
    }

    fn read(&self, transcript: &Path, offset: u64) -> Result<Transcript> {
        let request = Request::Read { file: transcript.into(), offset: (offset > 0).then_some(offset) };
        self.call(request, Place::default())?.answer(b"")
    }

    fn auth(&self) -> Option<&dyn Auth> {
        self.offering(&[Operation::Status, Operation::Logout]).map(|adapter| adapter as _)
    }

    fn login(&self) -> Option<&dyn Login> {
        self.offering(&[Operation::Login]).map(|adapter| adapter as _)
    }

    fn catalog(&self) -> Option<&dyn Catalog> {
        self.offering(&[Operation::Models]).map(|adapter| adapter as _)
    }

    fn meter(&self) -> Option<&dyn Meter> {
        self.offering(&[Operation::Usage]).map(|adapter| adapter as _)
    }

    fn hooks(&self) -> Option<&dyn Hooks> {
        self.offering(&[Operation::Hook]).map(|adapter| adapter as _)
    }

    fn deployer(&self) -> Option<&dyn Deployer> {
        self.offering(&[Operation::Deploy, Operation::Doctor]).map(|adapter| adapter as _)
    }
}

impl Auth for Adapter {
    fn status(&self, cli: &Installation) -> Result<AuthStatus> {
        self.ask(Request::Status, cli)
    }

    fn logout(&self, cli: &Installation) -> Result<AuthStatus> {
        self.ask(Request::Logout, cli)
    }
}

impl Login for Adapter {
    fn start(&self, cli: &Installation, options: &LoginOptions) -> Result<Box<dyn PendingLogin>> {
        let (adapter, cli, issuer) = (self.clone(), cli.clone(), options.issuer.clone());
        let call = move |force, deadline, code| {
            adapter.call_on(Request::Login { force, issuer: issuer.clone(), deadline, code }, &cli, None)
        };
        let start = call(options.force, Some(options.deadline.as_secs_f64()), None)?;
        start.start_login(move |code| call(false, None, Some(code.to_owned())))
    }
}

impl Catalog for Adapter {
    fn models(&self, cli: &Installation, limit: Duration) -> Result<Models> {
        self.ask(Request::Models { deadline: limit.as_secs_f64() }, cli)
    }
}

impl Meter for Adapter {
    fn usage(&self, home: &Path, since: Option<SystemTime>) -> Result<Usage> {
        let since = since.and_then(|time| jiff::Timestamp::try_from(time).ok()).map(|time| time.to_string());
        #[derive(serde::Deserialize)]
        struct Answer(#[serde(deserialize_with = "Usage::from_adapter")] Usage);
        self.call(Request::Usage { since }, in_home(home))?.answer(b"").map(|Answer(usage)| usage)
    }
}

impl Hooks for Adapter {
    fn parse(&self, payload: &[u8]) -> Result<HookCall> {
        self.call(Request::Hook { deny: None }, Place::default())?.answer(payload)
    }

    fn deny(&self, payload: &[u8], reason: &str) -> Result<serde_json::Value> {
        self.call(Request::Hook { deny: Some(reason.into()) }, Place::default())?.answer(payload)
    }
}

impl Deployer for Adapter {
    fn deploy(&self, cli: &Installation, profile: &Profile, dry_run: bool) -> Result<Deployment> {
        self.call_on(Request::Deploy { dry_run }, cli, Some(profile))?.answer(b"")
    }

    fn doctor(&self, cli: &Installation, profile: Option<&Profile>) -> Result<Diagnosis> {
        self.call_on(Request::Doctor, cli, profile)?.answer(b"")
    }
}
