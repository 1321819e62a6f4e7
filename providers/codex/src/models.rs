//! The models that the binary knows.

use std::time::Duration;

use pinspike_contract::{Catalog, Installation, Model, ModelSource, Models, Result};
use pinspike_kit::process::{self, Limits};
use serde::Deserialize;

use crate::Codex;

/// The effort of the fallback's models, and of a model that the catalog does not know.
pub(crate) const USUAL_EFFORT: &str = "medium";

/// One model in `debug models`.
#[derive(Deserialize)]
pub(crate) struct Entry {
    pub(crate) slug: String,
    pub(crate) default_reasoning_level: Option<String>,
    pub(crate) upgrade: Option<Upgrade>,
    #[serde(default)]
    supported_reasoning_levels: Vec<Level>,
    visibility: String,
    priority: i64,
}

/// The model to which Codex offers to switch, in a dialog.
#[derive(Deserialize)]
pub(crate) struct Upgrade {
    pub(crate) model: String,
}

#[derive(Deserialize)]
struct Level {
    effort: String,
}

impl Entry {
    pub(crate) fn is_listed(&self) -> bool {
        self.visibility == "list"
    }

    pub(crate) fn efforts(&self) -> Vec<String> {
        self.supported_reasoning_levels.iter().map(|level| level.effort.clone()).collect()
    }
}

impl Catalog for Codex {
    fn models(&self, cli: &Installation, limit: Duration) -> Result<Models> {
        let entries = match cli.deadline().filter(|deadline| *deadline <= limit) {
            Some(deadline) => probe(cli, deadline)?,
            // The caller has asked for the fallback after this long.
            None => probe(cli, limit).unwrap_or_default(),
        };
        let Some(entries) = entries else { return Ok(fallback()) };
        let listed = entries.into_iter().filter(Entry::is_listed).map(|entry| Model {
            efforts: entry.efforts(),
            slug: entry.slug,
            default_effort: entry.default_reasoning_level,
        });
        Ok(Models { source: ModelSource::Probe, models: listed.collect() })
    }
}

/// Every model, hidden ones too, by priority; `None` if none is listed, or on any failure but a timeout.
pub(crate) fn probe(cli: &Installation, time: Duration) -> Result<Option<Vec<Entry>>> {
    #[derive(Deserialize)]
    struct Answer {
        models: Vec<Entry>,
    }
    let mut command = cli.command();
    // Without a home, Codex answers only when asked for the catalog that it was built with.
    command.args(["debug", "models"]).args((!cli.home().exists()).then_some("--bundled"));
    let output = match process::run(&mut command, b"", Limits { time, ..Limits::default() }) {
        Err(error) if error.timed_out() => return Err(error),
        other => other.unwrap_or_default(),
    };
    let mut entries = serde_json::from_str(&output.stdout).map_or(Vec::new(), |Answer { models }| models);
    entries.sort_by_key(|entry| entry.priority);
    Ok((output.success() && entries.iter().any(Entry::is_listed)).then_some(entries))
}

/// From the catalog of 0.133.0.
fn fallback() -> Models {
    let model = |slug: &str| Model {
        slug: slug.to_owned(),
        efforts: ["low", "medium", "high", "xhigh"].map(str::to_owned).into(),
        default_effort: Some(USUAL_EFFORT.to_owned()),
    };
    Models { source: ModelSource::Fallback, models: vec![model("gpt-5.5"), model("gpt-5.4-mini")] }
}
