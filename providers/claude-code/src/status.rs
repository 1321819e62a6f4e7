//! Login status and logout.

use pinspike_contract::{Auth, AuthState, AuthStatus, Error, Installation, Result};
use pinspike_kit::edit::json::JsonFile;
use pinspike_kit::process::{Output, run_cli};
use serde::Deserialize;

use crate::{ClaudeCode, state_file};

const UNKNOWN: AuthStatus = AuthStatus { state: AuthState::Error, method: None };

impl Auth for ClaudeCode {
    fn status(&self, cli: &Installation) -> Result<AuthStatus> {
        if state_is_damaged(cli)? {
            return Ok(UNKNOWN);
        }
        Ok(parse(&run_cli(cli, &["auth", "status", "--json"])?))
    }

    fn logout(&self, cli: &Installation) -> Result<AuthStatus> {
        if !state_is_damaged(cli)? {
            run_cli(cli, &["auth", "logout"])?;
        }
        self.status(cli)
    }
}

/// Asked anything at all, some releases replace a damaged state file with an empty one.
fn state_is_damaged(cli: &Installation) -> Result<bool> {
    match JsonFile::read(&state_file::path(cli)) {
        Err(Error::Invalid { .. }) => Ok(true),
        other => other.map(|_| false),
    }
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Report {
    logged_in: bool,
    auth_method: Option<String>,
    api_key_source: Option<String>,
}

/// The exit status and the report must agree. A warning may come before the report, or after it.
fn parse(output: &Output) -> AuthStatus {
    let report_at = |(start, _)| {
        Report::deserialize(&mut serde_json::Deserializer::from_str(&output.stdout[start..])).ok()
    };
    match (output.code, output.stdout.match_indices('{').find_map(report_at)) {
        (Some(0), Some(Report { logged_in: true, auth_method, api_key_source })) => {
            // Older releases call a stored key `claude.ai`, like a subscription.
            let method = api_key_source.map(|_| "api-key".to_owned());
            AuthStatus {
                state: AuthState::In,
                method: method.or(auth_method.map(|how| how.replace('_', "-"))),
            }
        }
        (Some(1), Some(Report { logged_in: false, .. })) if !output.stderr.contains("is corrupted") => {
            AuthStatus { state: AuthState::Out, method: None }
        }
        _ => UNKNOWN,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_exit_status_and_the_report_must_agree() {
        use AuthState::{Error, In, Out};
        let (logged_in, logged_out) =
            (r#"{"loggedIn":true,"authMethod":"oauth_token"}"#, r#"{"loggedIn":false}"#);
        let key = r#"{"loggedIn":true,"authMethod":"claude.ai","apiKeySource":"stored"}"#;
        for (code, stdout, stderr, state, method) in [
            (0, &*format!("note {{x}}\n{logged_in}\nbye"), "", In, Some("oauth-token")),
            (0, key, "", In, Some("api-key")),
            (1, logged_out, "a warning", Out, None),
            (1, logged_out, "the file is corrupted", Error, None),
            (0, logged_out, "", Error, None),
            (1, logged_in, "", Error, None),
            (1, "", "", Error, None),
        ] {
            let status = parse(&Output { code: Some(code), stdout: stdout.into(), stderr: stderr.into() });
            assert_eq!((status.state, status.method.as_deref()), (state, method), "{stdout}");
        }
    }
}
