//! The models that Codex is shipped with.

use anyhow::{Context, Result};
use pinspike_lab::{Inventory, ItemKind, Lab};
use pinspike_spikes_common::surface::Catalog;
use serde_json::Value;

pub static CATALOG: Catalog = Catalog(models);

/// The keys of an entry that change what a host sees. Most of the others are the vendor's prompts.
const DEFAULTS: [&str; 5] =
    ["default_reasoning_level", "default_reasoning_summary", "context_window", "tool_mode", "visibility"];

fn models(lab: &Lab) -> Result<Inventory> {
    let printed: Value =
        serde_json::from_str(&lab.run_ok(lab.command().args(["debug", "models", "--bundled"]))?)?;
    let entries = printed["models"].as_array().context("`debug models` printed no list")?;
    let text = |value: &Value| value.as_str().map_or_else(|| value.to_string(), str::to_owned);
    let mut inventory = Inventory::default();
    for entry in entries {
        let slug = text(&entry["slug"]);
        let owner = format!("model {slug}");
        inventory.add_with("catalog", ItemKind::Model, &slug, &owner);
        for level in entry["supported_reasoning_levels"].as_array().into_iter().flatten() {
            inventory.add(&owner, ItemKind::Value, &text(&level["effort"]));
        }
        DEFAULTS
            .iter()
            .for_each(|key| inventory.add_with(&owner, ItemKind::Default, key, &text(&entry[key])));
    }
    let listed = entries.iter().filter(|entry| entry["visibility"] == "list");
    let first = listed.min_by_key(|entry| entry["priority"].as_i64()).context("no model is listed")?;
    inventory.add_with("catalog", ItemKind::Default, "model", &text(&first["slug"]));
    Ok(inventory)
}
