//! Whether the binary honours the provider's denials of a prompt and of a request for permission.

use anyhow::Result;
use pinspike_contract::Operation;
use pinspike_lab::{Check, Lab, Observation, Spike, demand};
use pinspike_spikes_common::profiles::loggers::{demand_reason_in, deny_from_now_on, logger};
use serde_json::json;

use super::hooks::{self, group};

pub fn spike() -> Spike {
    let question = "Do the provider's denials stop a prompt, and a request for permission?";
    let check = Check::guarantee("hooks.gate-events", &[Operation::Hook], question)
        .why("Each event has its own form of denial, and ignores the others.");
    Spike::new(check, prompt_and_permission)
}

fn prompt_and_permission(lab: &Lab) -> Result<Observation> {
    let events = json!({ "UserPromptSubmit": [group(&logger("prompt"))], "PermissionRequest": [group(&logger("permission"))] });
    let mut server = hooks::approved(lab, events)?;
    server.escalation("ask with no gate")?;
    let asked = server.approvals_asked;

    deny_from_now_on(lab, "permission")?;
    let request = server.escalation("ask against the gate")?;
    demand(
        server.approvals_asked == asked,
        "the user was asked despite the denial of a `PermissionRequest`, which has a form of its own",
    )?;
    demand_reason_in(&request)?;

    deny_from_now_on(lab, "prompt")?;
    let (thread, requests) = (server.thread("thread/start", json!({}))?, lab.model().requests().len());
    server.submit(&thread, "a denied prompt")?;
    server.turn_end(&thread)?;
    demand(lab.model().requests().len() == requests, "the denied prompt reached the model")?;
    Ok(Observation::holds()
        .control(asked == 1, "with no denial, the prompt reaches the model and the user is asked"))
}
