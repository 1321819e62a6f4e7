//! The command line of an interactive session. It is the same on every release.

use pinspike_contract::{Bypass, Error, Installation, Refusal, Result, Spawn};
use serde_json::{Value, json};

use crate::dialogs::{self, Detours};
use crate::{attribution, prompt};

/// With the first of these, some releases write no transcript.
pub(crate) const SESSION_VARIABLES: [&str; 3] =
    ["CLAUDE_CODE_CHILD_SESSION", "CLAUDE_CODE_SESSION_ID", "CLAUDECODE"];

const EFFORTS: [&str; 5] = ["low", "medium", "high", "xhigh", "max"];

/// Linux allows an argument 128 KiB, less its end and a space of padding.
const MAX_PROMPT_BYTES: usize = (128 << 10) - 2;

pub(crate) fn argv(cli: &Installation, spawn: &Spawn) -> Result<Vec<String>> {
    let (level, choices) = (level(spawn)?, choices(spawn)?);
    let detours = spawn.unattended.then(|| dialogs::avoid(cli)).transpose()?;
    let variable = detours.as_ref().and_then(|detours| detours.variable);
    let mut argv = Vec::from_iter(variable.iter().flat_map(|name| ["env".to_owned(), format!("{name}=1")]));
    argv.extend_from_slice(cli.launcher());
    if let Some(level) = level {
        argv.extend(flags(level).iter().map(|flag| (*flag).to_owned()));
        argv.extend(["--settings".to_owned(), settings(level, detours).to_string()]);
    }
    Ok([argv, choices].concat())
}

/// The arguments for the model, the effort and the prompt.
fn choices(spawn: &Spawn) -> Result<Vec<String>> {
    let mut argv = Vec::new();
    if let Some(model) = &spawn.model {
        if !model.starts_with(char::is_alphanumeric) || model.contains(char::is_control) {
            return Err(Error::refused(Refusal::UnsafeText, format!("{model:?} is not a model's name")));
        }
        argv.extend(["--model".to_owned(), model.clone()]);
    }
    if let Some(effort) = &spawn.effort {
        if !EFFORTS.contains(&effort.as_str()) {
            let message = format!("Claude Code has no effort {effort:?}; choose from {}", EFFORTS.join(", "));
            return Err(Error::refused(Refusal::Unsupported, message));
        }
        argv.extend(["--effort".to_owned(), effort.clone()]);
    }
    if let Some(text) = &spawn.prompt {
        if text.len() > MAX_PROMPT_BYTES || text.contains('\0') {
            let message = format!(
                "a prompt in argv has no NUL and at most {MAX_PROMPT_BYTES} bytes; send it as a reply"
            );
            return Err(Error::refused(Refusal::UnsafeText, message));
        }
        prompt::check(text)?;
        argv.extend(["--".to_owned(), prompt::for_argv(text)]);
    }
    Ok(argv)
}

fn level(spawn: &Spawn) -> Result<Option<Bypass>> {
    match spawn.bypass {
        level if !spawn.unattended => Ok(level),
        None | Some(Bypass::NoSandbox) => Ok(Some(Bypass::NoSandbox)),
        Some(weaker) => Err(Error::refused(
            Refusal::Unsupported,
            format!("an unattended session is granted more than bypass level `{weaker}`; choose one"),
        )),
    }
}

fn flags(level: Bypass) -> &'static [&'static str] {
    match level {
        // Later releases start in a mode in which a classifier approves for the user.
        Bypass::Enable => &["--allow-dangerously-skip-permissions", "--permission-mode", "default"],
        Bypass::Activate | Bypass::NoSandbox => &["--dangerously-skip-permissions"],
    }
}

/// Settings for this session alone, which outrank the user's and the workspace's.
fn settings(level: Bypass, unattended: Option<Detours>) -> Value {
    // The dialog would ask for the level that the caller has just asked for.
    let mut settings = json!({ "skipDangerousModePermissionPrompt": true });
    if level == Bypass::NoSandbox {
        settings["sandbox"] = json!({ "enabled": false });
    }
    if let Some(Detours { denied, .. }) = unattended {
        settings[attribution::SETTING] = attribution::none();
        // Each of these would stop at a question: the workspace's servers, and two tools.
        settings["enableAllProjectMcpServers"] = true.into();
        let tools = vec![json!("AskUserQuestion"), json!("EnterPlanMode")];
        let denied = [tools, denied].concat();
        settings["permissions"] = json!({ "deny": denied });
    }
    settings
}
