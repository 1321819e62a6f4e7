//! Login status and logout.

use pinspike_contract::{Auth, AuthState, AuthStatus, Installation, Result};
use pinspike_kit::process::{Output, run_cli};

use crate::Codex;

impl Auth for Codex {
    fn status(&self, cli: &Installation) -> Result<AuthStatus> {
        let output = run_cli(cli, &["login", "status"])?;
        // Codex fails in a home that has not been made yet, which holds no login.
        if output.stderr.contains("that path does not exist") && !cli.home().exists() {
            return Ok(AuthStatus { state: AuthState::Out, method: None });
        }
        Ok(parse(&output))
    }

    fn logout(&self, cli: &Installation) -> Result<AuthStatus> {
        run_cli(cli, &["logout"])?;
        self.status(cli)
    }
}

/// Exit 1 means logged out or damaged, and a warning may come first, so the exit status and a
/// line must agree.
fn parse(output: &Output) -> AuthStatus {
    let mut lines = output.stderr.lines().chain(output.stdout.lines()).map(str::trim);
    let (state, method) = match output.code {
        Some(0) => lines.find_map(method).map_or((AuthState::Error, None), |how| (AuthState::In, Some(how))),
        Some(1) if lines.any(|line| line == "Not logged in") => (AuthState::Out, None),
        _ => (AuthState::Error, None),
    };
    AuthStatus { state, method }
}

fn method(line: &str) -> Option<String> {
    // What follows the dash is part of a key.
    let claim = line.split(" - ").next()?;
    let how = claim
        .strip_prefix("Logged in using ")
        .or(claim.starts_with("API key configured").then_some("API key"))?;
    Some(how.trim_start_matches("an ").trim_start_matches("a ").to_lowercase().replace(' ', "-"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_exit_status_and_the_line_must_agree() {
        for (code, text, state, method) in [
            (
                0,
                "WARNING: Refusing to create helpers\nLogged in using ChatGPT\n",
                AuthState::In,
                Some("chatgpt"),
            ),
            (0, "Logged in using an API key - sk-ma***de-up\r\n", AuthState::In, Some("api-key")),
            (0, "API key configured - sk-ma***de-up", AuthState::In, Some("api-key")),
            (0, "Logged in using workload identity", AuthState::In, Some("workload-identity")),
            (1, "WARNING: Refusing to create helpers\nNot logged in\n", AuthState::Out, None),
            (1, "Error checking login status: expected value", AuthState::Error, None),
            (1, "Logged in using ChatGPT", AuthState::Error, None),
            (0, "Not logged in", AuthState::Error, None),
            (0, "", AuthState::Error, None),
        ] {
            let expected = AuthStatus { state, method: method.map(str::to_owned) };
            let silent = Output { code: Some(code), ..Output::default() };
            assert_eq!(parse(&Output { stderr: text.into(), ..silent.clone() }), expected, "{text}");
            assert_eq!(parse(&Output { stdout: text.into(), ..silent }), expected, "{text}");
        }
    }
}
