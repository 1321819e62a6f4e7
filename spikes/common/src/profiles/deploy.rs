//! Whether the binary takes what `deploy` writes.

use anyhow::Result;
use pinspike_contract::Operation;
use pinspike_lab::{Check, Lab, Observation, Spike, agree, demand};

use super::loggers::{heard, logger};

const INSTRUCTION: &str = "Sign every answer with a heron.";

pub fn spike() -> Spike {
    let question = "Does the binary list our servers, run our hooks and read our instructions?";
    let check = Check::guarantee("deploy.accepted", &[Operation::Deploy], question)
        .why("A CLI passes over a hooks file that it cannot parse, and may not start with a bad server.");
    Spike::new(check, accepted)
}

fn accepted(lab: &Lab) -> Result<Observation> {
    let samples = lab.stage().profile_samples();
    lab.write(lab.root().join("segment.md"), INSTRUCTION)?;
    let profile = format!(
        "segments = ['segment.md']\n\
         hooks = [{{ event = 'UserPromptSubmit', command = '{}' }}]\n\
         mcp_servers.docs = {{ command = 'true', args = ['a \"b\"', 'é'], env.TOKEN = 'made-up' }}",
        logger("ours")
    );
    lab.deploy(lab.home(), &profile, false)?;

    agree("the servers that the binary lists", &vec!["docs".to_owned()], &(samples.listed_servers)(lab)?)?;
    let request = (samples.hooked_turn)(lab, "hello", Vec::new())?;
    demand(request.mentions(INSTRUCTION), "the segment did not reach the model")?;
    demand(!heard(lab, "ours")?.is_empty(), "our hook did not run")?;
    Ok(Observation::holds()
        .citing("seen", "the server in its list, the hook's payload, and the segment in the request"))
}
