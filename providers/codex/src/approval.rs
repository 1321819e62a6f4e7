//! Whether the user has approved a home's hooks. The hash is Codex's own, and is never computed here.

use std::collections::HashMap;
use std::fs;
use std::path::Path;

use pinspike_contract::{Error, HookTrust, Installation, Refusal, Result};
use pinspike_kit::edit::toml::inline;
use pinspike_kit::process::{Limits, Running};
use serde::Deserialize;
use serde_json::{Map, Value, json};

use crate::home_hooks::{HomeHooks, has_approval};
use crate::{CONFIG, HOOKS};

pub(crate) const HOW_TO_APPROVE: &str =
    "start Codex in this home and approve them at \"Hooks need review\", or under /hooks";

const LIST_REQUEST: u64 = 2;

/// Refuses a home in which a session would stop to have hooks reviewed. The binary is asked only
/// if the home declares hooks.
pub(crate) fn require_approved_hooks(cli: &Installation) -> Result<()> {
    // Codex offers no hook for review from a file that it cannot load.
    let Ok(home) = HomeHooks::read(cli) else { return Ok(()) };
    let approvals = Approvals::of(cli, &home)?;
    let waits = |hook: &&String| {
        matches!(approvals.trust.get(*hook), Some(HookTrust::Untrusted | HookTrust::Modified))
    };
    let waiting: Vec<_> = home.declared.hooks.iter().filter(waits).map(String::as_str).collect();
    if waiting.is_empty() {
        return Ok(());
    }
    let message = format!(
        "{} has hooks that are not approved ({}), so the session would stop at a dialog; {HOW_TO_APPROVE}",
        cli.home().display(),
        waiting.join(", ")
    );
    Err(Error::refused(Refusal::UnapprovedHooks, message))
}

/// What is known of the declared hooks.
#[derive(Default)]
pub(crate) struct Approvals {
    /// A hook that the binary does not load has no entry.
    pub trust: HashMap<String, HookTrust>,
    /// What the binary said as it loaded them.
    pub warnings: Vec<String>,
}

impl Approvals {
    /// The binary's answer or, where it cannot be asked, what the stored hashes show.
    pub fn of(cli: &Installation, home: &HomeHooks) -> Result<Self> {
        if home.declared.hooks.is_empty() {
            return Ok(Self::default());
        }
        let stored = |hook: &String| match home.state(hook).is_some_and(has_approval) {
            true => (hook.clone(), HookTrust::Unknown),
            false => (hook.clone(), HookTrust::Untrusted),
        };
        match ask(cli, home) {
            Err(error) if !error.timed_out() => {
                Ok(Self { trust: home.declared.hooks.iter().map(stored).collect(), warnings: Vec::new() })
            }
            answer => answer,
        }
    }
}

#[derive(Deserialize)]
struct Listing {
    hooks: Vec<Listed>,
    #[serde(default)]
    warnings: Vec<String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Listed {
    key: String,
    trust_status: Value,
}

/// Asks in a scratch home that holds the hooks and their approvals alone. In the user's own, the
/// server would create databases, migrate the config and use the login.
fn ask(cli: &Installation, home: &HomeHooks) -> Result<Approvals> {
    let scratch = tempfile::tempdir().map_err(Error::io("write in", &std::env::temp_dir()))?;
    let folder = scratch.path().canonicalize().map_err(Error::io("open", scratch.path()))?;
    fs::write(folder.join(HOOKS), home.json.text())
        .and_then(|()| fs::write(folder.join(CONFIG), scratch_config(home, &folder)))
        .map_err(Error::io("write in", &folder))?;
    let listing = list_hooks(cli, &folder)?;

    let prefix = format!("{}/", folder.display());
    let verdict = |hook: Listed| {
        let trust = HookTrust::deserialize(hook.trust_status).unwrap_or(HookTrust::Unknown);
        Some((hook.key.strip_prefix(&prefix)?.to_owned(), trust))
    };
    Ok(Approvals {
        trust: listing.hooks.into_iter().filter_map(verdict).collect(),
        warnings: listing.warnings.iter().map(|warning| warning.replace(&prefix, "")).collect(),
    })
}

fn scratch_config(home: &HomeHooks, folder: &Path) -> String {
    let moved =
        |hook: &String| Some((folder.join(hook).to_string_lossy().into_owned(), home.state(hook)?.clone()));
    let mut hooks = home.config.get(&["hooks"]).cloned().unwrap_or_else(|| json!({}));
    hooks["state"] = home.declared.hooks.iter().filter_map(moved).collect::<Map<_, _>>().into();
    let mut features = json!({ "plugins": false, "apps": false });
    for switch in ["hooks", "codex_hooks"] {
        if let Some(value) = home.config.get(&["features", switch]) {
            features[switch] = value.clone();
        }
    }
    format!(
        "hooks = {}\nfeatures = {}\nanalytics.enabled = false\nskills.bundled.enabled = false\n",
        inline(&hooks),
        inline(&features)
    )
}

fn list_hooks(cli: &Installation, home: &Path) -> Result<Listing> {
    let mut command = cli.command();
    command.arg("app-server").env(cli.identity().home_variable, home);
    let mut server = Running::start(&mut command, Limits::of(cli))?;
    let client = json!({ "name": "pinspike", "version": env!("CARGO_PKG_VERSION") });
    for message in [
        json!({ "id": 1, "method": "initialize", "params": { "clientInfo": client } }),
        json!({ "method": "initialized" }),
        json!({ "id": LIST_REQUEST, "method": "hooks/list", "params": { "cwds": [home.to_string_lossy()] } }),
    ] {
        server.write(format!("{message}\n").as_bytes());
    }
    let unanswered = || Error::program("codex app-server", "did not list the hooks");
    loop {
        let reply: Value =
            serde_json::from_str(&server.next_line()?.ok_or_else(unanswered)?).unwrap_or_default();
        if reply["id"] == LIST_REQUEST {
            return Listing::deserialize(&reply["result"]["data"][0]).map_err(|_| unanswered());
        }
    }
}
