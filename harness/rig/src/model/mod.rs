//! The stand-in for the model: it plays scripts, holds or drops turns, and logs every request.

mod client;
mod control;
mod messages;
mod responses;
mod routing;
mod script;
mod turn;
mod wire;

use std::sync::{Arc, Mutex, MutexGuard};

use anyhow::{Result, bail};
use pinspike_contract::Tokens;
use serde_json::json;

pub use self::client::Client;
pub use self::messages::Messages;
pub use self::responses::Responses;
pub use self::script::{Action, Script, Step, ToolCall};
pub use self::turn::Turn;
pub use self::wire::{Item, Part, Reply, Request, Wire};
use crate::Waiter;
use crate::http::{Chunk, Gate, HttpRequest, HttpResponse, Port};

/// What a prompt with no script gets.
pub const PLAIN_ANSWER: &str = "This is the pinspike stand-in.";

/// The stand-in for the model.
#[derive(Clone)]
pub struct Model(Arc<Shared>);

struct Shared {
    url: String,
    client: &'static dyn Client,
    waiter: Waiter,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    scripts: Vec<Scripted>,
    /// Scripts before this one were replaced by [`Model::load`].
    first_live: usize,
    requests: Vec<Arc<Request>>,
    served: Tokens,
    faults: Vec<String>,
}

#[derive(Default)]
struct Scripted {
    trigger: String,
    responses: Vec<Vec<Step>>,
    gate: Gate,
    optional: bool,
    /// The responses that were begun and not dropped.
    started: Vec<usize>,
    requests: Vec<Arc<Request>>,
    finished: bool,
}

impl Model {
    pub fn serve(port: Port, client: &'static dyn Client, waiter: &Waiter) -> Result<Self> {
        let url = port.url().to_owned();
        let model = Self(Arc::new(Shared { url, client, waiter: waiter.clone(), state: Mutex::default() }));
        let server = model.clone();
        port.serve(move |request| server.answer(&request))?;
        Ok(model)
    }

    /// `http://127.0.0.1:PORT`, with no path.
    pub fn url(&self) -> &str {
        &self.0.url
    }

    /// Scripts the turn whose prompt contains `trigger`. A script that ends in a tool call is closed
    /// by the plain answer. One that is never used fails the spike, unless it is [`Turn::optional`].
    pub fn on(&self, trigger: &str, steps: impl IntoIterator<Item = Step>) -> Turn {
        let mut responses = vec![Vec::new()];
        for step in steps {
            let ends_response = matches!(step, Step::Do(_));
            responses.last_mut().expect("never empty").push(step);
            if ends_response {
                responses.push(Vec::new());
            }
        }
        let last = responses.last_mut().expect("never empty");
        if !last.iter().any(|step| matches!(step, Step::Say(_))) {
            last.push(Step::say(PLAIN_ANSWER));
        }
        let mut state = self.state();
        state.scripts.push(Scripted { trigger: trigger.to_owned(), responses, ..Scripted::default() });
        Turn { model: self.clone(), index: state.scripts.len() - 1 }
    }

    /// Scripts a turn that says `answer`.
    pub fn reply(&self, trigger: &str, answer: &str) -> Turn {
        self.on(trigger, [Step::say(answer)])
    }

    /// Scripts a turn that says nothing until it is released.
    pub fn hold(&self, trigger: &str) -> Turn {
        self.on(trigger, [Step::Hold])
    }

    /// Replaces every script with those of a user's file.
    pub fn load(&self, script: Script) {
        let mut state = self.state();
        state.first_live = state.scripts.len();
        drop(state);
        // Backwards, so that the first in the file wins a tie.
        for turn in script.turns.into_iter().rev() {
            self.on(&turn.when, turn.steps).optional();
        }
    }

    /// The requests of the conversation so far.
    pub fn requests(&self) -> Vec<Arc<Request>> {
        self.state().requests.iter().filter(|request| !request.side).cloned().collect()
    }

    /// Every request so far, side requests included.
    pub fn all_requests(&self) -> Vec<Arc<Request>> {
        self.state().requests.clone()
    }

    /// The true totals: every response that was sent whole, apart from side requests.
    pub fn served(&self) -> Tokens {
        self.state().served
    }

