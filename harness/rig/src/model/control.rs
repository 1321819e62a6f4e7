//! The stand-in's own endpoints, by which a test in any language scripts and questions it.

use std::path::Path;
use std::sync::Arc;

use serde_json::{Value, json};

use super::request::Request;
use super::script::Script;
use super::state::{ROOM_SCRIPT, Shared};
use crate::http::{HttpRequest, HttpResponse};

/// A body, or an error's status and message.
type Answer = Result<Value, (u16, String)>;

pub(super) fn answer(shared: &Shared, request: &HttpRequest) -> HttpResponse {
    match endpoint(shared, request) {
        Ok(body) => HttpResponse::json(200, &body),
        Err((status, message)) => HttpResponse::json(status, &json!({"error": message})),
    }
}

fn endpoint(shared: &Shared, request: &HttpRequest) -> Answer {
    let script = || {
        Script::parse(&String::from_utf8_lossy(&request.body), Path::new("script"))
            .map_err(|mistake| (400, mistake.to_string()))
    };
    let added = |id: &str| {
        let known = id.parse().ok().filter(|id| (1..=shared.state().added_scripts).contains(id));
        known.ok_or_else(|| (404, format!("no script has the id {id:?}")))
    };
    let release = |script| shared.state().turns_of(script).for_each(|turn| turn.gate.open());

    let path: Vec<_> = request.path.strip_prefix("/pinspike/").unwrap_or_default().split('/').collect();
    match (request.method.as_str(), path.as_slice()) {
        ("POST" | "PUT", ["script"]) => shared.load(ROOM_SCRIPT, script()?),
        ("POST", ["release"]) => release(ROOM_SCRIPT),
        ("GET", ["requests"]) => return Ok(listed(shared.state().requests.iter())),
        ("GET", ["usage"]) => return Ok(json!(shared.state().served)),
        ("GET", ["unmatched"]) => return Ok(json!(shared.state().unmatched)),
        ("POST", ["scripts"]) => return Ok(json!({"id": add(shared, script()?)})),
        ("GET", ["scripts", id]) => return Ok(progress(shared, added(id)?)),
        ("POST", ["scripts", id, "release"]) => release(added(id)?),
        ("DELETE", ["scripts", id]) => {
            shared.load(added(id)?, Script::default());
            release(added(id)?);
        }
        _ => return Err((404, "the stand-in serves no such path".to_owned())),
    }
    Ok(json!({}))
}

fn add(shared: &Shared, script: Script) -> usize {
    let mut state = shared.state();
    state.added_scripts += 1;
    let id = state.added_scripts;
    drop(state);
    shared.load(id, script);
    id
}

fn progress(shared: &Shared, script: usize) -> Value {
    let state = shared.state();
    let answered = |request: &&Arc<Request>| {
        state.turns_of(script).flat_map(|turn| &turn.requests).any(|own| Arc::ptr_eq(own, request))
    };
    json!({
        "held": state.turns_of(script).any(|turn| turn.gate.is_holding()),
        "requests": listed(state.requests.iter().filter(answered)),
    })
}

fn listed<'a>(requests: impl Iterator<Item = &'a Arc<Request>>) -> Value {
    requests.map(|request| json!(**request)).collect()
}
