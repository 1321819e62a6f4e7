//! Login status in each state, and logging out.

use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use pinspike_contract::{AuthState, Operation};
use pinspike_kit::process::Output;
use pinspike_lab::{Check, Lab, Observation, Spike, UnderTest, agree};
use pinspike_spikes_common::login::{Login, LoginState, status_output};
use serde_json::{Value, json};

use crate::home::STATE;

pub static LOGIN: Login =
    Login { status_arguments: &["auth", "status", "--json"], status_value, states: STATES };

const STATES: &[LoginState] = &[
    LoginState {
        case: "logged out",
        state: AuthState::Out,
        arrange: |lab| home_with(lab, "out", STATE, "{}"),
    },
    LoginState { case: "a subscription", state: AuthState::In, arrange: subscribed },
    LoginState {
        case: "a stored API key",
        state: AuthState::In,
        arrange: |lab| home_with(lab, "key", STATE, r#"{"primaryApiKey":"made-up"}"#),
    },
    LoginState {
        case: "a damaged state file",
        state: AuthState::Error,
        arrange: |lab| home_with(lab, "damaged", STATE, r#"{"primaryApiKey":"#),
    },
];

pub fn spikes() -> Vec<Spike> {
    // With a network, the made-up token would be sent to the vendor to be revoked.
    let check = Check::guarantee(
        "login.logout",
        &[Operation::Logout],
        "Does `logout` remove each kind of stored login?",
    )
    .why("A host must not hand a home on with the last user's login in it.")
    .sealed_only();
    vec![Spike::proof(check, logout)]
}

fn logout(lab: &Lab, provider: &UnderTest) -> Result<Observation> {
    let mut seen = Observation::holds();
    for login in STATES.iter().filter(|login| login.state == AuthState::In) {
        let (before, cli) = status_output(lab, login)?;
        ensure!(before.success(), "{} is no login", login.case);
        agree("the status after a logout", &AuthState::Out, &provider.on(cli.clone()).logout()?.state)
            .context(login.case)?;
        let after = lab.run(cli.command().args(["auth", "status"]))?;
        agree("the binary's own exit status after it", &Some(1), &after.code).context(login.case)?;
        seen = seen.citing("removed", login.case);
    }
    Ok(seen)
}

fn status_value(output: &Output) -> String {
    let report: Value = serde_json::from_str(&output.stdout).unwrap_or_default();
    format!("{} {}", output.code.unwrap_or(-1), report["loggedIn"])
}

fn subscribed(lab: &Lab) -> Result<PathBuf> {
    let tokens = json!({ "claudeAiOauth": {
        "accessToken": "made-up", "refreshToken": "made-up", "expiresAt": 4_102_444_800_000_u64,
        "scopes": ["user:inference"], "subscriptionType": "pro",
    }});
    home_with(lab, "subscription", ".credentials.json", &tokens.to_string())
}

/// A home of its own, without the token that the staged one has.
fn home_with(lab: &Lab, name: &str, file: &str, content: &str) -> Result<PathBuf> {
    let home = lab.root().join(name);
    lab.write(home.join(file), content)?;
    Ok(home)
}
