//! `auth.flow`: recorded logins, replayed by a fake CLI that ends each when it is told to.

use std::fs;
use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context, Result};
use pinspike_contract::{AuthState, LoginFlow, LoginOptions, LoginPrompt, Operation, PendingLogin, Refusal};
use pinspike_kit::process::Output;
use pinspike_lab::{Check, Lab, Observation, ProviderError, Spike, UnderTest, Violation, agree, demand};
use pinspike_rig::fake::{Act, Fake, Rule};
use serde::{Deserialize, Serialize};

use super::status::StatusShape;
use crate::processes::demand_no_process;

const SHORT_DEADLINE: Duration = Duration::from_millis(150);

/// What the CLI printed in a login that was approved, and in one that was denied. The fixture `login`.
#[derive(Debug, Serialize, Deserialize)]
pub struct RecordedLogin {
    pub arguments: Vec<String>,
    /// What the issuer gave it to show in the one that was approved.
    pub prompt: LoginPrompt,
    pub approved: Output,
    pub denied: Output,
}

/// How a provider's login ended, in a form that can be compared.
#[derive(Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Ending {
    Status(AuthState),
    Refused(Refusal),
}

impl Ending {
    /// How a login ends once it has been started, or refused. Any other failure is an error.
    pub fn of(started: Result<Box<dyn PendingLogin>, ProviderError>) -> Result<Self, ProviderError> {
        match started.and_then(|pending| Ok(pending.finish()?)) {
            Ok(status) => Ok(Self::Status(status.state)),
            Err(error) => error.refusal().map(Self::Refused).ok_or(error),
        }
    }
}

pub fn spike() -> Spike {
    let question = "Does the login do what its declared flow says, and do completion, denial and expiry each end it once, leaving no process?";
    let check = Check::obligation("auth.flow", &[Operation::Login], question)
        .why("A host draws its login screen from the declared flow, and waits for one answer.");
    Spike::proof(check, auth_flow)
}

fn auth_flow(lab: &Lab, provider: &UnderTest) -> Result<Observation> {
    let trial = Trial {
        lab,
        provider,
        flow: provider.describe().login_flow.ok_or_else(|| Violation::new("no flow is declared"))?,
        recorded: lab.fixture("login")?,
        statuses: lab.fixture("status")?,
        answered: lab.root().join("answered"),
        logged_in: lab.root().join("logged-in"),
    };
    let (approved, denied) = (&trial.recorded.approved, &trial.recorded.denied);

    trial.fake(denied, None)?;
    agree("a denial", &Ending::Refused(Refusal::LoginDenied), &trial.play()?)?;

    trial.fake(approved, Some(Act::Hang))?;
    let hurried = LoginOptions { deadline: SHORT_DEADLINE, ..LoginOptions::default() };
    let expired = Ending::of(provider.login(&hurried))?;
    agree("a login that nobody approves", &Ending::Refused(Refusal::LoginExpired), &expired)?;
    demand_no_process(lab).context("after expiry")?;

    drop(provider.login(&LoginOptions::default())?);
    demand_no_process(lab).context("after the host gave up")?;

    trial.fake(approved, None)?;
    demand(
        !matches!(trial.play(), Ok(Ending::Status(AuthState::In))),
        "a login was announced that the status does not bear out",
    )?;

    let _ = fs::remove_file(&trial.answered);
    trial.fake(approved, Some(Act::Create(trial.logged_in.clone())))?;
    agree("an approval", &Ending::Status(AuthState::In), &trial.play()?)?;

    let fake = trial.fake(approved, None)?;
    let refusal = provider.login(&LoginOptions::default()).err().and_then(|error| error.refusal());
    agree("a second login, without force", &Some(Refusal::AlreadyLoggedIn), &refusal)?;
    let started = fake.calls()?.iter().any(|call| call.starts_with(&trial.recorded.arguments));
    demand(!started, "the CLI's login was started over an existing one")?;
    Ok(Observation::holds()
        .citing("endings", "denied, expired, cancelled, unconfirmed, approved, already logged in"))
}

struct Trial<'a> {
    lab: &'a Lab<'a>,
    provider: &'a UnderTest<'a>,
    flow: LoginFlow,
    recorded: RecordedLogin,
    statuses: Vec<StatusShape>,
    /// The fake's login goes on once this file exists.
    answered: PathBuf,
    /// The fake's status is `in` while this file exists.
    logged_in: PathBuf,
}

impl Trial<'_> {
    /// A fake that shows its prompt, waits for the user, does `act`, and ends as `output` did.
    fn fake(&self, output: &Output, act: Option<Act>) -> Result<Fake> {
        let status = |state| {
            let shape = self.statuses.iter().find(|shape| shape.state == state);
            shape
                .map(|shape| Rule::replaying(&shape.arguments, &shape.output))
                .context("a status was not recorded")
        };
        let opening =
            [Act::Stdout(self.recorded.approved.stdout.clone()), Act::AwaitFile(self.answered.clone())];
        let closing = [Act::Stderr(output.stderr.clone()), Act::Exit(output.code.unwrap_or(1))];
        self.lab.fake([
            status(AuthState::In)?.if_exists(&self.logged_in),
            status(AuthState::Out)?,
            Rule::new(
                &self.recorded.arguments,
                Vec::from_iter(opening.into_iter().chain(act).chain(closing)),
            ),
        ])
    }

    /// Goes through the flow as a host would.
    fn play(&self) -> Result<Ending> {
        let mut pending = self.provider.login(&LoginOptions::default())?;
        agree("the recorded prompt", &self.recorded.prompt, pending.prompt())?;
        let by_device = self.flow == LoginFlow::DeviceCode;
        agree("whether the declared flow shows a code", &by_device, &pending.prompt().user_code.is_some())?;
        let pasted = pending.submit_code("pasted").map_err(|error| error.refusal());
        agree("a pasted code", &if by_device { Err(Some(Refusal::PastedCode)) } else { Ok(()) }, &pasted)?;

        self.lab.write(&self.answered, "")?;
        let ended = Ending::of(Ok(pending))?;
        demand_no_process(self.lab)?;
        fs::remove_file(&self.answered)?;
        Ok(ended)
    }
}
