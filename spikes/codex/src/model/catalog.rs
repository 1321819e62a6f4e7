//! The binary's model catalog.

use anyhow::{Context, Result};
use pinspike_contract::{Model, ModelSource, Models, Operation};
use pinspike_lab::{Check, Lab, Observation, Spike, UnderTest, agree};
use pinspike_spikes_common::catalog::RecordedCatalog;
use serde_json::{Value, json};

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
    let hidden = Check::fact("model.auto-review", "How does `debug models` show `codex-auto-review`?")
        .why("A picker that shows every entry offers a model that is not meant for sessions.")
        .informs(Operation::Models);
    let question = "Does `models` give the binary's listed models, with the one it really uses first?";
    let agrees = Check::guarantee("model.catalog", &[Operation::Models], question)
        .why("A host's picker and its default come from this list.");
    vec![Spike::fact(hidden, auto_review), Spike::proof(agrees, catalog)]
}

fn entries(lab: &Lab) -> Result<Vec<Value>> {
    let printed: Value = serde_json::from_str(&lab.run_ok(lab.command().args(ARGUMENTS))?)?;
    printed["models"].as_array().cloned().context("`debug models` printed no list")
}

fn is_listed(entry: &Value) -> bool {
    entry["visibility"] == "list"
}

fn auto_review(lab: &Lab) -> Result<Observation> {
    let entries = entries(lab)?;
    Ok(match entries.iter().find(|entry| entry["slug"] == "codex-auto-review") {
        Some(entry) => Observation::seen(if is_listed(entry) { "listed" } else { "hidden" })
            .citing("debug models", format!("visibility = {}", entry["visibility"])),
        None => Observation::whether(false, "listed", "absent")
            .control("other models", entries.iter().any(is_listed)),
    })
}

fn catalog(lab: &Lab, provider: &UnderTest) -> Result<Observation> {
    let entries = entries(lab)?;
    let mut listed: Vec<_> = entries.iter().filter(|entry| is_listed(entry)).collect();
    listed.sort_by_key(|entry| entry["priority"].as_i64());
    let models: Vec<_> = listed.into_iter().map(model).collect();
    let trimmed: Vec<Value> = entries
        .iter()
        .map(|entry| KEPT_IN_FIXTURE.iter().map(|key| (*key, entry[key].clone())).collect())
        .collect();
    let (arguments, stdout) = (ARGUMENTS.map(String::from).into(), json!({"models": trimmed}).to_string());
    lab.keep_fixture("catalog", &RecordedCatalog { arguments, stdout, models: models.clone() })?;

    let answer = provider.models(lab.deadline())?;
    agree("`debug models`", &Models { source: ModelSource::Probe, models }, &answer)?;
    let request = lab.headless(&[], "take one turn", Vec::new())?.request()?;
    agree("the default model", &Some(request.model()), &answer.models.first().map(|model| &*model.slug))?;
    Ok(Observation::holds()
        .citing("models", Vec::from_iter(answer.models.iter().map(|model| &*model.slug)).join(", ")))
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
