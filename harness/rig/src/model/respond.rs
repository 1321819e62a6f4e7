//! Answers a request to the model: a plan's steps, in the wire's form and at the script's pace.

use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;
use serde_json::{Value, json};

use super::client::Client;
use super::request::Request;
use super::state::{Plan, Shared};
use super::step::{Action, Fault, Step};
use super::wire::{Part, Reply, Wire};
use crate::http::{Chunk, HttpRequest, HttpResponse};

pub(super) fn answer(shared: &Arc<Shared>, http: HttpRequest) -> HttpResponse {
    let response = try_answer(shared, http).unwrap_or_else(|error| {
        shared.state().errors.push(format!("{error:#}"));
        let error = json!({"type": "invalid_request_error", "message": format!("pinspike: {error:#}")});
        HttpResponse::json(400, &json!({"error": error}))
    });
    shared.waiter.wake();
    response
}

fn try_answer(shared: &Arc<Shared>, http: HttpRequest) -> Result<HttpResponse> {
    let (client, wire) = (shared.client, shared.client.wire());
    let mut request = read(wire, http)?;
    let side_answer = client.side_answer(&request);
    request.side = side_answer.is_some();
    let request = Arc::new(request);

    let mut state = shared.state();
    state.requests.push(Arc::clone(&request));
    let serial = state.requests.len() as u64;
    let plan = side_answer.map_or_else(|| state.plan(client, &request), Plan::saying);
    let gateway = state.gateway;
    drop(state);

    let parts = plan.steps.iter().filter_map(|step| part(client, step, &request).transpose());
    let reply = Reply::new(serial, &request, parts.collect::<Result<_>>()?);
    let (mut response, whole) = write(wire, &reply, &plan, gateway);
    response.headers.extend(wire.headers(&reply).into_iter().filter(|_| gateway.is_none()));

    let (shared, side, counted) = (Arc::clone(shared), request.side, whole.then_some(reply.tokens));
    response.chunks.push(Chunk::Then(Box::new(move || {
        let mut state = shared.state();
        match side {
            true => state.side_served.extend(counted),
            false => state.served += counted.unwrap_or_default(),
        }
        if let Some(index) = plan.finishes {
            state.turns[index].finished = true;
        }
        drop(state);
        shared.waiter.wake();
    })));
    Ok(response)
}

fn read(wire: &dyn Wire, mut http: HttpRequest) -> Result<Request> {
    http.body = http.plain_body()?;
    let body = serde_json::from_slice(&http.body)?;
    Ok(Request {
        items: wire.items(&body),
        side: false,
        model: wire.model(&http.path, &body).to_owned(),
        streamed: wire.streams(&http.path, &body),
        body,
        raw: http.body,
        headers: http.headers,
    })
}

/// What a step adds to the response's content.
fn part(client: &dyn Client, step: &Step, request: &Request) -> Result<Option<Part>> {
    Ok(Some(match step {
        Step::Say(text) => Part::Text(text.clone()),
        Step::Think(summary) => Part::Thinking(summary.clone()),
        Step::Do(Action::Call(call)) => Part::Call(call.clone()),
        Step::Do(action) => Part::Call(client.tool_call(action, request)?),
        Step::Output(output) => {
            client.output_call(output, request).map_or_else(|| Part::Text(output.to_string()), Part::Call)
        }
        Step::Hold | Step::Drop | Step::Fail(..) => return Ok(None),
    }))
}

/// The response, and whether it is whole.
fn write(
    wire: &dyn Wire,
    reply: &Reply,
    plan: &Plan,
    gateway: Option<fn(&mut Value)>,
) -> (HttpResponse, bool) {
    let mut writer =
        Writer { wire, gateway, streamed: reply.request.streamed, chunks: Vec::new(), events: 0 };
    writer.send(wire.open(reply));
    let mut parts = 0;
    for (number, step) in plan.steps.iter().enumerate() {
        match *step {
            Step::Hold => writer.chunks.push(Chunk::Wait(plan.gate.clone())),
            Step::Drop => return (writer.finish(200, || "{".to_owned()), false),
            Step::Fail(fault, _) => return (writer.fail(reply, fault, number == 0), false),
            _ => {
                let events = wire.part(reply, parts);
                parts += 1;
                writer.send(events.start);
                for delta in events.deltas {
                    writer.pause(plan.pace);
                    writer.send([delta]);
                }
                writer.send(events.end);
            }
        }
    }
    // The final counts come after a pause too, so a CLI may have stored the response without them.
    writer.pause(plan.pace);
    writer.send(wire.close(reply));
    (writer.finish(200, || wire.whole(reply).to_string()), true)
}

/// Collects a response's chunks. One that is not streamed waits as a stream would, and then sends
/// its body at once.
struct Writer<'a> {
    wire: &'a dyn Wire,
    gateway: Option<fn(&mut Value)>,
    streamed: bool,
    chunks: Vec<Chunk>,
    events: usize,
}

impl Writer<'_> {
    fn send(&mut self, events: impl IntoIterator<Item = Value>) {
        for mut event in events.into_iter().filter(|_| self.streamed) {
            self.gateway.inspect(|change| change(&mut event));
            let frame = self.wire.frame(event, self.events);
            self.events += 1;
            // Events with no wait between them share one write, which keeps a turn cheap.
            match self.chunks.last_mut() {
                Some(Chunk::Data(data)) => data.push_str(&frame),
                _ => self.chunks.push(Chunk::Data(frame)),
            }
        }
    }

    fn pause(&mut self, pace: Duration) {
        self.chunks.extend((!pace.is_zero()).then_some(Chunk::Pause(pace)));
    }

    /// A fault is an HTTP error if nothing need be sent before it, and otherwise ends the stream.
    fn fail(mut self, reply: &Reply, fault: Fault, is_first_step: bool) -> HttpResponse {
        if self.streamed {
            if !is_first_step || self.wire.fails_in_stream(fault) {
                self.send(self.wire.failure(reply, fault));
                return self.finish(200, String::new);
            }
            (self.streamed, self.chunks) = (false, Vec::new());
        }
        let refusal = self.wire.refusal(reply, fault);
        let mut response = self.finish(refusal.status, || refusal.body.to_string());
        response.headers.extend(refusal.headers);
        response
    }

    fn finish(mut self, status: u16, unstreamed_body: impl FnOnce() -> String) -> HttpResponse {
        let content_type =
            if self.streamed { "text/event-stream; charset=utf-8" } else { "application/json" };
        self.chunks.extend((!self.streamed).then(|| Chunk::Data(unstreamed_body())));
        HttpResponse { status, headers: vec![("content-type", content_type.to_owned())], chunks: self.chunks }
    }
}
