//! Deploys a profile into AGENTS.md, hooks.json and config.toml.

use std::path::Path;

use pinspike_contract::{Deployment, Error, Hook, Profile, Result};
use pinspike_kit::deploy::{Approval, Draft, Mistake, check_profile, deploy};
use pinspike_kit::edit::files;
use pinspike_kit::edit::json::JsonFile;
use pinspike_kit::edit::toml::TomlFile;
use pinspike_kit::mistakes::did_you_mean;
use serde_json::Value;

use crate::approval::HOW_TO_APPROVE;
use crate::events::{self, EVENTS, OFFERS};
use crate::home_hooks::Declared;
use crate::instructions::{GLOBAL, OVERRIDE, SESSION_BLOCK};
use crate::{CONFIG, HOOKS, servers};

const SERVERS: &str = "mcp_servers";

pub(crate) fn run(home: &Path, profile: &Profile, dry_run: bool) -> Result<Deployment> {
    check_profile(profile, hook_mistake, servers::mistake)?;
    deploy(home, &[GLOBAL, HOOKS, CONFIG].map(|name| home.join(name)), profile, dry_run, |draft| {
        draft.instructions(&home.join(GLOBAL), Some(SESSION_BLOCK))?;
        let overridden =
            files::read(&home.join(OVERRIDE)).ok().flatten().is_some_and(|text| !text.trim().is_empty());
        if overridden && !profile.segments.is_empty() {
            draft.note(format!(
                "Codex reads {OVERRIDE} in place of {GLOBAL}, so the segments will not reach the model"
            ));
        }
        merge_hooks(draft, &home.join(HOOKS))?;
        merge_servers(draft, &home.join(CONFIG), profile)
    })
}

fn hook_mistake(Hook { event, matcher, .. }: &Hook) -> Option<Mistake> {
    let hint = did_you_mean(event, EVENTS);
    if !hint.is_empty() {
        return Some((Some("event".into()), format!("unknown event {event:?}{hint}")));
    }
    events::is_bad_matcher(event, matcher.as_ref()?)
        .then(|| (Some("matcher".into()), "the matcher is not a valid regular expression".into()))
}

fn merge_hooks(draft: &mut Draft, path: &Path) -> Result<()> {
    let hooks = draft.deployable_hooks(&OFFERS);
    if hooks.is_empty() && !draft.has_deployed_hooks() {
        return Ok(());
    }
    let before = JsonFile::open(&mut draft.plan, path)?;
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
    let before = TomlFile::open(&mut draft.plan, path)?;
    let mut file = before.clone();
    if !draft.servers(&mut file, SERVERS)? {
        return Ok(());
    }
    for (name, declared) in &profile.mcp_servers {
        // A setting that the user added may not suit what the profile now declares.
        let merged = file.get(&[SERVERS, name]).and_then(Value::as_object);
        if let Some((key, cause)) = merged.and_then(servers::mistake) {
            let keys: Vec<_> = [SERVERS, name].into_iter().chain(key.as_deref()).collect();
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
