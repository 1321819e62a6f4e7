//! Whether the user has approved a home's hooks. The hash is Codex's own, and is never computed here.

use std::collections::HashMap;
use std::path::Path;

use pinspike_contract::{Error, HookTrust, Installation, Result};
use pinspike_kit::deploy::{Scratch, if_answered};
use pinspike_kit::edit::toml::TomlFile;
use serde::Deserialize;
use serde_json::{Map, Value, json};

use crate::home_hooks::{HomeHooks, has_approval};
use crate::{HOOKS, app_server};

pub(crate) const HOW_TO_APPROVE: &str =
    "start Codex in this home and approve them at \"Hooks need review\", or under /hooks";

/// What is known of the declared hooks.
#[derive(Default)]
pub(crate) struct Approvals {
    /// A hook that the binary does not load has no entry.
    pub trust: HashMap<String, HookTrust>,
    /// What the binary said as it loaded them.
    warnings: Vec<String>,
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
        let unaided =
            || Self { trust: home.declared.hooks.iter().map(stored).collect(), warnings: Vec::new() };
        Ok(if_answered(ask(cli, home))?.unwrap_or_else(unaided))
    }

    /// Reads the reply to `hooks/list`, and takes `prefix` off the paths in it.
    pub fn listed(reply: &Value, prefix: &str) -> Result<Self> {
        let listing = Listing::deserialize(&reply["result"]["data"][0])
            .map_err(|_| Error::program("codex app-server", "did not list the hooks"))?;
        let verdict = |hook: Listed| {
            let trust = HookTrust::deserialize(hook.trust_status).unwrap_or(HookTrust::Unknown);
            Some((hook.key.strip_prefix(prefix)?.to_owned(), trust))
        };
        Ok(Self {
            trust: listing.hooks.into_iter().filter_map(verdict).collect(),
            warnings: listing.warnings.iter().map(|warning| warning.replace(prefix, "")).collect(),
        })
    }

    /// Why hooks were not loaded. A warning can go on to quote the file, so only its start is kept.
    pub fn complaints(&self) -> impl Iterator<Item = String> {
        let starts = self.warnings.iter().filter_map(|warning| warning.split(['"', '\n']).next());
        starts.map(|start| format!("Codex warns: {}", start.trim_end()))
    }

    /// The hooks that Codex would open a session by asking about, in order.
    pub fn awaiting_review(&self) -> Vec<&str> {
        let waiting = self
            .trust
            .iter()
            .filter(|(_, trust)| matches!(trust, HookTrust::Untrusted | HookTrust::Modified));
        let mut hooks: Vec<_> = waiting.map(|(hook, _)| hook.as_str()).collect();
        hooks.sort_unstable();
        hooks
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

/// Asks in a scratch home that holds the hooks and their approvals alone.
fn ask(cli: &Installation, home: &HomeHooks) -> Result<Approvals> {
    let scratch = Scratch::new()?;
    scratch.write(HOOKS, home.json.text())?;
    let (folder, config) = (scratch.path().to_string_lossy(), scratch_config(home, scratch.path()));
    let [reply] = app_server::ask(cli, &scratch, config, [("hooks/list", json!({ "cwds": [folder] }))])?;
    Approvals::listed(&reply, &format!("{folder}/"))
}

fn scratch_config(home: &HomeHooks, folder: &Path) -> Value {
    let moved =
        |hook: &String| Some((folder.join(hook).to_string_lossy().into_owned(), home.state(hook)?.clone()));
    let mut hooks = home.config.get(&["hooks"]).cloned().unwrap_or_else(|| json!({}));
    hooks["state"] = home.declared.hooks.iter().filter_map(moved).collect::<Map<_, _>>().into();
    json!({ "hooks": hooks, "features": switches(&home.config) })
}

/// The features that turn hooks on or off.
pub(crate) fn switches(config: &TomlFile) -> Map<String, Value> {
    let switch = |name: &str| Some((name.to_owned(), config.get(&["features", name])?.clone()));
    ["hooks", "codex_hooks"].into_iter().filter_map(switch).collect()
}
