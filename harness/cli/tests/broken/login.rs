//! Flaws in login status, logging in and logging out.

use pinspike_contract::{
    AuthState, AuthStatus, Error, LoginOptions, LoginPrompt, PendingLogin, Refusal, Result,
};

use crate::flawed::Flaw;

pub fn flaws() -> Vec<Flaw> {
    vec![
        Flaw {
            status: |sound, cli| {
                let state =
                    if sound.status(cli)?.state == AuthState::Out { AuthState::Error } else { AuthState::In };
                Ok(AuthStatus { state, method: None })
            },
            also: &[("login.status", "logged out")],
            ..Flaw::of("auth.status", "takes-a-logout-for-an-error", "expected")
        },
        Flaw {
            login: |sound, cli, options| sound.start(cli, &LoginOptions { force: true, ..options.clone() }),
            ..Flaw::of("auth.flow", "logs-in-over-a-login", "a second login")
        },
        Flaw {
            login: |sound, cli, options| Ok(Box::new(Ending(sound.start(cli, options)?, trust_the_exit))),
            ..Flaw::of("auth.flow", "does-not-ask-the-status", "does not bear out")
        },
        Flaw {
            login: |sound, cli, options| Ok(Box::new(Ending(sound.start(cli, options)?, always_expired))),
            also: &[("login.flow", "a denial")],
            ..Flaw::of("auth.flow", "takes-a-denial-for-expiry", "a denial")
        },
        Flaw {
            logout: |_, _| Ok(AuthStatus { state: AuthState::Out, method: None }),
            ..Flaw::of("login.logout", "only-says-it-logged-out", "asked for its status afterwards")
        },
    ]
}

/// A sound login whose ending is changed.
struct Ending(Box<dyn PendingLogin>, fn(Result<AuthStatus>) -> Result<AuthStatus>);

impl PendingLogin for Ending {
    fn prompt(&self) -> &LoginPrompt {
        self.0.prompt()
    }

    fn submit_code(&mut self, code: &str) -> Result<()> {
        self.0.submit_code(code)
    }

    fn finish(self: Box<Self>) -> Result<AuthStatus> {
        self.1(self.0.finish())
    }
}

fn trust_the_exit(ended: Result<AuthStatus>) -> Result<AuthStatus> {
    match ended {
        Err(Error::Program { .. }) => Ok(AuthStatus { state: AuthState::In, method: None }),
        other => other,
    }
}

fn always_expired(ended: Result<AuthStatus>) -> Result<AuthStatus> {
    ended.map_err(|_| Error::refused(Refusal::LoginExpired, "expired"))
}
