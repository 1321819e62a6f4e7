//! What `codex login status` prints in each state.

use std::path::{Path, PathBuf};

use anyhow::Result;
use pinspike_contract::{AuthState, Operation};
use pinspike_kit::process::Output;
use pinspike_lab::{Check, Lab, Observation, Spike};
use pinspike_spikes_common::login::{Login, LoginState, status_output};
use serde_json::json;

use super::issuer::id_token;

const OUT: LoginState = LoginState {
    case: "logged out",
    state: AuthState::Out,
    arrange: |lab| home_with(lab, lab.root(), "out", None),
};
const CHATGPT: LoginState = LoginState {
    case: "a ChatGPT login",
    state: AuthState::In,
    arrange: |lab| home_with(lab, lab.root(), "chatgpt", Some(&chatgpt_login())),
};
const API_KEY: LoginState = LoginState {
    case: "an API key",
    state: AuthState::In,
    arrange: |lab| {
        home_with(lab, lab.root(), "key", Some(r#"{"OPENAI_API_KEY":"made-up-key-for-pinspike"}"#))
    },
};
const CORRUPT: LoginState = LoginState {
    case: "a corrupt auth.json",
    state: AuthState::Error,
    arrange: |lab| home_with(lab, lab.root(), "corrupt", Some("{")),
};
/// In the temp folder, Codex prints a warning before the status.
const WARNED: LoginState = LoginState {
    case: "logged out, behind a warning",
    state: AuthState::Out,
    arrange: |lab| home_with(lab, &std::env::temp_dir(), "warned", None),
};

pub static LOGIN: Login = Login {
    status_arguments: &["login", "status"],
    status_value: value,
    states: &[OUT, CHATGPT, API_KEY, CORRUPT, WARNED],
};

pub fn spikes() -> Vec<Spike> {
    let stream = Check::fact("login.status-stream", "Which stream carries the status line?")
        .why("A host that reads stdout alone sees nothing.")
        .informs(Operation::Status);
    vec![Spike::fact(stream, stream_of_line)]
}

fn home_with(lab: &Lab, parent: &Path, name: &str, auth: Option<&str>) -> Result<PathBuf> {
    let home = parent.join(format!("codex-home-{name}"));
    lab.set_up_home(&home)?;
    auth.map_or(Ok(()), |auth| lab.write(home.join("auth.json"), auth))?;
    Ok(home)
}

fn chatgpt_login() -> String {
    json!({"tokens": {"id_token": id_token(), "access_token": "made-up", "refresh_token": "made-up", "account_id": "made-up"}}).to_string()
}

fn status_line(stream: &str) -> Option<&str> {
    stream.lines().map(str::trim).find(|line| !line.is_empty() && !line.starts_with("WARNING"))
}

/// The exit status and the line, without the part that names a key or a position.
fn value(output: &Output) -> String {
    let line = status_line(&output.stderr).or(status_line(&output.stdout)).unwrap_or_default();
    let claim = line.split(" - ").next().and_then(|claim| claim.split(':').next()).unwrap_or_default();
    format!("{} {claim}", output.code.unwrap_or_default()).trim_end().to_owned()
}

fn stream_of_line(lab: &Lab) -> Result<Observation> {
    let (output, _) = status_output(lab, &OUT)?;
    let (on_stdout, on_stderr) = (status_line(&output.stdout), status_line(&output.stderr));
    let value = match (on_stdout, on_stderr) {
        (None, Some(_)) => "stderr",
        (Some(_), None) => "stdout",
        (Some(_), Some(_)) => "both",
        (None, None) => {
            let version = lab.run_ok(lab.command().arg("--version"))?;
            return Ok(Observation::whether(false, "stdout", "neither")
                .control("`--version`", status_line(&version).is_some()));
        }
    };
    Ok(Observation::seen(value)
        .citing("stdout", on_stdout.unwrap_or("nothing"))
        .citing("stderr", on_stderr.unwrap_or("nothing")))
}
