//! Deploys a profile into AGENTS.md, hooks.json and config.toml.

use std::fs;
use std::path::Path;

use pinspike_contract::{Deployment, Error, Profile, Result};
use pinspike_kit::deploy::{Approval, Draft, deploy};
use pinspike_kit::edit::Step::{Index, Key};
use pinspike_kit::edit::json::JsonFile;
use pinspike_kit::edit::toml::TomlFile;
use pinspike_kit::mistakes::near_miss;
use pinspike_kit::profiles::blame;
use serde_json::Value;

use crate::approval::HOW_TO_APPROVE;
use crate::events::{self, EVENTS, OFFERS};
use crate::home_hooks::Declared;
use crate::instructions::{GLOBAL, OVERRIDE, SESSION_BLOCK};
use crate::{CONFIG, HOOKS, servers};

const SERVERS: &str = "mcp_servers";

pub(crate) fn run(home: &Path, profile: &Profile, dry_run: bool) -> Result<Deployment> {
    validate(profile)?;
    deploy(home, &[GLOBAL, HOOKS, CONFIG].map(|name| home.join(name)), profile, dry_run, |draft| {
        draft.instructions(&home.join(GLOBAL), Some(SESSION_BLOCK))?;
        let overridden = fs::read_to_string(home.join(OVERRIDE)).is_ok_and(|text| !text.trim().is_empty());
        if overridden && !profile.segments.is_empty() {
            draft.note(format!(
                "Codex reads {OVERRIDE} in place of {GLOBAL}, so the segments will not reach the model"
            ));
        }
        merge_hooks(draft, &home.join(HOOKS))?;
        merge_servers(draft, &home.join(CONFIG), profile)
    })
}

fn validate(profile: &Profile) -> Result<()> {
    for (index, hook) in profile.hooks.iter().enumerate() {
        let mistake = |key, cause| Err(blame(profile, &[Key("hooks"), Index(index), Key(key)], cause));
        if let Some(meant) = near_miss(&hook.event, &EVENTS) {
            return mistake("event", format!("unknown event {:?}; did you mean {meant:?}?", hook.event));
        }
        if hook.matcher.as_ref().is_some_and(|matcher| events::is_bad_matcher(&hook.event, matcher)) {
            return mistake("matcher", "the matcher is not a valid regular expression".into());
        }
    }
    for (name, server) in &profile.mcp_servers {
        if let Some((key, cause)) = servers::mistake(server) {
            let place: Vec<_> = [SERVERS, name].into_iter().chain(key).map(Key).collect();
            return Err(blame(profile, &place, format!("MCP server {name:?}: {cause}")));
        }
    }
    Ok(())
}

fn merge_hooks(draft: &mut Draft, path: &Path) -> Result<()> {
    let hooks = draft.deployable_hooks(&OFFERS);
    if hooks.is_empty() && !draft.has_deployed_hooks() {
        return Ok(());
    }
    let before = JsonFile::read(path)?;
    // A fault must be named by its line in the file as it stands.
    Declared::from_json(&before)?;
    let mut file = before.clone();
    if draft.hooks(&mut file, &hooks, Approval::ByPosition)? {
        draft.note(format!("Codex skips new and changed hooks until they are approved: {HOW_TO_APPROVE}"));
    }
    Declared::from_json(&file)?.problems.into_iter().for_each(|problem| draft.note(problem));
    if file.text() == before.text() { Ok(()) } else { draft.save(path, file.text()) }
}

fn merge_servers(draft: &mut Draft, path: &Path, profile: &Profile) -> Result<()> {
    let before = TomlFile::read(path)?;
    let mut file = before.clone();
    draft.servers(&mut file, SERVERS)?;
    if file.text() == before.text() {
        return Ok(());
    }
    for (name, declared) in &profile.mcp_servers {
        // A setting that the user added may not suit what the profile now declares.
        let merged = file.get(&[SERVERS, name]).and_then(Value::as_object);
        if let Some((key, cause)) = merged.and_then(servers::mistake) {
            let keys: Vec<_> = [SERVERS, name].into_iter().chain(key).collect();
            return Err(Error::invalid(path, before.line(&keys), format!("MCP server {name:?}: {cause}")));
        }
        if !servers::is_portable_name(name) {
            draft.note(format!(
                "MCP server {name:?} may not start: name it with letters, digits, `_` and `-` alone"
            ));
        }
        for key in servers::unchecked(declared) {
            draft.note(format!(
                "MCP server {name:?}: {key:?} is not a setting that pinspike knows, and is written as given"
            ));
        }
    }
    draft.save(path, file.text())
}
