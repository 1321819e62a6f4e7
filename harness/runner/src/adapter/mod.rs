//! A provider that is another program: each call runs `CMD OP… --format json`.
//!
//! Obligations and spikes take it for any other provider, so none is written twice.

mod call;
mod login;
mod report;

use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use pinspike_contract::{
    Auth, AuthStatus, Catalog, Deployer, Deployment, Description, Diagnosis, Error, HookCall, Hooks,
    Identity, Installation, Intent, Login, Meter, Models, Operation, Profile, Provider, Recipe, Result, Seed,
    Spawn, Transcript, TurnState, Usage,
};
use pinspike_kit::process::Limits;
use serde::Deserialize;

pub use self::call::AdapterCommand;
use self::call::Call;
pub use self::report::{ErrorKind, ErrorReport};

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
        Call::new(&self.command, Operation::Describe, self.limits).answer()
    }

    fn call(&self, operation: Operation) -> Result<Call> {
        let offered = self.offering(&[operation]).ok_or_else(|| Error::Absent(format!("`{operation}`")))?;
        Ok(Call::new(&offered.command, operation, self.limits))
    }

    fn offering(&self, any_of: &[Operation]) -> Option<&Self> {
        any_of.iter().any(|operation| self.offers.operations.contains(operation)).then_some(self)
    }

    fn call_for(&self, operation: Operation, cli: &Installation, profile: Option<&Profile>) -> Result<Call> {
        let call = self.call(operation)?.cli(cli).option("--config", profile.map(|profile| &profile.source));
        Ok(call.option("--profile", profile.map(|profile| &profile.name)))
    }
}

impl Provider for Adapter {
    fn describe(&self) -> Description {
        self.offers.clone()
    }

    fn identity(&self) -> Identity {
        self.identity
    }

    fn argv(&self, cli: &Installation, spawn: &Spawn) -> Result<Vec<String>> {
        #[derive(Deserialize)]
        struct Answer {
            argv: Vec<String>,
        }
        let call = self.call(Operation::Argv)?.cli(cli).flag("--unattended", spawn.unattended);
        let call = call.option("--model", spawn.model.as_ref()).option("--effort", spawn.effort.as_ref());
        let call =
            call.option("--bypass", spawn.bypass.map(|level| level.to_string())).text(spawn.prompt.as_ref());
        call.answer().map(|answer: Answer| answer.argv)
    }

    fn seed(&self, cli: &Installation, seed: &Seed) -> Result<Vec<PathBuf>> {
        #[derive(Deserialize)]
        struct Answer {
            changed: Vec<PathBuf>,
        }
        if let Some(context) = &seed.context {
            std::fs::write(&self.context_file, context).map_err(Error::io("write", &self.context_file))?;
        }
        let call = self
            .call(Operation::Seed)?
            .word(&seed.workspace)
            .cli(cli)
            .option("--skills", seed.skills.as_ref());
        call.option("--context", seed.context.as_ref().map(|_| &self.context_file))
            .answer()
            .map(|answer: Answer| answer.changed)
    }

    fn recipe(&self, cli: &Installation, intent: &Intent, state: TurnState) -> Result<Recipe> {
        let (name, text) = match intent {
            Intent::Reply(text) => ("reply", Some(text)),
            Intent::Command(text) => ("command", Some(text)),
            Intent::Clear => ("clear", None),
            Intent::Interrupt => ("interrupt", None),
        };
        let state = if state == TurnState::Working { "working" } else { "idle" };
        self.call(Operation::Recipe)?.word(name).cli(cli).option("--state", Some(state)).text(text).answer()
    }

    fn locate(&self, home: &Path, workspace: &Path) -> Result<Option<PathBuf>> {
        #[derive(Deserialize)]
        struct Answer {
            path: Option<PathBuf>,
        }
        self.call(Operation::Locate)?
            .word(workspace)
            .option("--home", Some(home))
            .answer()
            .map(|answer: Answer| answer.path)
    }

    fn read(&self, transcript: &Path, offset: u64) -> Result<Transcript> {
        self.call(Operation::Read)?
            .word(transcript)
            .option("--offset", (offset > 0).then(|| offset.to_string()))
            .answer()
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
        self.call(Operation::Status)?.cli(cli).answer()
    }

    fn logout(&self, cli: &Installation) -> Result<AuthStatus> {
        self.call(Operation::Logout)?.cli(cli).answer()
    }
}

impl Catalog for Adapter {
    fn models(&self, cli: &Installation, patience: Duration) -> Result<Models> {
        self.call(Operation::Models)?
            .cli(cli)
            .option("--deadline", Some(patience.as_secs_f64().to_string()))
            .answer()
    }
}

impl Meter for Adapter {
    fn usage(&self, home: &Path, since: Option<SystemTime>) -> Result<Usage> {
        let since = since.and_then(|time| jiff::Timestamp::try_from(time).ok()).map(|time| time.to_string());
        self.call(Operation::Usage)?.option("--home", Some(home)).option("--since", since).answer()
    }
}

impl Hooks for Adapter {
    fn parse(&self, payload: &[u8]) -> Result<HookCall> {
        self.call(Operation::Hook)?.answer_to(payload)
    }

    fn deny(&self, payload: &[u8], reason: &str) -> Result<serde_json::Value> {
        self.call(Operation::Hook)?.option("--deny", Some(reason)).answer_to(payload)
    }
}

impl Deployer for Adapter {
    fn deploy(&self, cli: &Installation, profile: &Profile, dry_run: bool) -> Result<Deployment> {
        self.call_for(Operation::Deploy, cli, Some(profile))?.flag("--dry-run", dry_run).answer()
    }

    fn doctor(&self, cli: &Installation, profile: Option<&Profile>) -> Result<Diagnosis> {
        self.call_for(Operation::Doctor, cli, profile)?.answer()
    }
}
