//! Merges a profile's MCP servers into the table of a JSON or TOML file.

use std::collections::BTreeSet;

use serde_json::{Map, Value};

use super::Draft;
use crate::edit::Step;
use crate::edit::json::JsonFile;
use crate::edit::toml::TomlFile;
use pinspike_contract::{Error, Refusal, Result};

/// A file of nested tables that can be edited in place.
pub trait Settings {
    /// The value under `keys`.
    fn value(&self, keys: &[&str]) -> Option<&Value>;

    /// Sets the value under `keys`, or removes it.
    fn put(&mut self, keys: &[&str], value: Option<&Value>) -> Result<()>;
}

impl Settings for TomlFile {
    fn value(&self, keys: &[&str]) -> Option<&Value> {
        self.get(keys)
    }

    fn put(&mut self, keys: &[&str], value: Option<&Value>) -> Result<()> {
        match value {
            Some(value) => self.set(keys, value),
            None => self.remove(keys),
        }
    }
}

impl Settings for JsonFile {
    fn value(&self, keys: &[&str]) -> Option<&Value> {
        self.get(&steps(keys))
    }

    fn put(&mut self, keys: &[&str], value: Option<&Value>) -> Result<()> {
        match value {
            Some(value) => self.set(&steps(keys), value),
            None => self.remove(&steps(keys)),
        }
    }
}

fn steps<'a>(keys: &[&'a str]) -> Vec<Step<'a>> {
    keys.iter().copied().map(Step::Key).collect()
}

impl Draft<'_> {
    /// Makes the profile's servers ours in `table` of `file`. Settings that the user or the CLI has
    /// added to one of them stay for as long as it is declared.
    pub fn servers(&mut self, file: &mut impl Settings, table: &str) -> Result<()> {
        let deployed = std::mem::take(&mut self.ledger.mcp_servers);
        for name in deployed.keys().filter(|name| !self.profile.mcp_servers.contains_key(*name)) {
            file.put(&[table, name], None)?;
        }
        for (name, declared) in &self.profile.mcp_servers {
            let present = file.value(&[table, name]);
            if let (Some(foreign), None) = (present, deployed.get(name)) {
                if declared.iter().all(|(key, value)| same(&foreign[key], value)) {
                    continue;
                }
                let message = format!(
                    "the home has an MCP server {name:?} of your own, with other settings, so nothing was written; \
                     remove it from `{table}` there, or rename the one in the profile"
                );
                return Err(Error::refused(Refusal::NotOurs, message));
            }
            let merged = merge(present, declared, deployed.get(name));
            let may_be_secret = |key: &String| key == "env" || key.ends_with("headers");
            self.adding_secret |= present != Some(&merged) && declared.keys().any(may_be_secret);
            file.put(&[table, name], Some(&merged))?;
            self.ledger.mcp_servers.insert(name.clone(), declared.keys().cloned().collect());
        }
        Ok(())
    }
}

fn merge(
    present: Option<&Value>,
    declared: &Map<String, Value>,
    deployed: Option<&BTreeSet<String>>,
) -> Value {
    let mut merged = present.and_then(Value::as_object).cloned().unwrap_or_default();
    merged.retain(|key, _| declared.contains_key(key) || !deployed.is_some_and(|keys| keys.contains(key)));
    for (key, value) in declared {
        if !merged.get(key).is_some_and(|old| same(old, value)) {
            merged.insert(key.clone(), value.clone());
        }
    }
    merged.into()
}

/// A CLI that rewrites the file may turn `30` into `30.0`.
fn same(one: &Value, other: &Value) -> bool {
    one == other || one.as_f64().is_some_and(|number| other.as_f64() == Some(number))
}
