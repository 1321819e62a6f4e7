//! Which instructions reach the model: the workspace's files, and the one about attribution.

use anyhow::Result;
use pinspike_contract::{Operation, Seed, Spawn};
use pinspike_lab::{Check, Lab, Observation, Spike, demand};
use pinspike_rig::model::Request;
use pinspike_spikes_common::sessions::spawn_in;

use crate::turns::print;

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
    let question = "After `seed`, is the model no longer told to add a trailer, in a linked worktree too?";
    let attribution = Check::guarantee("attribution.off", &[Operation::Seed, Operation::Argv], question)
        .why("A line that is never written need not be scrubbed.");
    let question = "Does a repository's AGENTS.md still reach the model once `seed` has written a context?";
    let both = Check::guarantee("context.keeps-agents", &[Operation::Seed], question)
        .why("The context file would hide it, and nothing says so.");
    vec![
        Spike::shared(files, instruction_files),
        Spike::new(both, context_beside_agents),
        Spike::new(attribution, attribution_off),
    ]
}

fn instruction_files(lab: &Lab) -> Result<()> {
    let (agents, local) = ("marker-in-agents", "marker-in-local");
    lab.write(lab.workspace().join("AGENTS.md"), agents)?;
    let alone = print(lab, &[], "what do you know", Vec::new())?;
    lab.write(lab.workspace().join("CLAUDE.local.md"), local)?;
    let both = print(lab, &[], "and what now", Vec::new())?;

    let seen = |request: &Request, marker| {
        let read = request.mentions(marker);
        Observation::either(read, "read", "ignored")
            .citing("request", format!("{} {marker}", if read { "has" } else { "lacks" }))
    };
    let control = "the same search finds the text of CLAUDE.local.md";
    lab.observe("context.local", || {
        Ok(seen(&both, local).control(!alone.mentions(local), "without the file, the marker is absent"))
    });
    lab.observe("context.agents", || Ok(seen(&alone, agents).control(both.mentions(local), control)));
    lab.observe("context.agents-beside-local", || {
        Ok(seen(&both, agents).control(both.mentions(local), control))
    });
    Ok(())
}

fn context_beside_agents(lab: &Lab) -> Result<Observation> {
    let (agents, context) = ("marker-in-agents", "marker-from-the-host");
    lab.write(lab.workspace().join("AGENTS.md"), agents)?;
    lab.provider().seed(&lab.cli(), &Seed { context: Some(context.into()), ..Seed::new(lab.workspace()) })?;
    let request = print(lab, &[], "what do you know", Vec::new())?;
    for marker in [agents, context] {
        demand(request.mentions(marker), format!("the request lacks {marker}"))?;
    }
    Ok(Observation::holds().citing("request", "has the text of both files"))
}

fn attribution_off(lab: &Lab) -> Result<Observation> {
    let instructs = |request: &Request| request.mentions("noreply@anthropic.com");
    let before = print(lab, &[], "before seeding", Vec::new())?;
    let worktree = lab.linked_worktree("linked")?;
    lab.provider().seed(&lab.cli(), &Seed::new(&worktree))?;
    let turn = lab.model().reply("after seeding", "Heard.");
    spawn_in(lab, &worktree, &Spawn { prompt: Some("after seeding".into()), ..Spawn::default() }, &turn)?;
    demand(!instructs(&*turn.started()?), "the request still has the co-author's address")?;
    Ok(Observation::holds()
        .citing("request", "no co-author's address")
        .control(instructs(&before), "before seeding, the request has it"))
}
