//! The lines with which Claude Code signs commits, and switching them off.

use anyhow::Result;
use pinspike_contract::{Operation, Seed, Spawn};
use pinspike_lab::{Check, Lab, Observation, Spike, UnderTest, demand};
use pinspike_rig::model::Request;
use pinspike_spikes_common::scrub::Attribution;
use pinspike_spikes_common::spawn::spawn_in;

pub static ATTRIBUTION: Attribution = Attribution {
    lines: &[
        "Co-Authored-By: Claude <noreply@anthropic.com>",
        "  Co-authored-by: Claude Opus 4.8 (1M context) <noreply@anthropic.com> ",
        "Co-authored-by: claude[bot] <1+claude[bot]@users.noreply.example.com>",
        "🤖 Generated with [Claude Code](https://example.com)",
        "Generated with Claude Code",
    ],
    lookalikes: &[
        "Teach the parser about Claude Code transcripts",
        "Co-authored-by: Claude <claude@example.com>",
        "Co-authored-by: A Person <person@anthropic.com>",
        "Co-authored-by: A Person <noreply@anthropic.com.example>",
        "Fix the table that was generated with Claude Code",
    ],
};

pub fn spikes() -> Vec<Spike> {
    let question = "After `seed`, is the model no longer told to add a trailer, in a linked worktree too?";
    let attribution = Check::guarantee("attribution.off", &[Operation::Seed, Operation::Argv], question)
        .why("A line that is never written need not be scrubbed.");
    vec![Spike::proof(attribution, attribution_off)]
}

fn attribution_off(lab: &Lab, provider: &UnderTest) -> Result<Observation> {
    let instructs = |request: &Request| request.mentions("noreply@anthropic.com");
    let before = lab.headless(&[], "before seeding", Vec::new())?.request()?;
    let worktree = lab.linked_worktree("linked")?;
    provider.seed(&Seed::new(&worktree))?;
    let turn = lab.model().reply("after seeding", "Heard.");
    spawn_in(
        lab,
        provider,
        &worktree,
        &Spawn { prompt: Some("after seeding".into()), ..Spawn::default() },
        &turn,
    )?;
    demand(!instructs(&*turn.started()?), "the request still has the co-author's address")?;
    Ok(Observation::holds().citing("request", "no co-author's address").control(
        "before seeding",
        "instructed",
        if instructs(&before) { "instructed" } else { "not instructed" },
    ))
}
