//! Whether seeding keeps a repository's own instructions.

use anyhow::Result;
use pinspike_contract::{Operation, Seed};
use pinspike_lab::{Check, Lab, Observation, Spike, UnderTest, demand};

pub fn spikes() -> Vec<Spike> {
    let question = "Does a repository's AGENTS.md still reach the model once `seed` has written a context?";
    let both = Check::guarantee("context.keeps-agents", &[Operation::Seed], question)
        .why("The context file would hide it, and nothing says so.");
    vec![Spike::proof(both, context_beside_agents)]
}

fn context_beside_agents(lab: &Lab, provider: &UnderTest) -> Result<Observation> {
    let (agents, context) = ("marker-in-agents", "marker-from-the-host");
    lab.write(lab.workspace().join("AGENTS.md"), agents)?;
    provider.seed(&Seed { context: Some(context.into()), ..Seed::new(lab.workspace()) })?;
    let request = lab.headless(&[], "what do you know", Vec::new())?.request()?;
    for marker in [agents, context] {
        demand(request.mentions(marker), format!("the request lacks {marker}"))?;
    }
    Ok(Observation::holds().citing("request", "has the text of both files"))
}
