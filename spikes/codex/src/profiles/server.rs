//! A client for `codex app-server`. One launch serves many threads, and each new thread reads the
//! config and the hooks afresh, so a spike can try several setups for the price of one.

use std::process::Command;
use std::sync::Arc;

use anyhow::{Context, Result, anyhow, bail};
use pinspike_kit::process::{Limits, Running};
use pinspike_lab::Lab;
use pinspike_rig::model::{Request, Step, ToolCall, Turn};
use serde_json::{Value, json};

use crate::rollout;

/// The server's one time limit covers all of a spike's waits.
const WAITS: u32 = 4;

pub struct Server<'lab> {
    lab: &'lab Lab<'lab>,
    process: Running,
    calls: u64,
    /// Turns can end before the call that started them is answered.
    ended: Vec<Value>,
    /// How often Codex has asked its user to approve a call. Each time, the answer is no.
    pub approvals_asked: usize,
}

impl<'lab> Server<'lab> {
    pub fn start(lab: &'lab Lab<'lab>) -> Result<Self> {
        Self::start_from(lab, lab.command())
    }

    /// `binary` is the CLI with no arguments.
    pub fn start_from(lab: &'lab Lab<'lab>, mut binary: Command) -> Result<Self> {
        lab.trust(lab.workspace())?;
        let limits = Limits { time: lab.limits().time * WAITS, ..lab.limits() };
        let process = Running::start(binary.arg("app-server"), limits).map_err(|error| anyhow!("{error}"))?;
        let mut server = Self { lab, process, calls: 0, ended: Vec::new(), approvals_asked: 0 };
        server.call("initialize", json!({ "clientInfo": { "name": "pinspike", "version": "0" } }))?;
        server.send(json!({ "method": "initialized" }));
        Ok(server)
    }

    pub fn call(&mut self, method: &str, params: Value) -> Result<Value> {
        self.calls += 1;
        let id = self.calls;
        self.send(json!({ "id": id, "method": method, "params": params }));
        let mut reply = Value::Null;
        while reply["id"] != id || reply.get("method").is_some() {
            reply = self.receive(method)?;
        }
        if let Some(error) = reply.get("error") {
            bail!("app-server refused {method}: {error}");
        }
        Ok(reply["result"].take())
    }

    /// The hooks that Codex loads, each with its `key`, `command`, `currentHash` and `trustStatus`.
    pub fn hooks(&mut self) -> Result<Vec<Value>> {
        let listing = self.call("hooks/list", json!({ "cwds": [self.lab.workspace()] }))?;
        listing["data"][0]["hooks"].as_array().cloned().context("hooks/list gave no list")
    }

    /// Starts, resumes or forks a thread. Unless `params` name a sandbox, it has none and never asks.
    pub fn thread(&mut self, method: &str, mut params: Value) -> Result<String> {
        if params.get("sandbox").is_none() {
            (params["approvalPolicy"], params["sandbox"]) = ("never".into(), "danger-full-access".into());
        }
        Ok(self.call(method, params)?["thread"]["id"].as_str().context("the thread has no id")?.to_owned())
    }

    /// Plays one turn in a new thread, and returns its last request.
    pub fn session(&mut self, prompt: &str, steps: impl IntoIterator<Item = Step>) -> Result<Arc<Request>> {
        let thread = self.thread("thread/start", json!({}))?;
        self.turn(&thread, prompt, steps)
    }

    /// Plays one turn in a new, sandboxed thread, in which the model asks to leave the sandbox.
    pub fn escalation(&mut self, prompt: &str) -> Result<Arc<Request>> {
        let thread =
            self.thread("thread/start", json!({ "approvalPolicy": "on-request", "sandbox": "read-only" }))?;
        let arguments =
            json!({ "cmd": "true", "sandbox_permissions": "require_escalated", "justification": "to see" });
        self.turn(&thread, prompt, [Step::call(ToolCall::new("exec_command", arguments))])
    }

    /// Plays one turn, and returns its last request.
    pub fn turn(
        &mut self,
        thread: &str,
        prompt: &str,
        steps: impl IntoIterator<Item = Step>,
    ) -> Result<Arc<Request>> {
        let turn = self.lab.model().on(prompt, steps);
        self.submit(thread, prompt)?;
        self.recorded(thread, &turn)
    }

    pub fn submit(&mut self, thread: &str, prompt: &str) -> Result<()> {
        self.call("turn/start", json!({ "threadId": thread, "input": [{ "type": "text", "text": prompt }] }))
            .map(drop)
    }

    /// Waits until `turn` has been played in `thread` and is in the rollout.
    pub fn recorded(&mut self, thread: &str, turn: &Turn) -> Result<Arc<Request>> {
        let id = self.turn_end(thread)?;
        self.lab.wait_record("the rollout to end the turn", |record| {
            (rollout::event(record, "task_complete")?["turn_id"] == id).then_some(())
        })?;
        turn.answered()
    }

    /// Waits for the end of the thread's turn, hooks included, and returns the turn's id.
    pub fn turn_end(&mut self, thread: &str) -> Result<Value> {
        loop {
            if let Some(index) = self.ended.iter().position(|end| end["threadId"] == thread) {
                return Ok(self.ended.remove(index)["turn"]["id"].take());
            }
            self.receive("the turn to end")?;
        }
    }

    fn send(&mut self, message: Value) {
        self.process.write(format!("{message}\n").as_bytes());
    }

    fn receive(&mut self, awaited: &str) -> Result<Value> {
        // Flattened to text, so that it is not taken for the provider's error.
        let flatten = |error| anyhow!("waiting for {awaited}: {error}");
        let Some(line) = self.process.next_line().map_err(flatten)? else {
            bail!("waiting for {awaited}: app-server {}", self.process.finish().map_err(flatten)?.summary());
        };
        let message: Value = serde_json::from_str(&line).unwrap_or_default();
        match message["method"].as_str() {
            Some("turn/completed") => self.ended.push(message["params"].clone()),
            Some(method) if method.ends_with("/requestApproval") => {
                self.approvals_asked += 1;
                self.send(json!({ "id": message["id"], "result": { "decision": "decline" } }));
            }
            _ => {}
        }
        Ok(message)
    }
}
