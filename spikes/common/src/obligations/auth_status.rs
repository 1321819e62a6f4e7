//! `auth.status`: the status command's recorded output, replayed by a fake CLI.

use anyhow::{Context, Result};
use pinspike_contract::Operation;
use pinspike_lab::fixture::StatusShape;
use pinspike_lab::{Check, Lab, Observation, Spike, agree, not_applicable};
use pinspike_rig::fake::Rule;

pub fn spike() -> Spike {
    let check = Check::obligation("auth.status", &[Operation::Status], "Does every recorded status shape parse to the right answer?")
        .why("A host that takes damaged credentials for a logout, or a warning for a login, sends its user the wrong way.");
    Spike::new(check, auth_status)
}

fn auth_status(lab: &Lab) -> Result<Observation> {
    let auth = lab.provider().auth().ok_or_else(|| not_applicable("login status"))?;
    let shapes: Vec<StatusShape> = lab.fixture("status")?;
    for shape in &shapes {
        lab.fake([Rule::replaying(&shape.arguments, &shape.output)])?;
        let status = auth.status(&lab.cli()).context(shape.case.clone())?;
        agree(format!("the CLI {}", shape.output.summary()), &shape.state, &status.state)
            .context(shape.case.clone())?;
    }
    Ok(Observation::holds()
        .citing("shapes", Vec::from_iter(shapes.iter().map(|shape| shape.case.as_str())).join(", ")))
}
