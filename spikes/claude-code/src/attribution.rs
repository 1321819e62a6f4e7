//! The lines with which Claude Code signs commits, and switching them off.

use anyhow::{Context, Result};
use pinspike_contract::{Operation, Scrubber, Seed, Spawn};
use pinspike_lab::{Check, Lab, Observation, ProviderError, Spike, UnderTest, demand};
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
    let question =
        "Is the `Claude-Session:` trailer of a remote session scrubbed, and switched off by `seed`?";
    let link =
        Check::guarantee("attribution.session-link", &[Operation::Describe, Operation::Seed], question)
            .why("It has a switch of its own, and puts a link to the conversation in each commit.");
    vec![Spike::proof(attribution, attribution_off), Spike::proof(link, session_link)]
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

fn session_link(lab: &Lab, provider: &UnderTest) -> Result<Observation> {
    let trailer = |prompt| {
        let mut command = lab.command();
        command
            .env("CLAUDE_CODE_ENTRYPOINT", "remote")
            .env("CLAUDE_CODE_REMOTE_SESSION_ID", "session_01MadeUp");
        let body = lab.headless_as(&mut command, &[], prompt, Vec::new())?.request()?.body.to_string();
        let line = body.find("Claude-Session: ").and_then(|start| body[start..].split(['\\', '"']).next());
        anyhow::Ok(line.map(str::to_owned))
    };
    let line =
        trailer("before seeding")?.context("even before seeding, the model is told of no such trailer")?;
    let scrubber = Scrubber::union([&provider.describe()]).map_err(ProviderError::from)?;
    demand(scrubber.matches(&line), format!("no pattern matches {line:?}"))?;
    provider.seed(&Seed::new(lab.workspace()))?;
    demand(trailer("after seeding")?.is_none(), "the model is still told to add the trailer")?;
    Ok(Observation::holds().citing("before seeding", line))
}
