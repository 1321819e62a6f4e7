//! The hooks that a home declares, in hooks.json and in config.toml, and the approvals it stores.

use std::path::{Path, PathBuf};

use pinspike_contract::{Error, Installation, Result};
use pinspike_kit::deploy::hook_groups;
use pinspike_kit::edit::Step::{self, Index, Key};
use pinspike_kit::edit::block::BOM;
use pinspike_kit::edit::json::JsonFile;
use pinspike_kit::edit::toml::TomlFile;
use pinspike_kit::mistakes::without_values;
use serde::Deserialize;
use serde_json::Value;

use crate::events::{self, EVENTS};
use crate::{CONFIG, HOOKS};

const HANDLER_TYPES: [&str; 4] = ["command", "mcp_tool", "prompt", "agent"];

#[derive(Deserialize)]
#[serde(expecting = "a group of hooks")]
struct Group {
    matcher: Option<String>,
    #[serde(default)]
    hooks: Vec<Handler>,
}

#[derive(Deserialize)]
#[serde(expecting = "a hook")]
struct Handler {
    #[serde(rename = "type")]
    kind: String,
    command: Option<String>,
    #[serde(rename = "timeout")]
    _timeout: Option<u64>,
}

/// What some files declare.
#[derive(Default)]
pub(crate) struct Declared {
    /// Each hook as `FILE:event:group:handler`. With the home before it, that is Codex's key for it.
    pub hooks: Vec<String>,
    /// What keeps hooks from firing.
    pub problems: Vec<String>,
}

impl Declared {
    /// Reads hooks.json. One that no release can load is an error.
    pub fn from_json(file: &JsonFile) -> Result<Self> {
        if file.text().starts_with(BOM) {
            let cause = "it starts with a byte order mark, so Codex loads none of its hooks; save it as UTF-8 without one";
            return Err(file.fault(&[], cause));
        }
        let mut declared = Self::default();
        let data = file.get(&[])?.unwrap_or_default();
        let top = data.as_object().into_iter().flatten();
        for (key, _) in top.filter(|(key, _)| !["hooks", "description"].contains(&key.as_str())) {
            declared.problems.push(format!(
                "newer releases load no hook from {HOOKS} while it has {key:?} at its top level"
            ));
        }
        declared.add(HOOKS, data.get("hooks"), |place, cause| file.fault(place, cause))?;
        Ok(declared)
    }

    fn add(
        &mut self,
        name: &str,
        events: Option<&Value>,
        fault: impl Fn(&[Step], &str) -> Error,
    ) -> Result<()> {
        let is_unknown = |event: &str| !EVENTS.contains(&event);
        for (event, index, group) in hook_groups(events, is_unknown, &fault)? {
            if is_unknown(event) {
                self.problems.extend(events::cannot_fire(event, None).filter(|_| index == 0));
                continue;
            }
            let fault = |cause: &str| fault(&[Key("hooks"), Key(event), Index(index)], cause);
            let group =
                Group::deserialize(group).map_err(|error| fault(&without_values(&error.to_string())))?;
            for (place, Handler { kind, command, .. }) in group.hooks.iter().enumerate() {
                if kind == "command" && command.is_none() {
                    return Err(fault("missing field `command`"));
                }
                if !HANDLER_TYPES.contains(&kind.as_str()) {
                    self.problems
                        .push(format!("Codex loads no hook from {name} while one has the type {kind:?}"));
                }
                self.hooks.push(format!("{name}:{}:{index}:{place}", events::snake_case(event)));
                self.problems.extend(events::cannot_fire(event, group.matcher.as_deref()));
            }
        }
        Ok(())
    }
}

/// A home's files, read for their hooks.
pub(crate) struct HomeHooks {
    /// The home, as Codex spells it in keys.
    pub folder: PathBuf,
    pub json: JsonFile,
    pub config: TomlFile,
    pub declared: Declared,
}

impl HomeHooks {
    pub fn read(cli: &Installation) -> Result<Self> {
        let home = cli.home();
        home.canonicalize().map_err(Error::io("read", home))?;
        Self::of(cli, JsonFile::read(&home.join(HOOKS))?, TomlFile::read(&home.join(CONFIG))?)
    }

    /// The home as it would be with these files.
    pub fn of(cli: &Installation, json: JsonFile, config: TomlFile) -> Result<Self> {
        let home = cli.home();
        let real = home.canonicalize().unwrap_or_else(|_| home.to_owned());
        // Codex follows links in a home that the variable names, and not in its default one.
        let folder = cli.identity().usual_home().filter(|_| cli.home_setting().is_none()).unwrap_or(real);
        let mut declared = Declared::from_json(&json)?;
        declared.add(CONFIG, config.get(&["hooks"]), |place, cause| {
            let keys = Vec::from_iter(place.iter().map_while(|step| step.key()));
            Error::invalid(home.join(CONFIG), config.line(&keys), cause)
        })?;
        Ok(Self { folder, json, config, declared })
    }

    /// Codex's key for a declared hook.
    pub fn key(&self, hook: &str) -> String {
        self.folder.join(hook).to_string_lossy().into_owned()
    }

    /// The hook's entry in `[hooks.state]`.
    pub fn state(&self, hook: &str) -> Option<&Value> {
        self.config.get(&["hooks", "state", &self.key(hook)])
    }

    /// The keys of approvals whose hook has left the home's files, or whose file is gone. Those of
    /// projects and plugins are not ours to judge.
    pub fn orphans(&self) -> impl Iterator<Item = &String> {
        let is_orphan = |key: &str| {
            let file = Path::new(key.rsplitn(4, ':').last().unwrap_or(key));
            let judged = file.parent() == Some(&self.folder) || (file.is_absolute() && !file.exists());
            judged && !self.declared.hooks.iter().any(|hook| self.key(hook) == key)
        };
        let states = self.config.get(&["hooks", "state"]).and_then(Value::as_object).into_iter().flatten();
        states.filter(move |(key, state)| has_approval(state) && is_orphan(key)).map(|(key, _)| key)
    }
}

/// Whether an entry of `[hooks.state]` holds a hash, which may or may not match.
pub(crate) fn has_approval(state: &Value) -> bool {
    state["trusted_hash"].is_string()
}
