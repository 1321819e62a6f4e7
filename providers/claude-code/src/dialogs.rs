//! The dialogs that would stop an unattended session before it reaches the model.

use std::env;
use std::path::Path;

use pinspike_contract::{Auth, AuthState, Error, Installation, Refusal, Result};
use pinspike_kit::edit::Step::Key;
use pinspike_kit::edit::json::JsonFile;
use pinspike_kit::workspace::{Start, stalls};
use serde_json::{Map, Value};

use crate::imports::Imports;
use crate::{ClaudeCode, LOCAL_SETTINGS, PROJECT_SETTINGS, SETTINGS, loading, state_file};

const TRUSTED: &str = "hasTrustDialogAccepted";
const API_KEY: &str = "ANTHROPIC_API_KEY";

/// Tells Claude Code that the host isolates the session, which then needs no trust.
const SANDBOXED: &str = "CLAUDE_CODE_SANDBOXED";

/// How a session gets past the dialogs that `--unattended` answers.
#[derive(Default)]
pub(crate) struct Detours {
    /// A variable to set to 1.
    pub variable: Option<&'static str>,
    /// The `ask` rules, which hold even with permissions bypassed. With nobody to ask, they deny.
    pub denied: Vec<Value>,
}

/// Refuses a session that would stop at a dialog which is the user's to answer.
pub(crate) fn avoid(cli: &Installation) -> Result<Detours> {
    let state = JsonFile::read(&state_file::path(cli))?;
    let start = Start::of(cli)?.filter(|start| start.stated || is_trusted(&state, start));
    let in_workspace =
        start.iter().flat_map(|start| [PROJECT_SETTINGS, LOCAL_SETTINGS].map(|name| start.folder.join(name)));
    let paths = Vec::from_iter([cli.home().join(SETTINGS)].into_iter().chain(in_workspace));
    let files = paths.iter().map(|path| JsonFile::read(path)).collect::<Result<Vec<_>>>()?;
    if start.is_none() && !paths[0].exists() {
        return Ok(Detours::default());
    }
    let verdict = loading::ask(cli, &Vec::from_iter(&files), &Map::new())?;
    if let Some(fault) = verdict.iter().flat_map(|verdict| &verdict.settings).next() {
        return Err(stalls(
            Refusal::Other,
            &fault.in_file(&files[fault.file]).to_string(),
            "mend that setting",
        ));
    }
    let mut denied = Vec::new();
    for file in &files {
        let ban = [Key("permissions"), Key("disableBypassPermissionsMode")];
        if file.get(&ban)? == Some("disable".into()) {
            let cause = file.fault(&ban, "permissions may not be bypassed").to_string();
            return Err(stalls(Refusal::Unsupported, &cause, "remove that setting, or attend the session"));
        }
        let rules = file.get(&[Key("permissions"), Key("ask")])?;
        denied.extend(rules.iter().filter_map(Value::as_array).flatten().cloned());
    }
    let Some(start) = start else { return Ok(Detours { variable: None, denied }) };
    // Only a launch passes on this environment, and only Claude Code itself is known to ask.
    if start.stated && verdict.is_some() {
        if !is_trusted(&state, &start) && env::var_os(SANDBOXED).is_none() {
            return Err(start.untrusted());
        }
        require_login(cli, &state, &files)?;
    }
    Imports::new(cli, &start).refuse_any()?;
    let asks = is_trusted(&state, &start)
        && !state_file::says(&state, &start.project, TRUSTED)
        && grants_access(&start);
    Ok(Detours { variable: asks.then_some(SANDBOXED), denied })
}

/// On later releases, trust in a folder does not reach into a repository below it.
fn is_trusted(state: &JsonFile, start: &Start) -> bool {
    let within = |folder: &&Path| start.checkout.as_ref().is_none_or(|top| folder.starts_with(top));
    let mut folders = start.folder.ancestors().take_while(within).chain([start.project.as_path()]);
    folders.any(|folder| state_file::says(state, folder, TRUSTED))
}

/// Whether the workspace pre-approves tools, adds folders or has a command for a server's headers.
/// Later releases ask about those unless the main worktree is trusted too. An unattended session
/// has been granted all three, and storing a yes would extend them to sessions that have not.
fn grants_access(start: &Start) -> bool {
    let folders = [&start.folder, &start.project].into_iter().chain(&start.checkout);
    let mut files = folders
        .flat_map(|folder| [PROJECT_SETTINGS, LOCAL_SETTINGS, ".mcp.json"].map(|name| folder.join(name)));
    let grants = |file: JsonFile| {
        ["allow", "additionalDirectories", "headersHelper"]
            .iter()
            .any(|key| file.text().contains(&format!("\"{key}\"")))
    };
    files.any(|file| JsonFile::read(&file).is_ok_and(grants))
}

fn require_login(cli: &Installation, state: &JsonFile, settings: &[JsonFile]) -> Result<()> {
    let get = |file: &JsonFile, keys: &[&str]| {
        file.get(&Vec::from_iter(keys.iter().copied().map(Key))).ok().flatten()
    };
    if get(state, &["hasCompletedOnboarding"]) != Some(true.into()) {
        return Err(stalls(
            Refusal::Other,
            "Claude Code has not been set up in this home",
            "`seed` the workspace first",
        ));
    }
    let configured = settings.iter().rev().find_map(|file| get(file, &["env", API_KEY]));
    let key =
        configured.as_ref().and_then(Value::as_str).map(str::to_owned).or_else(|| env::var(API_KEY).ok());
    if let Some(key) = key.as_deref().map(str::trim).filter(|key| !key.is_empty()) {
        // An answer is stored as the key's last characters.
        let answers = get(state, &["customApiKeyResponses"]).unwrap_or_default();
        let mut ends =
            ["approved", "rejected"].into_iter().filter_map(|answer| answers[answer].as_array()).flatten();
        if !ends.any(|end| end.as_str().is_some_and(|end| key.ends_with(end))) {
            let cause = format!("nobody has said whether to use the key in {API_KEY}");
            return Err(stalls(
                Refusal::Other,
                &cause,
                "unset it, or start Claude Code with it once and answer",
            ));
        }
    }
    let may_log_in = |file: &JsonFile| ["env", "apiKeyHelper"].iter().any(|key| get(file, &[key]).is_some());
    if !settings.iter().any(may_log_in) && ClaudeCode.status(cli)?.state == AuthState::Out {
        let message = format!(
            "{} has no login, so the session would not reach the model; log in first",
            cli.home().display()
        );
        return Err(Error::refused(Refusal::Other, message));
    }
    Ok(())
}
