//! Login status, logging in and logging out.

use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::{Error, Installation, Result};

/// Login status and logout.
pub trait Auth {
    /// Whether the home holds a login. Says nothing of whether the service would accept it.
    fn status(&self, cli: &Installation) -> Result<AuthStatus>;

    /// Removes the login, and returns the status afterwards.
    fn logout(&self, cli: &Installation) -> Result<AuthStatus>;
}

/// Whether a home holds a login.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct AuthStatus {
    /// The answer.
    pub state: AuthState,
    /// How, when logged in: `api-key`, or the provider's name for its kind of account.
    pub method: Option<String>,
}

/// The three answers to "is there a login?".
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum AuthState {
    /// Logged in.
    In,
    /// Logged out.
    Out,
    /// The CLI could not tell, as with damaged credentials.
    Error,
}

/// A login flow that a host can drive.
pub trait Login {
    /// Starts the flow, and returns once there is something to show the user.
    fn start(&self, cli: &Installation, options: &LoginOptions) -> Result<Box<dyn PendingLogin>>;
}

/// How to start a login.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct LoginOptions {
    /// Start even though it may destroy an existing login.
    pub force: bool,
    /// An issuer's URL, in place of the vendor's.
    pub issuer: Option<String>,
    /// How long the user has.
    pub deadline: Duration,
}

impl Default for LoginOptions {
    fn default() -> Self {
        Self { force: false, issuer: None, deadline: Duration::from_secs(15 * 60) }
    }
}

/// A login that waits for the user. Dropping it cancels the login and leaves no process.
pub trait PendingLogin: Send {
    /// What to show the user.
    fn prompt(&self) -> &LoginPrompt;

    /// Passes on a code that the user pasted. A device-code flow refuses.
    fn submit_code(&mut self, _code: &str) -> Result<()> {
        Err(Error::pasted_code())
    }

    /// Waits for the one end of the flow: the new status, or a refusal for a denial or expiry.
    fn finish(self: Box<Self>) -> Result<AuthStatus>;
}

/// What the user needs in order to log in.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct LoginPrompt {
    /// The page to open.
    pub url: String,
    /// The one-time code to enter there, in a device-code flow.
    pub user_code: Option<String>,
}
