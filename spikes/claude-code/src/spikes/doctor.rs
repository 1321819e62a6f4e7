//! Whether `doctor` finds the faults that the binary does.

use anyhow::Result;
use pinspike_contract::Operation;
use pinspike_lab::{Check, Lab, Observation, Sight, Spike, agree, not_applicable};
use serde_json::json;

use crate::home::{self, SETTINGS, STATE, hook_group};
use crate::samples::listed_servers;

const EVENTS: [&str; 2] = ["SessionEnd", "BeforeLunch"];

pub fn spikes() -> Vec<Spike> {
    let question =
        "Does `doctor` name just the servers that the binary skips, and the events that it warns of?";
    let check = Check::guarantee("doctor.agrees", &[Operation::Doctor], question)
        .why("A bad server is skipped without a word, and an unknown event stops every session at a dialog.");
    vec![Spike::new(check, agrees)]
}

fn agrees(lab: &Lab) -> Result<Observation> {
    let deployer = lab.provider().deployer().ok_or_else(|| not_applicable("doctor"))?;
    let servers = [
        ("sound", json!({ "command": "true", "args": ["1"] })),
        ("numeric", json!({ "command": "true", "args": [1] })),
        ("typeless", json!({ "url": lab.model().url() })),
    ];
    lab.trust(lab.workspace())?;
    for (name, server) in &servers {
        home::edit(lab, STATE, |state| state["mcpServers"][name] = server.clone())?;
    }
    for event in EVENTS {
        home::edit(lab, SETTINGS, |settings| settings["hooks"][event] = json!([hook_group("true")]))?;
    }
    let problems = deployer.doctor(&lab.cli(), None)?.problems.join("\n");

    let (listed, tui) = (listed_servers(lab)?, lab.launch(lab.command())?);
    lab.wait("a dialog or the composer", || (tui.sight() != Sight::Starting).then_some(()))?;
    let names = servers.iter().map(|(name, _)| *name);
    let skipped = names.clone().filter(|name| !listed.iter().any(|loaded| loaded == name));
    let warned = EVENTS.into_iter().filter(|event| tui.screen().contains(&format!("hooks.{event}")));
    let faulty: Vec<_> = skipped.chain(warned).collect();
    agree(&problems, &faulty, &names.chain(EVENTS).filter(|name| problems.contains(name)).collect())?;
    Ok(Observation::holds()
        .citing("both name", faulty.join(", "))
        .control(!listed.is_empty(), "a sound server is listed"))
}
