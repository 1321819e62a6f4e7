//! Hooks for a staged home: declared and approved without the provider.

use std::path::PathBuf;
use std::sync::Arc;

use anyhow::Result;
use pinspike_lab::Lab;
use pinspike_rig::model::{Request, Step};
use serde_json::{Value, json};

use crate::app_server::Server;
use crate::config;

pub fn group(command: &str) -> Value {
    json!({ "hooks": [{ "type": "command", "command": command }] })
}

pub fn matching(matcher: &str, command: &str) -> Value {
    json!({ "matcher": matcher, "hooks": group(command)["hooks"] })
}

pub fn path(lab: &Lab) -> PathBuf {
    lab.home().join("hooks.json")
}

/// Writes hooks.json, given the groups of each event.
pub fn declare(lab: &Lab, events: Value) -> Result<()> {
    lab.write(path(lab), json!({ "hooks": events }).to_string())
}

/// Approves every hook that has no approval yet, as Codex's review dialog stores it.
pub fn approve(lab: &Lab, server: &Server) -> Result<()> {
    let waiting: Vec<_> =
        server.hooks()?.into_iter().filter(|hook| hook["trustStatus"] == "untrusted").collect();
    let entry =
        |hook: &Value| format!("[hooks.state.{}]\ntrusted_hash = {}\n", hook["key"], hook["currentHash"]);
    config::append(lab.home(), &waiting.iter().map(entry).collect::<String>())
}

/// Starts a server in a home with these hooks, all approved.
pub fn approved<'lab>(lab: &'lab Lab<'lab>, events: Value) -> Result<Server<'lab>> {
    declare(lab, events)?;
    let server = Server::start(lab)?;
    approve(lab, &server)?;
    Ok(server)
}

pub fn hooked_turn(lab: &Lab, prompt: &str, steps: Vec<Step>) -> Result<Arc<Request>> {
    let server = Server::start(lab)?;
    approve(lab, &server)?;
    server.session(prompt, steps)
}
