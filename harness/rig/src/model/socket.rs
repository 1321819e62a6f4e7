//! Responses over a WebSocket. A message is a request, which may continue the socket's last response
//! and then holds only what is new.

use std::sync::Arc;

use serde_json::{Value, json};

use super::respond;
use super::state::Shared;
use crate::http::{Chunk, HttpRequest, HttpResponse, Socket};

/// The socket's last response, and the conversation up to its end.
#[derive(Default)]
struct Last {
    id: Value,
    items: Vec<Value>,
}

pub(super) fn accept(shared: Arc<Shared>, handshake: HttpRequest) -> Socket {
    let mut last = Last::default();
    Box::new(move |message| {
        let mut body = match serde_json::from_slice::<Value>(&message) {
            Ok(body) if body["type"] == "response.create" => body,
            _ => return error("invalid_event", "A message must be a `response.create` event."),
        };
        let Last { id, mut items } = std::mem::take(&mut last);
        match &body["previous_response_id"] {
            Value::Null => items.clear(),
            previous if *previous == id => {}
            _ => return error("previous_response_not_found", "Previous response not found."),
        }
        match body["input"].take() {
            Value::Array(new) => items.extend(new),
            Value::Null => {}
            text => items.push(json!({"role": "user", "content": text})),
        }
        (body["input"], body["stream"]) = (items.clone().into(), true.into());

        let response = match body["generate"] == false {
            true => warm_up(),
            false => {
                respond::answer(&shared, HttpRequest { body: body.to_string().into(), ..handshake.clone() })
            }
        };
        let (chunks, completed) = messages(response);
        if let Some(mut response) = completed {
            items.extend(response["output"].as_array().into_iter().flatten().cloned());
            last = Last { id: response["id"].take(), items };
        }
        chunks
    })
}

/// A warm-up only stores its input. It is no request to the model, and has no usage.
fn warm_up() -> HttpResponse {
    let event = |kind, status| {
        let response = json!({"id": "resp_warm_up", "object": "response", "status": status, "output": []});
        Chunk::Data(format!("data: {}\n\n", json!({"type": kind, "response": response})))
    };
    let chunks = vec![event("response.created", "in_progress"), event("response.completed", "completed")];
    HttpResponse { status: 200, headers: Vec::new(), chunks }
}

fn error(code: &str, message: &str) -> Vec<Chunk> {
    let error = json!({"type": "invalid_request_error", "code": code, "message": message});
    messages(HttpResponse::json(400, &json!({"error": error}))).0
}

/// An HTTP response as the socket's messages, and the response object that it completes.
fn messages(HttpResponse { status, headers, chunks }: HttpResponse) -> (Vec<Chunk>, Option<Value>) {
    let (mut messages, mut last_event) = (Vec::new(), Value::Null);
    for chunk in chunks {
        match chunk {
            Chunk::Data(stream) if status == 200 => {
                let events = stream.lines().filter_map(|line| line.strip_prefix("data: "));
                last_event =
                    events.clone().next_back().and_then(|event| event.parse().ok()).unwrap_or_default();
                messages.extend(events.map(|event| Chunk::Data(event.to_owned())));
            }
            Chunk::Data(body) => {
                let error = body.parse::<Value>().unwrap_or_default()["error"].take();
                let headers = Value::from_iter(headers.iter().cloned());
                last_event = json!({"type": "error", "status": status, "error": error, "headers": headers});
                messages.push(Chunk::Data(last_event.to_string()));
            }
            other => messages.push(other),
        }
    }
    match last_event["type"].as_str() {
        Some("response.completed") => return (messages, Some(last_event["response"].take())),
        Some("response.failed" | "error") => {}
        // A stream that is cut short takes its socket with it.
        _ => messages.push(Chunk::End),
    }
    (messages, None)
}
