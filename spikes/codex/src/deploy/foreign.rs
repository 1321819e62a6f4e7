//! Whether the binary keeps running what was there before a deploy.

use std::fs;

use anyhow::{Context, Result};
use pinspike_contract::Operation;
use pinspike_lab::{Check, Lab, Observation, Spike, UnderTest, agree, demand};
use pinspike_spikes_common::deploy::deploy_profile;
use pinspike_spikes_common::hooks::loggers::{logged, logger};
use serde_json::{Value, json};

use crate::hooks::setup::{self, group};
use crate::rollout::text;

pub fn spikes() -> Vec<Spike> {
    let guarantee = |id, question| Check::guarantee(id, &[Operation::Deploy], question);
    vec![
        Spike::proof(
            guarantee(
                "deploy.keeps-trust",
                "Do foreign approved hooks still run after ours are added, changed and removed?",
            )
            .why("Approval goes by position, so a careless merge switches off the user's own guards."),
            keeps_trust,
        ),
        Spike::proof(
            guarantee(
                "deploy.after-mcp-add",
                "Does `deploy` still tell our servers from the user's after `codex mcp add`?",
            )
            .why("That command rewrites every server, and drops the comments that tools mark theirs with."),
            after_mcp_add,
        ),
    ]
}

/// A profile with one `Stop` hook for each of these loggers.
fn stop_hooks(names: &[&str]) -> String {
    let hooks: Vec<_> =
        names.iter().map(|name| format!("{{ event = 'Stop', command = '{}' }}", logger(name))).collect();
    format!("hooks = [{}]", hooks.join(", "))
}

/// The binary's list of servers: each name, with its arguments.
fn servers(lab: &Lab) -> Result<Value> {
    let output = lab.run(lab.command().args(["mcp", "list", "--json"]))?;
    demand(output.success(), format!("Codex no longer takes its config: `mcp list` {}", output.summary()))?;
    let listed: Vec<Value> = serde_json::from_str(&output.stdout)?;
    Ok(listed.iter().map(|server| (text(server, "name"), server["transport"]["args"].clone())).collect())
}

pub fn listed_servers(lab: &Lab) -> Result<Vec<String>> {
    Ok(servers(lab)?.as_object().into_iter().flat_map(|servers| servers.keys().cloned()).collect())
}

fn keeps_trust(lab: &Lab, provider: &UnderTest) -> Result<Observation> {
    let server = setup::approved(lab, json!({ "Stop": [group(&logger("above"))] }))?;
    deploy_profile(lab, provider, &stop_hooks(&["removed", "changed", "kept"]))?;
    let mut file: Value = serde_json::from_slice(&fs::read(setup::path(lab))?)?;
    file["hooks"]["Stop"].as_array_mut().context("the Stop hooks are gone")?.push(group(&logger("below")));
    lab.write(setup::path(lab), file.to_string())?;
    setup::approve(lab, &server)?;

    deploy_profile(lab, provider, &stop_hooks(&["kept", "replacement"]))?;
    server.session("hello", [])?;
    let mut ran = Vec::new();
    for name in ["above", "removed", "changed", "replacement", "kept", "below"] {
        ran.extend(logged(lab, name)?.iter().map(|_| name));
    }
    agree("the hooks that ran after the second deploy", &vec!["above", "kept", "below"], &ran)?;
    Ok(Observation::holds()
        .citing("ran", "the user's hooks above and below ours, and our unchanged one")
        .citing("did not run", "our changed hook, which was not approved again"))
}

fn after_mcp_add(lab: &Lab, provider: &UnderTest) -> Result<Observation> {
    let docs = |argument| {
        format!(
            "mcp_servers.docs = {{ command = 'true', args = ['{argument}'], env.A = 'b', tool_timeout_sec = 5 }}"
        )
    };
    let both = format!("{}\nmcp_servers.dropped = {{ command = 'true' }}", docs("old"));
    deploy_profile(lab, provider, &both)?;
    lab.run_ok(lab.command().args(["mcp", "add", "theirs", "--", "true", "their own"]))?;

    deploy_profile(lab, provider, &docs("new"))?;
    agree(
        "the servers that Codex lists",
        &json!({ "docs": ["new"], "theirs": ["their own"] }),
        &servers(lab)?,
    )?;
    agree(
        "the files changed by one more deploy",
        &Vec::new(),
        &deploy_profile(lab, provider, &docs("new"))?.changed,
    )?;
    Ok(Observation::holds().citing("mcp list", "ours changed, ours removed, and the user's as it was"))
}
