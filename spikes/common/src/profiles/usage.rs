//! Metering a real history whose true totals the stand-in knows.

use anyhow::{Context, Result};
use pinspike_contract::Operation;
use pinspike_lab::samples::Metered;
use pinspike_lab::{Check, Lab, Observation, Spike};

pub fn spike() -> Spike {
    let question =
        "Does `usage` equal what the stand-in served, through resumes, retries, forks and the like?";
    let check = Check::guarantee("usage.totals", &[Operation::Usage], question)
        .why("No simple sum is right on all of them. Title requests are left out, since they reach no file.");
    Spike::new(check, totals)
}

fn totals(lab: &Lab) -> Result<Observation> {
    let mut events = Vec::new();
    (lab.stage().profile_samples().history)(lab, &mut |event| {
        events.push(event);
        lab.meters_as(lab.home(), lab.model().served()).with_context(|| format!("after {event}"))
    })?;
    let served = lab.model().served();
    lab.keep_fixture("usage", &Metered { served, files: lab.recorded_files(&lab.transcripts())? })?;
    Ok(Observation::holds().citing("metered after", events.join("; ")))
}
