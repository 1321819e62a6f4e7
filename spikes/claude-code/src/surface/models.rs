//! The models that Claude Code offers to a host.

use anyhow::Result;
use pinspike_lab::{Inventory, ItemKind, Lab};
use pinspike_spikes_common::surface::{Catalog, without_loose_links};
use serde_json::Value;

use super::control;

pub static CATALOG: Catalog = Catalog(models);

fn models(lab: &Lab) -> Result<Inventory> {
    let [offered, settings] = control::ask(lab, &[], ["initialize", "get_settings"])?;
    let mut inventory = Inventory::default();
    let mut add_default = |owner: &str, holder: &Value, key| {
        holder[key]
            .as_str()
            .into_iter()
            .for_each(|value| inventory.add_with(owner, ItemKind::Default, key, value));
    };
    let models = offered["models"].as_array().into_iter().flatten();
    let models = Vec::from_iter(models.filter_map(|model| Some((model["value"].as_str()?, model))));
    ["model", "effort"].into_iter().for_each(|key| add_default("catalog", &settings["applied"], key));
    models.iter().for_each(|(name, model)| add_default(&format!("model {name}"), model, "resolvedModel"));
    for (name, model) in models {
        let owner = format!("model {name}");
        inventory.add_with("catalog", ItemKind::Model, name, &owner);
        let efforts = model["supportedEffortLevels"].as_array().into_iter().flatten();
        efforts.filter_map(Value::as_str).for_each(|effort| inventory.add(&owner, ItemKind::Value, effort));
    }
    Ok(without_loose_links(&inventory))
}
