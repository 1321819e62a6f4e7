//! The settings that Claude Code loads: its own schema of them, and settings as people write them.

use anyhow::{Context, Result, ensure};
use pinspike_lab::{Inventory, ItemKind, Lab};
use pinspike_spikes_common::surface::Settings;
use pinspike_spikes_common::surface::schema::{Flow, SchemaReader};
use serde_json::Value;

use super::control;

pub static SETTINGS: Settings = Settings(settings);

const ROOT: &str = "settings.json";
const EXAMPLES: &str = include_str!("config-examples.json");

/// A built-in skill whose text has the schema.
const SKILL: &str = "/update-config";
const SCHEMA_START: &str = "{\n  \"$schema\": \"https://json-schema.org/";

fn settings(lab: &Lab) -> Result<Inventory> {
    let marker = "list the settings";
    let turn = lab.model().on(marker, []);
    lab.run_ok(lab.command().args(["--print", &format!("{SKILL} {marker}")]))?;
    let request = turn.answered()?;
    let text = request.user_texts().find_map(|text| Some(&text[text.find(SCHEMA_START)?..]));
    let schema = serde_json::Deserializer::from_str(text.unwrap_or_default()).into_iter::<Value>().next();
    let mut schema = schema.with_context(|| format!("{SKILL} gave the model no schema"))??;
    drop_internal(&mut schema);
    let mut reader = SchemaReader::new(&schema);
    reader.read(&schema, ROOT, Flow::Config);
    add_values(&mut reader.inventory, "", &loaded_examples(lab)?);
    Ok(reader.inventory)
}

/// Later releases leave the settings that are marked internal out of the schema, and still take them.
fn drop_internal(schema: &mut Value) {
    let is_internal =
        |field: &Value| field["description"].as_str().is_some_and(|text| text.starts_with("@internal"));
    match schema {
        Value::Object(keys) => {
            keys.retain(|_, inner| !is_internal(inner));
            keys.values_mut().for_each(drop_internal);
        }
        Value::Array(entries) => entries.iter_mut().for_each(drop_internal),
        _ => {}
    }
}

/// What is left of the examples once they load. One refused setting can make it skip a whole file, so
/// they are tried again without each that it names.
fn loaded_examples(lab: &Lab) -> Result<Value> {
    let mut examples: Value = serde_json::from_str(EXAMPLES)?;
    loop {
        let file = lab.root().join("examples.json");
        lab.write(&file, examples.to_string())?;
        let [answer] = control::ask(lab, &["--settings", &file.to_string_lossy()], ["get_settings"])?;
        let mut sources = answer["sources"].as_array().into_iter().flatten();
        if let Some(source) = sources.find(|source| source["source"] == "flagSettings") {
            return Ok(source["settings"].clone());
        }
        let before = examples.clone();
        for error in answer["errors"].as_array().into_iter().flatten() {
            remove(&mut examples, error["path"].as_str().unwrap_or_default());
        }
        ensure!(examples != before, "the examples were skipped, with these errors: {}", answer["errors"]);
    }
}

/// Removes the innermost key on a dotted path.
fn remove(settings: &mut Value, path: &str) {
    let (key, rest) = path.split_once('.').unwrap_or((path, ""));
    match settings.get_mut(key) {
        Some(inner) if inner.get(rest.split('.').next().unwrap_or_default()).is_some() => remove(inner, rest),
        _ => drop(settings.as_object_mut().map(|keys| keys.remove(key))),
    }
}

fn add_values(inventory: &mut Inventory, path: &str, value: &Value) {
    let owner = format!("example {ROOT} {}", path.trim_start_matches('.'));
    match value {
        Value::Object(keys) => {
            keys.iter().for_each(|(key, inner)| add_values(inventory, &format!("{path}.{key}"), inner));
        }
        Value::Array(entries) => entries.iter().for_each(|entry| add_values(inventory, path, entry)),
        Value::String(text) => inventory.add(&owner, ItemKind::Value, text),
        other => inventory.add(&owner, ItemKind::Value, &other.to_string()),
    }
}
