//! Whether `doctor` finds the faults that the binary does.

use anyhow::{Result, ensure};
use pinspike_contract::Operation;
use pinspike_lab::{Check, Lab, Observation, ScreenState, Spike, UnderTest, agree};
use serde_json::json;

use crate::deploy::listed_servers;
use crate::home::{self, SETTINGS, STATE, hook_group};

const EVENTS: [&str; 2] = ["SessionEnd", "BeforeLunch"];

pub fn spikes() -> Vec<Spike> {
    let question =
        "Does `doctor` name just the servers that the binary skips, and the events that it warns of?";
    let check = Check::guarantee("doctor.agrees", &[Operation::Doctor], question)
        .why("A bad server is skipped without a word, and an unknown event stops every session at a dialog.");
    vec![Spike::proof(check, agrees)]
}

fn agrees(lab: &Lab, provider: &UnderTest) -> Result<Observation> {
    let servers = [
        ("sound", json!({ "command": "true", "args": ["1"] })),
        ("numeric", json!({ "command": "true", "args": [1] })),
        ("typeless", json!({ "url": lab.model().url() })),
    ];
    lab.trust(lab.workspace())?;
    for (name, server) in &servers {
        home::edit(lab.home(), STATE, |state| state["mcpServers"][name] = server.clone())?;
    }
    for event in EVENTS {
        home::edit(lab.home(), SETTINGS, |settings| settings["hooks"][event] = json!([hook_group("true")]))?;
    }
    let problems = provider.doctor()?.problems.join("\n");

    let (listed, tui) = (listed_servers(lab)?, lab.launch(lab.command())?);
    lab.wait("a dialog or the composer", || (tui.state() != ScreenState::Starting).then_some(()))?;
    ensure!(!listed.is_empty(), "not even a sound server is listed");
    let names = servers.iter().map(|(name, _)| *name);
    let skipped = names.clone().filter(|name| !listed.iter().any(|loaded| loaded == name));
    let warned = EVENTS.into_iter().filter(|event| tui.screen().contains(&format!("hooks.{event}")));
    let faulty: Vec<_> = skipped.chain(warned).collect();
    agree(&problems, &faulty, &names.chain(EVENTS).filter(|name| problems.contains(name)).collect())?;
    Ok(Observation::holds().citing("both name", faulty.join(", ")))
}
