//! The device-code login, against a stand-in for the issuer.

use std::fs;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use pinspike_contract::{AuthState, LoginOptions, Operation, Refusal};
use pinspike_kit::process::Output;
use pinspike_lab::{Check, Lab, Observation, Spike, UnderTest, agree, demand};
use pinspike_spikes_common::login::{Ending, RecordedLogin};
use pinspike_spikes_common::processes::demand_no_process;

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
    vec![Spike::facts(facts, without_provider), Spike::proof(flow, through_provider)]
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

fn without_provider(lab: &Lab) -> Result<()> {
    lab.own_setup()?;
    let (_, denied) = log_in(lab, User::Denies)?;
    let denial_fails = !denied.success() && !logged_in(lab)?;
    let (issuer, approved) = log_in(lab, User::Approves)?;
    let completed = approved.success() && logged_in(lab)?;

    lab.observe("login.device-flow", || {
        let prompt = issuer.prompt();
        let shown = prompt.user_code.iter().chain([&prompt.url]).all(|text| approved.stdout.contains(text));
        let seen = Observation::seen(match (completed, shown) {
            (true, true) => "completes",
            (true, false) => "completes-unshown",
            (false, _) => "fails",
        });
        let seen = seen.citing("stderr", approved.stderr.lines().next_back().unwrap_or_default());
        lab.keep_fixture(
            "login",
            &RecordedLogin { arguments: ARGUMENTS.map(String::from).into(), prompt, approved, denied },
        )?;
        Ok(seen.control("a denied login", "fails", if denial_fails { "fails" } else { "completes" }))
    });
    lab.observe("login.relogin", || {
        ensure!(completed, "there is no login to start from");
        let before = stored_login(lab);
        let (again, _) = log_in(lab, User::Denies)?;
        let seen = match (again.paths().iter().any(|path| path == REVOKE), stored_login(lab) == before) {
            (true, _) => Observation::seen("revoked").citing("issuer", format!("POST {REVOKE}")),
            (false, true) => {
                lab.run(lab.command().arg("logout"))?;
                Observation::whether(false, "removed", "kept")
                    .control("after `logout`", stored_login(lab) != before)
            }
            (false, false) => {
                Observation::seen("removed").citing("auth.json", "changed, with nothing revoked")
            }
        };
        Ok(seen)
    });
    Ok(())
}

fn through_provider(lab: &Lab, provider: &UnderTest) -> Result<Observation> {
    lab.own_setup()?;
    let ending = |user, options: LoginOptions| -> Result<_> {
        let issuer = Issuer::start(user)?;
        let mut started = provider.login(&LoginOptions { issuer: Some(issuer.url().to_owned()), ..options });
        if let Ok(pending) = &mut started {
            agree("what the issuer gave", &issuer.prompt(), pending.prompt())?;
            let pasted = pending.submit_code("pasted").err().and_then(|error| error.refusal());
            agree("a pasted code", &Some(Refusal::PastedCode), &pasted)?;
        }
        let ended = Ending::of(started)?;
        demand_no_process(lab)?;
        Ok(ended)
    };
    let usual = LoginOptions { deadline: lab.deadline(), ..LoginOptions::default() };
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

    agree("a logout", &AuthState::Out, &provider.logout()?.state)?;
    demand(!logged_in(lab)?, "a logout was announced, and `login status` succeeds")?;
    Ok(Observation::holds().citing("endings", "denied, expired, approved, refused, forced, logged out"))
}
