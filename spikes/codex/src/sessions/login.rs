//! The device-code login, against a stand-in for the issuer.

use std::fs;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use pinspike_contract::{AuthState, LoginOptions, Operation, Refusal};
use pinspike_kit::process::Output;
use pinspike_lab::samples::{Ending, RecordedLogin, demand_no_process};
use pinspike_lab::{Check, Lab, Observation, Spike, agree, demand, not_applicable};

use super::issuer::{Issuer, REVOKE, User};

const ARGUMENTS: [&str; 2] = ["login", "--device-auth"];

pub fn spikes() -> Vec<Spike> {
    let facts = [
        Check::fact(
            "login.device-flow",
            "Does `login --device-auth` print a URL and a code, and complete once they are approved?",
        )
        .why("It is the one login that needs no browser on the machine that runs Codex.")
        .informs(Operation::Login),
        Check::fact("login.relogin", "What becomes of an existing login when a new one starts?")
            .why("A host's login button can log its user out, even if the new login is never finished.")
            .informs(Operation::Login),
    ];
    let question = "Does the provider's login report the URL and code, end once on approval, denial or expiry, and spare an existing login?";
    let flow =
        Check::guarantee("login.flow", &[Operation::Login, Operation::Status, Operation::Logout], question)
            .why("A host shows its own login screen, and trusts the answer.");
    vec![Spike::shared(facts, by_hand), Spike::new(flow, through_provider)]
}

fn log_in(lab: &Lab, user: User) -> Result<(Issuer, Output)> {
    let issuer = Issuer::start(user)?;
    let mut command = lab.command();
    command.args(ARGUMENTS).args(["--experimental_issuer", issuer.url()]);
    let output =
        lab.run(command.env("CODEX_REVOKE_TOKEN_URL_OVERRIDE", format!("{}{REVOKE}", issuer.url())))?;
    Ok((issuer, output))
}

fn logged_in(lab: &Lab) -> Result<bool> {
    Ok(lab.run(lab.command().args(["login", "status"]))?.success())
}

fn stored_login(lab: &Lab) -> Option<Vec<u8>> {
    fs::read(lab.home().join("auth.json")).ok()
}

fn by_hand(lab: &Lab) -> Result<()> {
    let (_, denied) = log_in(lab, User::Denies)?;
    let denial_fails = !denied.success() && !logged_in(lab)?;
    let (issuer, approved) = log_in(lab, User::Approves)?;
    let completed = approved.success() && logged_in(lab)?;

    lab.observe("login.device-flow", || {
        let prompt = issuer.prompt();
        let shown = prompt.user_code.iter().chain([&prompt.url]).all(|text| approved.stdout.contains(text));
        let seen = Observation::new(match (completed, shown) {
            (true, true) => "completes",
            (true, false) => "completes-unshown",
            (false, _) => "fails",
        });
        let seen = seen.citing("stderr", approved.stderr.lines().next_back().unwrap_or_default());
        lab.keep_fixture(
            "login",
            &RecordedLogin { arguments: ARGUMENTS.map(String::from).into(), prompt, approved, denied },
        )?;
        Ok(seen.control(denial_fails, "a denied login fails, and leaves the home logged out"))
    });
    lab.observe("login.relogin", || {
        ensure!(completed, "there is no login to start from");
        let before = stored_login(lab);
        let revoked_in = |issuer: &Issuer| issuer.paths().iter().any(|path| path == REVOKE);
        let (again, _) = log_in(lab, User::Denies)?;
        let seen = match (revoked_in(&again), stored_login(lab) == before) {
            (true, _) => Observation::new("revoked").citing("issuer", format!("POST {REVOKE}")),
            (false, true) => Observation::new("kept").citing("auth.json", "unchanged after a denied login"),
            (false, false) => {
                Observation::new("removed").citing("auth.json", "changed, with nothing revoked")
            }
        };
        Ok(seen.control(!revoked_in(&issuer), "a login from a logged-out home revokes nothing"))
    });
    Ok(())
}

fn through_provider(lab: &Lab) -> Result<Observation> {
    let (login, auth) =
        lab.provider().login().zip(lab.provider().auth()).ok_or_else(|| not_applicable("a login flow"))?;
    let cli = lab.cli();
    let ending = |user, options: LoginOptions| -> Result<_> {
        let issuer = Issuer::start(user)?;
        let ended =
            match login.start(&cli, &LoginOptions { issuer: Some(issuer.url().to_owned()), ..options }) {
                Ok(mut pending) => {
                    agree("what the issuer gave", &issuer.prompt(), pending.prompt())?;
                    let pasted = pending.submit_code("pasted").err().and_then(|error| error.refusal());
                    agree("a pasted code", &Some(Refusal::PastedCode), &pasted)?;
                    pending.finish()
                }
                Err(error) => Err(error),
            };
        demand_no_process(lab)?;
        Ok(Ending::from(ended))
    };
    let usual = LoginOptions { deadline: lab.limits().time, ..LoginOptions::default() };
    let hurried = LoginOptions { deadline: Duration::from_millis(250), ..usual.clone() };

    agree("a denial", &Ending::Refused(Refusal::LoginDenied), &ending(User::Denies, usual.clone())?)?;
    agree("an expiry", &Ending::Refused(Refusal::LoginExpired), &ending(User::NeverComes, hurried)?)?;
    agree("an approval", &Ending::Status(AuthState::In), &ending(User::Approves, usual.clone())?)?;
    demand(logged_in(lab)?, "a login was announced, and `login status` fails")?;

    let before = stored_login(lab).context("the login is not in auth.json")?;
    agree(
        "a second login",
        &Ending::Refused(Refusal::AlreadyLoggedIn),
        &ending(User::Denies, usual.clone())?,
    )?;
    demand(stored_login(lab) == Some(before), "a refused login changed auth.json")?;
    agree(
        "a forced login",
        &Ending::Status(AuthState::In),
        &ending(User::Approves, LoginOptions { force: true, ..usual })?,
    )?;

    agree("a logout", &AuthState::Out, &auth.logout(&cli)?.state)?;
    demand(!logged_in(lab)?, "a logout was announced, and `login status` succeeds")?;
    Ok(Observation::holds().citing("endings", "denied, expired, approved, refused, forced, logged out"))
}
