//! A stand-in for the login issuer, for one device-code flow.

use std::sync::{Arc, Mutex};

use anyhow::Result;
use base64::Engine;
use base64::prelude::BASE64_URL_SAFE_NO_PAD;
use pinspike_contract::LoginPrompt;
use pinspike_rig::http::{HttpResponse, Port};
use serde_json::json;

const USER_CODE: &str = "WXYZ-12345";
const POLL: &str = "/api/accounts/deviceauth/token";
pub const REVOKE: &str = "/oauth/revoke";

/// What the user does at the issuer's page.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum User {
    Approves,
    Denies,
    NeverComes,
}

pub struct Issuer {
    url: String,
    paths: Arc<Mutex<Vec<String>>>,
}

impl Issuer {
    pub fn start(user: User) -> Result<Self> {
        let port = Port::bind()?;
        let issuer = Self { url: port.url().to_owned(), paths: Arc::default() };
        let paths = Arc::clone(&issuer.paths);
        port.serve(move |request| {
            let mut paths = paths.lock().unwrap();
            let again = paths.contains(&request.path);
            paths.push(request.path.clone());
            answer(&request.path, user, again)
        })?;
        Ok(issuer)
    }

    pub fn url(&self) -> &str {
        &self.url
    }

    /// What Codex should show the user.
    pub fn prompt(&self) -> LoginPrompt {
        LoginPrompt { url: format!("{}/codex/device", self.url), user_code: Some(USER_CODE.to_owned()) }
    }

    /// The path of each request so far.
    pub fn paths(&self) -> Vec<String> {
        self.paths.lock().unwrap().clone()
    }
}

/// The first poll always finds the user still away.
fn answer(path: &str, user: User, again: bool) -> HttpResponse {
    let (status, body) = match (path, user) {
        ("/api/accounts/deviceauth/usercode", _) => {
            let seconds_between_polls = if user == User::NeverComes { "1" } else { "0" };
            (
                200,
                json!({"device_auth_id": "device", "user_code": USER_CODE, "interval": seconds_between_polls}),
            )
        }
        (POLL, User::Approves) if again => (
            200,
            json!({"authorization_code": "code", "code_challenge": "challenge", "code_verifier": "verifier"}),
        ),
        (POLL, User::Denies) if again => (401, json!({"error": "access_denied"})),
        (POLL, _) => (403, json!({})),
        ("/oauth/token", _) => {
            (200, json!({"id_token": id_token(), "access_token": "made-up", "refresh_token": "made-up"}))
        }
        (REVOKE, _) => (200, json!({})),
        _ => (404, json!({})),
    };
    HttpResponse::json(status, &body)
}

pub fn id_token() -> String {
    let parts = [r#"{"alg":"none"}"#, r#"{"email":"user@example.invalid"}"#, "unsigned"];
    parts.map(|part| BASE64_URL_SAFE_NO_PAD.encode(part)).join(".")
}
