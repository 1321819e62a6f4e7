//! Writing a config home, without the provider.

use std::fs;
use std::path::Path;

use anyhow::Result;
use serde_json::{Value, json};

pub const STATE: &str = ".claude.json";
pub const SETTINGS: &str = "settings.json";

/// Left on by `--stock`. Each only costs time or requests.
pub const QUIET: [(&str, &str); 4] = [
    ("CLAUDE_CODE_DISABLE_TERMINAL_TITLE", "1"),
    ("CLAUDE_CODE_ENABLE_PROMPT_SUGGESTION", "false"),
    ("CLAUDE_CODE_DISABLE_AUTO_MEMORY", "1"),
    ("DISABLE_INSTALLATION_CHECKS", "1"),
];

pub fn create(home: &Path, stock: bool) -> Result<()> {
    // The token is here and not in the room's environment, so that any other home is logged out.
    // An API key would open a dialog.
    let mut settings = json!({ "env": { "ANTHROPIC_AUTH_TOKEN": "made-up" } });
    // The state is read even where settings are not, as with an SDK's `settingSources: []`.
    let state = json!({ "hasCompletedOnboarding": true, "env": settings["env"] });
    fs::write(home.join(STATE), state.to_string())?;
    if !stock {
        settings["prefersReducedMotion"] = true.into();
        settings["spinnerTipsEnabled"] = false.into();
    }
    Ok(fs::write(home.join(SETTINGS), settings.to_string())?)
}

pub fn trust(home: &Path, folder: &Path) -> Result<()> {
    edit(home, STATE, |state| {
        state["projects"][&*folder.to_string_lossy()]["hasTrustDialogAccepted"] = true.into()
    })
}

pub fn trusts(state: &str, folder: &Path) -> bool {
    parse(state)
        .is_ok_and(|state| state["projects"][&*folder.to_string_lossy()]["hasTrustDialogAccepted"] == true)
}

/// Changes one of the home's JSON files.
pub fn edit(home: &Path, name: &str, change: impl FnOnce(&mut Value)) -> Result<()> {
    let path = home.join(name);
    let mut content = read(&path)?;
    change(&mut content);
    Ok(fs::write(path, content.to_string())?)
}

pub fn read(path: &Path) -> Result<Value> {
    parse(&fs::read_to_string(path)?)
}

fn parse(text: &str) -> Result<Value> {
    Ok(serde_json::from_str(text.trim_start_matches('\u{feff}'))?)
}

/// A group of hooks that runs one command.
pub fn hook_group(command: &str) -> Value {
    json!({ "hooks": [{ "type": "command", "command": command }] })
}
