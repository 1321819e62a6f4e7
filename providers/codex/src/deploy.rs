//! Deploys a profile into AGENTS.md, hooks.json and config.toml.

use pinspike_contract::{Deployment, Error, Hook, Installation, Profile, Result};
use pinspike_kit::deploy::{Approval, Draft, Mistake, check_profile, deploy, in_server};
use pinspike_kit::edit::Step::Key;
use pinspike_kit::edit::files;
use pinspike_kit::edit::json::JsonFile;
use pinspike_kit::edit::toml::TomlFile;
use pinspike_kit::mistakes::did_you_mean;
use serde_json::Value;

use crate::approval::{Approvals, HOW_TO_APPROVE};
use crate::events::{self, EVENTS, OFFERS};
use crate::home_hooks::{Declared, HomeHooks};
use crate::instructions::{GLOBAL, OVERRIDE, SESSION_BLOCK};
use crate::loading::{self, Fault};
use crate::servers::{self, TABLE};
use crate::{CONFIG, HOOKS};

pub(crate) fn run(cli: &Installation, profile: &Profile, dry_run: bool) -> Result<Deployment> {
    check_profile(profile, hook_mistake, |_| None)?;
    let home = cli.home();
    deploy(home, &[GLOBAL, HOOKS, CONFIG].map(|name| home.join(name)), profile, dry_run, |draft| {
        draft.instructions(&home.join(GLOBAL), Some(SESSION_BLOCK))?;
        let overridden =
            files::read(&home.join(OVERRIDE)).ok().flatten().is_some_and(|text| !text.trim().is_empty());
        if overridden && !profile.segments.is_empty() {
            draft.note(format!(
                "Codex reads {OVERRIDE} in place of {GLOBAL}, so the segments will not reach the model"
            ));
        }
        let hooks = draft.deployable_hooks(&OFFERS);
        let json = merge_hooks(draft, cli, &hooks)?;
        let before = TomlFile::open(&mut draft.plan, &home.join(CONFIG))?;
        let mut config = before.clone();
        let changed = draft.servers(&mut config, TABLE)?;
        if changed {
            draft.save(&home.join(CONFIG), config.text())?;
            for name in profile.mcp_servers.keys().filter(|name| !servers::is_portable_name(name)) {
                draft.note(format!(
                    "MCP server {name:?} may not start: name it with letters, digits, `_` and `-` alone"
                ));
            }
        }
        if hooks.is_empty() && profile.mcp_servers.is_empty() {
            return Ok(());
        }
        let merged = Merged { cli, profile, before: &before, config: &config };
        let Some(faults) = loading::rejected(cli, &config)? else {
            return merged.check_unaided(draft, changed);
        };
        merged.heed(faults)?;
        json.map_or(Ok(()), |json| merged.require_loaded(json, &hooks))
    })
}

fn hook_mistake(Hook { event, matcher, .. }: &Hook) -> Option<Mistake> {
    let hint = did_you_mean(event, EVENTS);
    if !hint.is_empty() {
        return Some((Some("event".into()), format!("unknown event {event:?}{hint}")));
    }
    let matcher = matcher.as_ref()?;
    let invalid = events::is_bad_matcher(event, matcher)
        .then(|| "the matcher is not a valid regular expression".into());
    Some((Some("matcher".into()), invalid.or_else(|| events::missed_tool(event, matcher))?))
}

/// Returns hooks.json as it will be, unless the deploy has no part in it.
fn merge_hooks(draft: &mut Draft, cli: &Installation, hooks: &[Hook]) -> Result<Option<JsonFile>> {
    if hooks.is_empty() && !draft.has_deployed_hooks() {
        return Ok(None);
    }
    let path = cli.home().join(HOOKS);
    let before = JsonFile::open(&mut draft.plan, &path)?;
    // A fault must be named by its line in the file as it stands.
    Declared::from_json(&before)?;
    let mut file = before.clone();
    if draft.hooks(&mut file, hooks, Approval::ByPosition)? {
        draft.note(format!("Codex skips new and changed hooks until they are approved: {HOW_TO_APPROVE}"));
    }
    Declared::from_json(&file)?.problems.into_iter().for_each(|problem| draft.note(problem));
    if file.text() != before.text() {
        draft.save(&path, file.text())?;
    }
    Ok(Some(file))
}

/// config.toml before and after the deploy.
struct Merged<'a> {
    cli: &'a Installation,
    profile: &'a Profile,
    before: &'a TomlFile,
    config: &'a TomlFile,
}

impl Merged<'_> {
    /// Fails if Codex would not start, or would pass over a setting of ours.
    fn heed(&self, mut faults: Vec<Fault>) -> Result<()> {
        if faults.is_empty() {
            let declared =
                self.profile.mcp_servers.iter().map(|(name, server)| (name.clone(), server.clone().into()));
            faults = loading::unknown_settings(self.cli, declared.collect())?;
        }
        let Some(fault) = faults.first() else { return Ok(()) };
        if let Some((name, declared)) =
            fault.server().and_then(|name| self.profile.mcp_servers.get_key_value(name))
            && fault.keys.get(2).is_none_or(|key| declared.contains_key(key))
        {
            let misspelt = servers::mistake(declared).filter(|(_, cause)| cause.contains("did you mean"));
            let said =
                (fault.keys.get(2).cloned(), format!("`{}`: {}", fault.keys[1..].join("."), fault.cause));
            return Err(in_server(self.profile, name, misspelt.unwrap_or(said)));
        }
        Err(Error::invalid(self.cli.home().join(CONFIG), fault.line(self.before), &fault.cause))
    }

    /// Fails unless Codex would load each of `hooks` from `json`.
    fn require_loaded(&self, json: JsonFile, hooks: &[Hook]) -> Result<()> {
        let events = json.get(&[Key("hooks")])?.unwrap_or_default();
        let loaded = Approvals::of(self.cli, &HomeHooks::of(self.cli, json, self.config.clone())?)?;
        let skipped = |hook: &Hook| {
            let is_ours = |group: &Value| {
                group["hooks"][0]["command"] == *hook.command
                    && group["matcher"].as_str() == hook.matcher.as_deref()
            };
            let index = events[&hook.event].as_array()?.iter().position(is_ours)?;
            let key = format!("{HOOKS}:{}:{index}:0", events::snake_case(&hook.event));
            let why =
                loaded.complaints().next().unwrap_or("it lacks the event, or hooks are switched off".into());
            let cause = format!("this release of Codex would not load the {} hook: {why}", hook.event);
            (hooks.contains(hook) && !loaded.trust.contains_key(&key)).then_some((None, cause))
        };
        check_profile(self.profile, skipped, |_| None)
    }

    fn check_unaided(&self, draft: &mut Draft, changed: bool) -> Result<()> {
        check_profile(self.profile, |_| None, servers::mistake)?;
        for (name, declared) in self.profile.mcp_servers.iter().filter(|_| changed) {
            // A setting that the user added may not suit what the profile now declares.
            let merged = self.config.get(&[TABLE, name]).and_then(Value::as_object);
            if let Some((key, cause)) = merged.and_then(servers::mistake) {
                let line = self.before.line(&Vec::from_iter([TABLE, name].into_iter().chain(key.as_deref())));
                return Err(Error::invalid(
                    self.cli.home().join(CONFIG),
                    line,
                    format!("MCP server {name:?}: {cause}"),
                ));
            }
            for key in servers::unchecked(declared) {
                draft.note(format!(
                    "MCP server {name:?}: {key:?} is not a setting that pinspike knows, and is written as given"
                ));
            }
        }
        Ok(())
    }
}
