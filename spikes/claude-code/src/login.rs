//! Login status in each state.

use std::path::PathBuf;

use anyhow::Result;
use pinspike_contract::AuthState;
use pinspike_kit::process::Output;
use pinspike_lab::Lab;
use pinspike_spikes_common::login::{Login, LoginState};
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