    /// Fails if a script could not be played, or was never called for.
    pub fn verify(&self) -> Result<()> {
        let state = self.state();
        if let Some(fault) = state.faults.first() {
            bail!("the stand-in could not play its script: {fault}");
        }
        match state.scripts.iter().find(|script| !script.optional && script.requests.is_empty()) {
            Some(unused) => bail!("the scripted prompt {:?} never reached the model", unused.trigger),
            None => Ok(()),
        }
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.0.state.lock().unwrap()
    }

    fn answer(&self, http: &HttpRequest) -> HttpResponse {
        if http.method != "POST" || !self.0.client.wire().serves(&http.path) {
            return control::answer(self, http);
        }
        let response = match self.stream(&http.body) {
            Ok(response) => response,
            Err(fault) => {
                self.state().faults.push(format!("{fault:#}"));
                HttpResponse::json(400, &json!({"error": {"message": format!("pinspike: {fault:#}")}}))
            }
        };
        self.0.waiter.wake();
        response
    }

    fn stream(&self, raw: &hyper::body::Bytes) -> Result<HttpResponse> {
        let (client, wire) = (self.0.client, self.0.client.wire());
        let body = serde_json::from_slice(raw)?;
        let mut request = Request { items: wire.items(&body), side: false, body, raw: raw.clone() };
        let side_answer = client.side_answer(&request);
        request.side = side_answer.is_some();
        let request = Arc::new(request);

        let mut state = self.state();
        state.requests.push(Arc::clone(&request));
        let plain =
            |text: String| Take { steps: vec![Step::Say(text)], gate: Gate::default(), finishes: None };
        let take = side_answer
            .map(plain)
            .or_else(|| state.take(&request))
            .unwrap_or_else(|| plain(PLAIN_ANSWER.into()));
        let reply = Reply::new(state.requests.len() as u64, &request, &take.steps);
        drop(state);
        let content_type = if reply.streamed { "text/event-stream" } else { "application/json" };
        let respond = |chunks| Ok(HttpResponse { status: 200, content_type, chunks });

        let mut chunks = vec![Chunk::Data(wire.open(&reply))];
        let mut parts = 0;
        for step in take.steps {
            let part = match step {
                Step::Say(text) => Part::Text(text),
                Step::Think(summary) => Part::Thinking(summary),
                Step::Do(Action::Call(call)) => Part::Call(call),
                Step::Do(action) => Part::Call(client.tool_call(&action, &request)?),
                Step::Hold => {
                    chunks.push(Chunk::Wait(take.gate.clone()));
                    continue;
                }
                Step::Drop => return respond(chunks),
            };
            chunks.push(Chunk::Data(wire.part(&reply, parts, &part)));
            parts += 1;
        }
        chunks.push(Chunk::Data(wire.close(&reply)));
        let model = self.clone();
        chunks.push(Chunk::Then(Box::new(move || model.settle(&request, reply.tokens, take.finishes))));
        respond(chunks)
    }

    fn settle(&self, request: &Request, tokens: Tokens, finishes: Option<usize>) {
        let mut state = self.state();
        if !request.side {
            state.served += tokens;
        }
        if let Some(index) = finishes {
            state.scripts[index].finished = true;
        }
        drop(state);
        self.0.waiter.wake();
    }
}

/// One response of a script.
struct Take {
    steps: Vec<Step>,
    gate: Gate,
    /// The script of which this is the last response.
    finishes: Option<usize>,
}

impl State {
    fn take(&mut self, request: &Arc<Request>) -> Option<Take> {
        let live = &self.scripts[self.first_live..];
        let routes: Vec<_> = live
            .iter()
            .map(|script| routing::Route { trigger: &script.trigger, started: &script.started })
            .collect();
        let (index, number) = routing::route(&request.items, &routes)?;
        let index = self.first_live + index;
        let script = &mut self.scripts[index];
        let response = script.responses.get_mut(number)?;
        let steps = response.clone();
        match response.iter().position(|step| *step == Step::Drop) {
            Some(dropped) => drop(response.remove(dropped)),
            None => script.started.push(number),
        }
        script.requests.push(Arc::clone(request));
        Some(Take {
            steps,
            gate: script.gate.clone(),
            finishes: (number + 1 == script.responses.len()).then_some(index),
        })
    }
}
