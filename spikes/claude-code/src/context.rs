//! Which instructions reach the model.

use anyhow::Result;
use pinspike_contract::{Operation, Seed};
use pinspike_lab::{Check, Lab, Observation, Spike, UnderTest, demand};
use pinspike_rig::model::Request;

pub fn spikes() -> Vec<Spike> {
    let files = [
        Check::fact("context.local", "Is CLAUDE.local.md read?")
            .why("It is how a host gives instructions and leaves the repository's own alone.")
            .informs(Operation::Seed),
        Check::fact("context.agents", "Is an AGENTS.md read, when it is the only such file?")
            .why("A repository that was set up for another agent has no other."),
        Check::fact("context.agents-beside-local", "And beside a CLAUDE.local.md?")
            .why("Seeding a context can take the repository's own instructions from the model.")
            .informs(Operation::Seed),
    ];
    let question = "Does a repository's AGENTS.md still reach the model once `seed` has written a context?";
    let both = Check::guarantee("context.keeps-agents", &[Operation::Seed], question)
        .why("The context file would hide it, and nothing says so.");
    vec![Spike::facts(files, instruction_files), Spike::proof(both, context_beside_agents)]
}

fn instruction_files(lab: &Lab) -> Result<()> {
    let (agents, local) = ("marker-in-agents", "marker-in-local");
    lab.write(lab.workspace().join("AGENTS.md"), agents)?;
    let alone = lab.headless(&[], "what do you know", Vec::new())?.request()?;
    lab.write(lab.workspace().join("CLAUDE.local.md"), local)?;
    let both = lab.headless(&[], "and what now", Vec::new())?.request()?;

    let seen = |request: &Request, marker| Observation::whether(request.mentions(marker), "read", "ignored");
    lab.observe("context.local", || {
        Ok(seen(&both, local).control("the prompt", both.mentions("and what now")))
    });
    lab.observe("context.agents", || {
        Ok(seen(&alone, agents).control("CLAUDE.local.md", both.mentions(local)))
    });
    lab.observe("context.agents-beside-local", || {
        Ok(seen(&both, agents).control("CLAUDE.local.md", both.mentions(local)))
    });
    Ok(())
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
