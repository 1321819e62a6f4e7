//! Two clients of one `codex app-server`, over WebSocket.

use std::net::TcpStream;

use anyhow::{Context, Result, bail};
use pinspike_lab::{Check, Lab, Observation, Spike};
use pinspike_rig::model::Step;
use pinspike_rig::pipe::Stream;
use regex::bytes::Regex;
use serde_json::{Value, json};
use tungstenite::WebSocket;

use crate::rollout::text;

pub fn spikes() -> Vec<Spike> {
    let checks = [
        Check::fact("app-server.clients-events", "When does a second client get the events of a thread's turns?")
            .why("A host that shares a server shows another client's work, or misses it."),
        Check::fact("app-server.clients-approval", "Which of a thread's two clients is asked for approval?")
            .why("If both are, each must take its dialog down when the other answers."),
        Check::fact(
            "app-server.clients-leave",
            "What becomes of a turn that awaits approval if its client leaves, and a new one resumes the thread?",
        )
        .why("It is what a host does after its connection drops."),
    ];
    vec![Spike::facts(checks, two_clients)]
}

fn two_clients(lab: &Lab) -> Result<()> {
    lab.trust(lab.workspace())?;
    let server = lab.start(lab.command().args(["app-server", "--listen", "ws://127.0.0.1:0"]))?;
    let announcement = Regex::new(r"ws://(127\.0\.0\.1:[1-9]\d*)\D")?;
    let address = lab.wait("the server's address", || {
        server.look_at(Stream::Stderr, |bytes| {
            Some(String::from_utf8_lossy(&announcement.captures(bytes)?[1]).into_owned())
        })
    })?;
    let (mut first, mut second) = (Client::connect(lab, &address)?, Client::connect(lab, &address)?);
    let policies = json!({ "approvalPolicy": "untrusted", "sandbox": "danger-full-access" });
    let thread = first.call("thread/start", policies)?["thread"]["id"].take();
    let thread = json!({ "threadId": thread });

    first.start_turn(&thread, "one")?;
    first.wait_for("turn/completed")?;
    let before_resume = second.has_heard("turn/started", &thread)?;
    second.call("thread/resume", thread.clone())?;
    lab.model().on("touch it", [Step::shell("touch made.txt")]).optional();
    first.start_turn(&thread, "touch it")?;
    lab.wait("a request for approval", || (first.has(APPROVAL) || second.has(APPROVAL)).then_some(()))?;

    lab.observe("app-server.clients-events", || {
        let value = match (before_resume, second.has_heard("turn/started", &thread)?) {
            (true, _) => "always",
            (false, true) => "once it resumes the thread",
            (false, false) => "never",
        };
        Ok(Observation::seen(value).citing("second client", second.methods()))
    });
    lab.observe("app-server.clients-approval", || {
        let value = match (first.has_heard(APPROVAL, &thread)?, second.has_heard(APPROVAL, &thread)?) {
            (true, true) => "both",
            (true, false) => "the one that started the turn",
            (false, _) => "the one that resumed",
        };
        Ok(Observation::seen(value).citing("second client", second.methods()))
    });
    lab.observe("app-server.clients-leave", || {
        drop((first, second));
        let mut third = Client::connect(lab, &address)?;
        let resumed = third.call("thread/resume", thread.clone())?;
        let turn = resumed["thread"]["turns"].as_array().and_then(|turns| turns.last());
        let status = text(turn.context("the resumed thread has no turns")?, "status");
        if status != "inProgress" {
            return Ok(Observation::seen(format!("turn {status}")).citing("thread/resume", status));
        }
        let request = third.wait_for(APPROVAL)?;
        third.send(&json!({ "id": request["id"], "result": { "decision": "accept" } }))?;
        let end = third.wait_for("turn/completed")?;
        let ran = if lab.workspace().join("made.txt").exists() { "runs" } else { "does not run" };
        Ok(Observation::seen(format!("asks again, {ran}, turn {}", text(&end["params"]["turn"], "status")))
            .citing("new client", third.methods()))
    });
    Ok(())
}

const APPROVAL: &str = "item/commandExecution/requestApproval";

struct Client<'lab> {
    lab: &'lab Lab<'lab>,
    socket: WebSocket<TcpStream>,
    received: Vec<Value>,
    calls: u64,
}

impl<'lab> Client<'lab> {
    fn connect(lab: &'lab Lab<'lab>, address: &str) -> Result<Self> {
        let stream = TcpStream::connect(address)?;
        stream.set_read_timeout(Some(lab.deadline()))?;
        let (socket, _) = tungstenite::client(format!("ws://{address}"), stream)?;
        socket.get_ref().set_nonblocking(true)?;
        let mut client = Self { lab, socket, received: Vec::new(), calls: 0 };
        client.call("initialize", json!({ "clientInfo": { "name": "pinspike", "version": "0" } }))?;
        client.send(&json!({ "method": "initialized" }))?;
        Ok(client)
    }

    fn send(&mut self, message: &Value) -> Result<()> {
        Ok(self.socket.send(message.to_string().into())?)
    }

    fn call(&mut self, method: &str, params: Value) -> Result<Value> {
        self.calls += 1;
        let id = self.calls;
        self.send(&json!({ "id": id, "method": method, "params": params }))?;
        let mut reply = self
            .lab
            .wait(method, || self.find(|message| message["id"] == id && message.get("method").is_none()))?;
        if let Some(error) = reply.get("error") {
            bail!("app-server refused {method}: {error}");
        }
        Ok(reply["result"].take())
    }

    fn start_turn(&mut self, thread: &Value, prompt: &str) -> Result<()> {
        let input = json!([{ "type": "text", "text": prompt }]);
        self.call("turn/start", json!({ "threadId": thread["threadId"], "input": input })).map(drop)
    }

    fn wait_for(&mut self, method: &str) -> Result<Value> {
        self.lab.wait(method, || self.find(|message| message["method"] == method))
    }

    /// Asks the server something first: its answer comes behind all that it had already sent.
    fn has_heard(&mut self, method: &str, thread: &Value) -> Result<bool> {
        self.call("thread/read", thread.clone())?;
        Ok(self.has(method))
    }

    fn has(&mut self, method: &str) -> bool {
        self.find(|message| message["method"] == method).is_some()
    }

    fn find(&mut self, is_wanted: impl Fn(&Value) -> bool) -> Option<Value> {
        while let Ok(frame) = self.socket.read() {
            self.received.extend(serde_json::from_slice(&frame.into_data()).ok());
        }
        self.received.iter().find(|message| is_wanted(message)).cloned()
    }

    /// The notifications and requests so far that belong to a turn.
    fn methods(&self) -> String {
        let methods = self.received.iter().map(|message| text(message, "method"));
        Vec::from_iter(methods.filter(|method| method.starts_with("turn/") || *method == APPROVAL)).join(", ")
    }
}
