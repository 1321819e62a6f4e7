//! Whether the binary honours the provider's denials of a prompt and of a request for permission.

use anyhow::{Result, ensure};
use pinspike_contract::Operation;
use pinspike_lab::{Check, Lab, Observation, Spike, UnderTest, demand};
use pinspike_spikes_common::hooks::loggers::{demand_reason_in, deny_from_now_on, logger};
use serde_json::json;

use super::setup::{self, group};

pub fn spike() -> Spike {
    let question = "Do the provider's denials stop a prompt, and a request for permission?";
    let check = Check::guarantee("hooks.gate-events", &[Operation::Hook], question)
        .why("Each event has its own form of denial, and ignores the others.");
    Spike::proof(check, prompt_and_permission)
}

fn prompt_and_permission(lab: &Lab, provider: &UnderTest) -> Result<Observation> {
    let events = json!({ "UserPromptSubmit": [group(&logger("prompt"))], "PermissionRequest": [group(&logger("permission"))] });
    let server = setup::approved(lab, events)?;
    server.escalation("ask with no gate")?;
    ensure!(server.approvals_asked() == 1, "even with no denial, the user is not asked");

    deny_from_now_on(lab, provider, "permission")?;
    let request = server.escalation("ask against the gate")?;
    demand(
        server.approvals_asked() == 1,
        "the user was asked despite the denial of a `PermissionRequest`, which has a form of its own",
    )?;
    demand_reason_in(&request)?;

    deny_from_now_on(lab, provider, "prompt")?;
    let (thread, requests) = (server.thread("thread/start", json!({}))?, lab.model().requests().len());
    server.submit(&thread, "a denied prompt")?;
    server.turn_end(&thread)?;
    demand(lab.model().requests().len() == requests, "the denied prompt reached the model")?;
    Ok(Observation::holds()
        .citing("stopped", "a prompt and a request for permission, which both got through with no denial"))
}
