//! Merges a profile's MCP servers into the table of a JSON or TOML file.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::{Map, Value, json};

use super::draft::Draft;
use super::ledger::Setting;
use crate::edit::Step::Key;
use crate::edit::json::JsonFile;
use crate::edit::toml::TomlFile;
use pinspike_contract::{Error, Refusal, Result};

/// The file in the home that keeps each server which lost a setting of the user's.
const REMOVED: &str = ".pinspike-removed.jsonl";

/// A file of nested tables that can be edited in place.
pub trait Settings {
    /// The value under `keys`.
    fn value(&self, keys: &[&str]) -> Result<Option<Value>>;

    /// Sets or removes entries of `table`, all in one pass.
    fn put(&mut self, table: &[&str], entries: &[(&str, Option<&Value>)]) -> Result<()>;
}

impl Settings for TomlFile {
    fn value(&self, keys: &[&str]) -> Result<Option<Value>> {
        Ok(self.get(keys).cloned())
    }

    fn put(&mut self, table: &[&str], entries: &[(&str, Option<&Value>)]) -> Result<()> {
        self.update(&Vec::from_iter(entries.iter().map(|&(key, value)| ([table, &[key]].concat(), value))))
    }
}

impl Settings for JsonFile {
    fn value(&self, keys: &[&str]) -> Result<Option<Value>> {
        self.get(&Vec::from_iter(keys.iter().copied().map(Key)))
    }

    fn put(&mut self, table: &[&str], entries: &[(&str, Option<&Value>)]) -> Result<()> {
        let changes = Vec::from_iter(entries.iter().map(|&(key, value)| (Key(key), value)));
        self.update(&Vec::from_iter(table.iter().copied().map(Key)), &changes)
    }
}

impl Draft<'_> {
    /// Makes the profile's servers ours in `table` of `file`, and returns whether that changed it.
    /// Settings that the user or the CLI has added to one of them stay, at any depth.
    pub fn servers(&mut self, file: &mut impl Settings, table: &str) -> Result<bool> {
        for (name, settings) in self.deployed.pending.iter().flat_map(|ledger| ledger.mcp_servers.clone()) {
            self.deployed.mcp_servers.entry(name).or_default().extend(settings);
        }
        let (present, profile) = (file.value(&[table])?.unwrap_or_default(), self.profile);
        let (mut changes, mut displaced) = (Vec::new(), Map::new());
        for name in BTreeSet::from_iter(profile.mcp_servers.keys().chain(self.deployed.mcp_servers.keys())) {
            let (old, ours) = (present.get(name), self.deployed.mcp_servers.get(name));
            let declared = profile.mcp_servers.get(name).map(|server| Value::from(server.clone()));
            let (had, wanted) = (leaves(old), leaves(declared.as_ref()));
            if old.is_some() && ours.is_none() {
                if wanted.iter().all(|(keys, value)| holds(old, keys, value)) {
                    continue;
                }
                let message = format!(
                    "the home has an MCP server {name:?} of your own, with other settings, so nothing was written; \
                     remove it from `{table}` there, or rename the one in the profile"
                );
                return Err(Error::refused(Refusal::NotOurs, message));
            }
            let new = declared.as_ref().map(|declared| {
                self.ledger
                    .mcp_servers
                    .insert(name.clone(), wanted.keys().map(|keys| Setting::new(keys)).collect());
                let mut merged = old.cloned().unwrap_or_default();
                for setting in ours.into_iter().flatten() {
                    withdraw(&mut merged, declared, setting.keys());
                }
                overlay(&mut merged, declared);
                merged
            });
            let is_users = |keys: &[String]| !ours.is_some_and(|ours| ours.contains(&Setting::new(keys)));
            if had.iter().any(|(keys, value)| {
                is_users(keys) && **value != json!({}) && !holds(new.as_ref(), keys, value)
            }) {
                displaced.insert(name.clone(), json!(old));
            }
            if old != new.as_ref() {
                changes.push((name.clone(), new));
            }
        }
        self.keep(displaced)?;
        let may_be_secret =
            |server: &Value| server.as_object().into_iter().flatten().any(|(key, _)| key != "command");
        self.adding_secret = changes.iter().any(|(_, new)| new.as_ref().is_some_and(may_be_secret));
        file.put(&[table], &Vec::from_iter(changes.iter().map(|(name, new)| (name.as_str(), new.as_ref()))))?;
        Ok(!changes.is_empty())
    }

    fn keep(&mut self, servers: Map<String, Value>) -> Result<()> {
        if servers.is_empty() {
            return Ok(());
        }
        let (path, line) = (self.home.join(REMOVED), format!("{}\n", json!(servers)));
        for name in servers.keys() {
            self.note(format!(
                "MCP server {name:?} loses settings that may be yours; it is kept as it was in {}",
                path.display()
            ));
        }
        let earlier = self.plan.read(&path)?.unwrap_or_default();
        if earlier.ends_with(&line) { Ok(()) } else { self.save(&path, earlier + &line) }
    }
}

/// Each value in `value` that holds no other settings, by the keys that lead to it.
fn leaves(value: Option<&Value>) -> BTreeMap<Vec<String>, &Value> {
    match value {
        Some(Value::Object(table)) if !table.is_empty() => {
            let inner = table
                .iter()
                .flat_map(|(key, inner)| leaves(Some(inner)).into_iter().map(move |leaf| (key, leaf)));
            inner.map(|(key, (keys, leaf))| ([vec![key.clone()], keys].concat(), leaf)).collect()
        }
        other => other.map(|leaf| (Vec::new(), leaf)).into_iter().collect(),
    }
}

fn holds(server: Option<&Value>, keys: &[String], value: &Value) -> bool {
    let found = server.and_then(|server| keys.iter().try_fold(server, |table, key| table.get(key)));
    found.is_some_and(|found| same(found, value) || (found.is_object() && value.is_object()))
}

/// Removes a setting of ours, unless it is still declared, and any table that this leaves empty.
fn withdraw(present: &mut Value, declared: &Value, keys: &[String]) {
    let (Some(table), [key, rest @ ..]) = (present.as_object_mut(), keys) else { return };
    let Some(inner) = table.get_mut(key) else { return };
    withdraw(inner, &declared[key], rest);
    if declared.get(key).is_none() && (rest.is_empty() || *inner == json!({})) {
        table.shift_remove(key);
    }
}

fn overlay(present: &mut Value, declared: &Value) {
    match (present, declared) {
        (Value::Object(present), Value::Object(declared)) => {
            declared
                .iter()
                .for_each(|(key, value)| overlay(present.entry(key).or_insert(Value::Null), value));
        }
        (present, _) if !same(present, declared) => *present = declared.clone(),
        _ => {}
    }
}

/// A CLI that rewrites the file may turn `30` into `30.0`.
fn same(one: &Value, other: &Value) -> bool {
    one == other || one.as_f64().is_some_and(|number| other.as_f64() == Some(number))
}
