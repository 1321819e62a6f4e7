//! The binary's model catalog.

use anyhow::{Context, Result};
use pinspike_contract::{Model, ModelSource, Models, Operation};
use pinspike_lab::samples::RecordedCatalog;
use pinspike_lab::{Check, Lab, Observation, Spike, agree, not_applicable};
use serde_json::{Value, json};

use super::exec;

const ARGUMENTS: [&str; 2] = ["debug", "models"];

/// The rest of an entry is mostly the vendor's prompts.
const KEPT_IN_FIXTURE: [&str; 6] = [
    "slug",
    "visibility",
    "priority",
    "supported_in_api",
    "default_reasoning_level",
    "supported_reasoning_levels",
];

pub fn spikes() -> Vec<Spike> {
    let checks = [
        Check::fact("model.auto-review", "How does `debug models` show `codex-auto-review`?")
            .why("A picker that shows every entry offers a model that is not meant for sessions.")
            .informs(Operation::Models),
        Check::guarantee(
            "model.catalog",
            &[Operation::Models],
            "Does `models` give the binary's listed models, with the one it really uses first?",
        )
        .why("A host's picker and its default come from this list."),
    ];
    vec![Spike::shared(checks, catalog)]
}

fn catalog(lab: &Lab) -> Result<()> {
    let printed: Value = serde_json::from_str(&lab.run_ok(lab.command().args(ARGUMENTS))?)?;
    let entries = printed["models"].as_array().context("`debug models` printed no list")?;
    let mut listed: Vec<_> = entries.iter().filter(|entry| entry["visibility"] == "list").collect();
    listed.sort_by_key(|entry| entry["priority"].as_i64());

    lab.observe("model.auto-review", || {
        let seen = match entries.iter().find(|entry| entry["slug"] == "codex-auto-review") {
            Some(entry) => Observation::either(listed.contains(&entry), "listed", "hidden")
                .citing("debug models", format!("visibility = {}", entry["visibility"])),
            None => Observation::new("absent"),
        };
        Ok(seen.control(!listed.is_empty(), "other models are listed"))
    });
    lab.observe("model.catalog", || {
        let models: Vec<_> = listed.iter().map(|entry| model(entry)).collect();
        let trimmed: Vec<Value> = entries
            .iter()
            .map(|entry| KEPT_IN_FIXTURE.iter().map(|key| (*key, entry[key].clone())).collect())
            .collect();
        let stdout = json!({"models": trimmed}).to_string();
        lab.keep_fixture(
            "catalog",
            &RecordedCatalog {
                arguments: ARGUMENTS.map(String::from).into(),
                stdout,
                models: models.clone(),
            },
        )?;

        let catalog = lab.provider().catalog().ok_or_else(|| not_applicable("a model catalog"))?;
        let answer = catalog.models(&lab.cli(), lab.limits().time)?;
        agree("`debug models`", &Models { source: ModelSource::Probe, models }, &answer)?;
        let request = exec::request(lab, &[])?;
        agree("the default model", &Some(request.model()), &answer.models.first().map(|model| &*model.slug))?;
        Ok(Observation::holds()
            .citing("models", Vec::from_iter(answer.models.iter().map(|model| &*model.slug)).join(", ")))
    });
    Ok(())
}

fn model(entry: &Value) -> Model {
    let text = |value: &Value| value.as_str().map(str::to_owned);
    let levels = entry["supported_reasoning_levels"].as_array().into_iter().flatten();
    Model {
        slug: text(&entry["slug"]).unwrap_or_default(),
        efforts: levels.filter_map(|level| text(&level["effort"])).collect(),
        default_effort: text(&entry["default_reasoning_level"]),
    }
}
