//! Whether the binary takes what `deploy` writes.

use anyhow::Result;
use pinspike_contract::Operation;
use pinspike_lab::{Check, Lab, Observation, Spike, UnderTest, agree, demand};

use super::profile::{Deployable, deploy_profile};
use crate::hooks::Hooks;
use crate::hooks::loggers::{logged, logger};

const INSTRUCTION: &str = "Sign every answer with a heron.";

pub fn spike() -> Spike {
    let question = "Does the binary list our servers, run our hooks and read our instructions?";
    let check = Check::guarantee("deploy.accepted", &[Operation::Deploy], question)
        .why("A CLI passes over a hooks file that it cannot parse, and may not start with a bad server.");
    Spike::proof(check, accepted).needs::<Hooks>()
}

fn accepted(lab: &Lab, provider: &UnderTest) -> Result<Observation> {
    lab.write(lab.root().join("segment.md"), INSTRUCTION)?;
    let profile = format!(
        "segments = ['segment.md']\n\
         hooks = [{{ event = 'UserPromptSubmit', command = '{}' }}]\n\
         mcp_servers.docs = {{ command = 'true', args = ['a \"b\"', 'é'], env.TOKEN = 'made-up' }}",
        logger("ours")
    );
    deploy_profile(lab, provider, &profile)?;

    agree(
        "the servers that the binary lists",
        &vec!["docs".to_owned()],
        &(lab.part::<Deployable>()?.listed_servers)(lab)?,
    )?;
    let request = (lab.part::<Hooks>()?.hooked_turn)(lab, "hello", Vec::new())?;
    demand(request.mentions(INSTRUCTION), "the segment did not reach the model")?;
    demand(!logged(lab, "ours")?.is_empty(), "our hook did not run")?;
    Ok(Observation::holds()
        .citing("seen", "the server in its list, the hook's payload, and the segment in the request"))
}
