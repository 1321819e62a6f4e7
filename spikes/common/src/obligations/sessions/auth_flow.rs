//! `auth.flow`: recorded logins, replayed by a fake CLI that ends each when it is told to.

use std::fs;
use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context, Result};
use pinspike_contract::{AuthState, Login, LoginFlow, LoginOptions, Operation, Refusal};
use pinspike_kit::process::Output;
use pinspike_lab::fixture::StatusShape;
use pinspike_lab::samples::{Ending, RecordedLogin, demand_no_process};
use pinspike_lab::{Check, Lab, Observation, Spike, Violation, agree, demand, not_applicable};
use pinspike_rig::fake::{Act, Fake, Rule};

const SHORT_DEADLINE: Duration = Duration::from_millis(150);

pub fn spike() -> Spike {
    let question = "Does the login do what its declared flow says, and do completion, denial and expiry each end it once, leaving no process?";
    let check = Check::obligation("auth.flow", &[Operation::Login], question)
        .why("A host draws its login screen from the declared flow, and waits for one answer.");
    Spike::new(check, auth_flow)
}

fn auth_flow(lab: &Lab) -> Result<Observation> {
    let trial = Trial {
        lab,
        login: lab.provider().login().ok_or_else(|| not_applicable("a login flow"))?,
        flow: lab.provider().describe().login_flow.ok_or_else(|| Violation::new("no flow is declared"))?,
        recorded: lab.fixture("login")?,
        statuses: lab.fixture("status")?,
        answered: lab.root().join("answered"),
        logged_in: lab.root().join("logged-in"),
    };
    let (approved, denied) = (&trial.recorded.approved, &trial.recorded.denied);

    trial.stage(denied, None)?;
    agree("a denial", &Ending::Refused(Refusal::LoginDenied), &trial.play()?)?;

    trial.stage(approved, Some(Act::Hang))?;
    let hurried = LoginOptions { deadline: SHORT_DEADLINE, ..LoginOptions::default() };
    let expired = trial.login.start(&lab.cli(), &hurried).and_then(|pending| pending.finish());
    agree("a login that nobody approves", &Ending::Refused(Refusal::LoginExpired), &expired.into())?;
    demand_no_process(lab).context("after expiry")?;

    drop(trial.login.start(&lab.cli(), &LoginOptions::default())?);
    demand_no_process(lab).context("after the host gave up")?;

    trial.stage(approved, None)?;
    demand(
        trial.play()? != Ending::Status(AuthState::In),
        "a login was announced that the status does not bear out",
    )?;

    trial.stage(approved, Some(Act::Create(trial.logged_in.clone())))?;
    agree("an approval", &Ending::Status(AuthState::In), &trial.play()?)?;

    let fake = trial.stage(approved, None)?;
    let refusal =
        trial.login.start(&lab.cli(), &LoginOptions::default()).err().and_then(|error| error.refusal());
    agree("a second login, without force", &Some(Refusal::AlreadyLoggedIn), &refusal)?;
    let started = fake.calls()?.iter().any(|call| call.starts_with(&trial.recorded.arguments));
    demand(!started, "the CLI's login was started over an existing one")?;
    Ok(Observation::holds()
        .citing("endings", "denied, expired, cancelled, unconfirmed, approved, already logged in"))
}

struct Trial<'a> {
    lab: &'a Lab<'a>,
    login: &'a dyn Login,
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
    fn stage(&self, output: &Output, act: Option<Act>) -> Result<Fake> {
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
        let mut pending = self.login.start(&self.lab.cli(), &LoginOptions::default())?;
        agree("the recorded prompt", &self.recorded.prompt, pending.prompt())?;
        let by_device = self.flow == LoginFlow::DeviceCode;
        agree("whether the declared flow shows a code", &by_device, &pending.prompt().user_code.is_some())?;
        let pasted = pending.submit_code("pasted").map_err(|error| error.refusal());
        agree("a pasted code", &if by_device { Err(Some(Refusal::PastedCode)) } else { Ok(()) }, &pasted)?;

        self.lab.write(&self.answered, "")?;
        let ended = pending.finish().into();
        demand_no_process(self.lab)?;
        fs::remove_file(&self.answered)?;
        Ok(ended)
    }
}
