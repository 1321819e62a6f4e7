//! `catalog.probe`: the recorded catalog, and every way in which asking for it can fail.

use std::time::Duration;

use anyhow::{Context, Result};
use pinspike_contract::{Model, ModelSource, Models, Operation};
use pinspike_lab::{Check, Lab, Observation, Spike, UnderTest, agree, demand};
use pinspike_rig::fake::{Act, Rule};
use serde::{Deserialize, Serialize};

use crate::processes::demand_no_process;

/// What the CLI printed when asked for its models, and what that means. The fixture `catalog`.
#[derive(Debug, Serialize, Deserialize)]
pub struct RecordedCatalog {
    pub arguments: Vec<String>,
    pub stdout: String,
    pub models: Vec<Model>,
}

/// Short, since nothing comes of waiting for a fake that hangs.
const PATIENCE_FOR_A_HANG: Duration = Duration::from_millis(100);

pub(crate) fn spike() -> Spike {
    let question = "Is a good probe used, and does a missing, hanging, failing, oversized or malformed one give the marked fallback?";
    let check = Check::obligation("catalog.probe", &[Operation::Models], question)
        .why("A model picker must neither hang nor pass off a built-in list as the binary's.");
    Spike::proof(check, probe)
}

fn probe(lab: &Lab, provider: &UnderTest) -> Result<Observation> {
    let RecordedCatalog { arguments, stdout, models } = lab.fixture("catalog")?;
    let patience = lab.deadline();
    let good = Act::Stdout(stdout.clone());

    lab.fake([Rule::new(&arguments, [good.clone()])])?;
    agree(
        "the recorded catalog",
        &Models { source: ModelSource::Probe, models },
        &provider.models(patience)?,
    )?;

    let missing = lab.cli().with_program(lab.root().join("missing").to_string_lossy());
    let fallback = provider.on(missing).models(patience).context("a missing binary")?;
    agree("a missing binary", &ModelSource::Fallback, &fallback.source)?;
    demand(!fallback.models.is_empty(), "the fallback names no model")?;

    for (case, acts, patience) in [
        ("a probe that hangs", vec![Act::Hang], PATIENCE_FOR_A_HANG),
        ("a good answer with a failing exit status", vec![good.clone(), Act::Exit(1)], patience),
        ("output without end", vec![good, Act::Flood], patience),
        ("half an answer", vec![Act::Stdout(stdout.chars().take(stdout.len() / 2).collect())], patience),
        ("JSON of another shape", vec![Act::Stdout("{}".into())], patience),
    ] {
        lab.fake([Rule::new(&arguments, acts)])?;
        agree(case, &fallback, &provider.models(patience).context(case)?)?;
        demand_no_process(lab).context(case)?;
    }
    Ok(Observation::holds()
        .citing("fallback", Vec::from_iter(fallback.models.iter().map(|model| &*model.slug)).join(", ")))
}
