//! The settings that Codex loads. One app-server reads config.toml afresh for each `config/read`, and
//! says why it refuses one.

use std::collections::BTreeMap;
use std::fs;

use anyhow::{Context, Result, ensure};
use pinspike_lab::{Inventory, ItemKind, Lab};
use pinspike_spikes_common::surface::{Settings, without_loose_links};
use serde_json::{Value, json};

use crate::app_server::Server;
use crate::config;

pub static SETTINGS: Settings = Settings(settings);

const ROOT: &str = "config.toml";
const EXAMPLES: &str = include_str!("config-examples.txt");
const GIVEN: &str = " # given";

/// No setting takes this, so it is refused for any key that is not skipped.
const WRONG_TYPE: &str = "[[1.5]]";
/// A list of choices is refused with its choices, and a table with its name.
const UNKNOWN_WORD: &str = "\"pinspike\"";

/// `surface.features` has the first, and the second is hundreds of key bindings.
const NOT_ENTERED: [&str; 2] = ["features", "tui.keymap"];

fn settings(lab: &Lab) -> Result<Inventory> {
    lab.own_setup()?;
    let mut survey = Survey { lab, server: Server::start(lab)?, inventory: Inventory::default() };
    ensure!(survey.load(&format!("model = {WRONG_TYPE}"))?.is_err(), "the control failed: anything loads");
    let taken = survey.try_examples()?;
    survey.enter("", &taken)?;
    Ok(without_loose_links(&survey.inventory))
}

struct Survey<'lab> {
    lab: &'lab Lab<'lab>,
    server: Server<'lab>,
    inventory: Inventory,
}

impl Survey<'_> {
    /// The config as Codex understands it, or why it is refused.
    fn load(&self, text: &str) -> Result<Result<Value, String>> {
        fs::write(config::path(self.lab.home()), text)?;
        match self.server.call("config/read", json!({})) {
            Ok(mut answer) => Ok(Ok(answer["config"].take())),
            Err(error) if error.to_string().starts_with("app-server refused") => Ok(Err(error.to_string())),
            Err(error) => Err(error),
        }
    }

    /// Adds a setting and the tables that it is in, and returns the owner of its values.
    fn add(&mut self, path: &str) -> String {
        let (owner, key) = match path.rsplit_once('.') {
            Some((table, key)) => (self.add(table), key),
            None => (ROOT.to_owned(), path),
        };
        let link = format!("{ROOT} {path}");
        self.inventory.add_with(&owner, ItemKind::Setting, key, &link);
        link
    }

    /// Adds the examples that are neither refused nor skipped. Returns, for each key, whether any was.
    fn try_examples(&mut self) -> Result<BTreeMap<&'static str, bool>> {
        let (mut taken, mut known) = (BTreeMap::new(), BTreeMap::new());
        for paragraph in EXAMPLES.split("\n\n") {
            let lines = || paragraph.lines().filter(|line| !line.starts_with('#'));
            for line in lines() {
                let (path, value) =
                    line.trim_end_matches(GIVEN).split_once(" = ").context("an example has no value")?;
                let others = lines().filter(|other| other.ends_with(GIVEN) && *other != line);
                let given = Vec::from_iter(others).join("\n");
                let loads =
                    |value| Ok::<_, anyhow::Error>(self.load(&format!("{given}\n{path} = {value}"))?.is_ok());
                if !known.contains_key(path) {
                    known.insert(path, !loads(WRONG_TYPE)?);
                }
                let is_taken = known[path] && loads(value)?;
                *taken.entry(path).or_default() |= is_taken;
                if is_taken {
                    let owner = self.add(path);
                    self.inventory.add(&owner, ItemKind::Value, value.trim_matches('"'));
                }
            }
        }
        Ok(taken)
    }

    /// Adds the keys that Codex reports for an empty table, and what it takes for each.
    fn enter(&mut self, table: &str, taken: &BTreeMap<&str, bool>) -> Result<()> {
        let text = if table.is_empty() { String::new() } else { format!("[{table}]") };
        // A table with a required key is left to the examples.
        let Ok(config) = self.load(&text)? else { return Ok(()) };
        let read = table.split_terminator('.').fold(&config, |table, key| &table[key]);
        for (key, default) in read.as_object().into_iter().flatten() {
            let path = format!("{table}.{key}").trim_start_matches('.').to_owned();
            if taken.get(&*path) == Some(&false) {
                continue;
            }
            let owner = self.add(&path);
            if default.is_boolean() || default.is_number() || NOT_ENTERED.contains(&&*path) {
                continue;
            }
            let refusal = self.load(&format!("{path} = {UNKNOWN_WORD}"))?.err().unwrap_or_default();
            if refusal.is_empty() {
                // Free text has no link, so that a list of choices which became it has lost nothing.
                self.inventory.0.retain(|item| item.detail != owner);
                self.inventory.add(format!("{ROOT} {table}").trim_end(), ItemKind::Setting, key);
            } else if refusal.contains("expected struct") {
                self.enter(&path, taken)?;
            } else if let Some((_, choices)) = refusal.split_once("unknown variant") {
                let choices = choices.split("\\n").next().unwrap_or_default();
                // A choice can still be parsed, only to be refused with advice.
                for choice in choices.split('`').skip(3).step_by(2) {
                    if self.load(&format!("{path} = \"{choice}\""))?.is_ok() {
                        self.inventory.add(&owner, ItemKind::Value, choice);
                    }
                }
            }
        }
        Ok(())
    }
}
