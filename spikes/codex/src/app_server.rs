//! A client for `codex app-server`. One launch serves many threads, and each new thread reads the
//! config and the hooks afresh, so a spike can try several setups for the price of one.

use std::cell::Cell;
use std::process::Command;
use std::sync::Arc;

use anyhow::{Context, Result, bail};
use pinspike_lab::Lab;
use pinspike_rig::model::{Request, Step, ToolCall, Turn};
use pinspike_rig::pipe::Pipe;
use serde_json::{Value, json};

use crate::rollout::{self, text};

pub struct Server<'lab> {
    lab: &'lab Lab<'lab>,
    pipe: Pipe,
    calls: Cell<u64>,
    approvals_asked: Cell<usize>,
}

impl<'lab> Server<'lab> {
    pub fn start(lab: &'lab Lab<'lab>) -> Result<Self> {
        Self::start_from(lab, lab.command())
    }

    /// `binary` is the CLI with no arguments.
    pub fn start_from(lab: &'lab Lab<'lab>, mut binary: Command) -> Result<Self> {
        lab.trust(lab.workspace())?;
        let pipe = lab.start(binary.arg("app-server"))?;
        let server = Self { lab, pipe, calls: Cell::new(0), approvals_asked: Cell::new(0) };
        server.call("initialize", json!({ "clientInfo": { "name": "pinspike", "version": "0" } }))?;
        server.pipe().send(&json!({ "method": "initialized" }).to_string());
        Ok(server)
    }

    /// The server's process, with all that it has sent.
    pub fn pipe(&self) -> &Pipe {
        &self.pipe
    }

    pub fn call(&self, method: &str, params: Value) -> Result<Value> {
        self.calls.update(|calls| calls + 1);
        let id = self.calls.get();
        self.pipe.send(&json!({ "id": id, "method": method, "params": params }).to_string());
        let mut reply =
            self.receive(method, |message| message["id"] == id && message.get("method").is_none())?;
        if let Some(error) = reply.get("error") {
            bail!("app-server refused {method}: {error}");
        }
        Ok(reply["result"].take())
    }

    /// How often Codex has asked its user to approve a call. Each time, the answer is no.
    pub fn approvals_asked(&self) -> usize {
        self.approvals_asked.get()
    }

    /// The hooks that Codex loads, each with its `key`, `command`, `currentHash` and `trustStatus`.
    pub fn hooks(&self) -> Result<Vec<Value>> {
        let listing = self.call("hooks/list", json!({ "cwds": [self.lab.workspace()] }))?;
        listing["data"][0]["hooks"].as_array().cloned().context("hooks/list gave no list")
    }

    /// Starts, resumes or forks a thread. Unless `params` name a sandbox, it has none and never asks.
    pub fn thread(&self, method: &str, mut params: Value) -> Result<String> {
        if params.get("sandbox").is_none() {
            (params["approvalPolicy"], params["sandbox"]) = ("never".into(), "danger-full-access".into());
        }
        Ok(self.call(method, params)?["thread"]["id"].as_str().context("the thread has no id")?.to_owned())
    }

    /// Plays one turn in a new thread, and returns its last request.
    pub fn session(&self, prompt: &str, steps: impl IntoIterator<Item = Step>) -> Result<Arc<Request>> {
        let thread = self.thread("thread/start", json!({}))?;
        self.turn(&thread, prompt, steps)
    }

    /// Plays one turn in a new, sandboxed thread, in which the model asks to leave the sandbox.
    pub fn escalation(&self, prompt: &str) -> Result<Arc<Request>> {
        let thread =
            self.thread("thread/start", json!({ "approvalPolicy": "on-request", "sandbox": "read-only" }))?;
        let arguments =
            json!({ "cmd": "true", "sandbox_permissions": "require_escalated", "justification": "to see" });
        self.turn(&thread, prompt, [Step::call(ToolCall::new("exec_command", arguments))])
    }

    /// Plays one turn, and returns its last request.
    pub fn turn(
        &self,
        thread: &str,
        prompt: &str,
        steps: impl IntoIterator<Item = Step>,
    ) -> Result<Arc<Request>> {
        let turn = self.lab.model().on(prompt, steps);
        self.submit(thread, prompt)?;
        self.recorded(thread, &turn)
    }

    pub fn submit(&self, thread: &str, prompt: &str) -> Result<()> {
        self.call("turn/start", json!({ "threadId": thread, "input": [{ "type": "text", "text": prompt }] }))
            .map(drop)
    }

    /// Waits until `turn` has been played in `thread` and is in the rollout.
    pub fn recorded(&self, thread: &str, turn: &Turn) -> Result<Arc<Request>> {
        self.end_recorded(thread)?;
        turn.answered()
    }

    /// Waits until the end of the thread's turn is in the rollout.
    pub fn end_recorded(&self, thread: &str) -> Result<()> {
        let id = self.turn_end(thread)?;
        self.lab.wait_record("the rollout to end the turn", |record| {
            (rollout::event(record, "task_complete")?["turn_id"] == id).then_some(())
        })
    }

    /// Waits for the end of the thread's turn, hooks included, and returns the turn's id.
    pub fn turn_end(&self, thread: &str) -> Result<Value> {
        let is_end = |message: &Value| {
            message["method"] == "turn/completed" && message["params"]["threadId"] == thread
        };
        Ok(self.receive("the turn to end", is_end)?["params"]["turn"]["id"].take())
    }

    fn receive(&self, what: &str, is_wanted: impl Fn(&Value) -> bool) -> Result<Value> {
        let asks = |message: &Value| {
            text(message, "method").ends_with("/requestApproval").then(|| message["id"].clone())
        };
        self.lab.wait(what, || {
            while let Some(id) = self.pipe.take_json(asks) {
                self.approvals_asked.update(|asked| asked + 1);
                self.pipe.send(&json!({ "id": id, "result": { "decision": "decline" } }).to_string());
            }
            self.pipe.take_json(|message| is_wanted(message).then(|| message.clone()))
        })
    }
}
