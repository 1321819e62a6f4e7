//! The stand-in's own endpoints, by which a test in any language scripts and questions it.

use std::path::Path;

use serde_json::json;

use super::{Model, Script};
use crate::http::{HttpRequest, HttpResponse};

pub(super) fn answer(model: &Model, request: &HttpRequest) -> HttpResponse {
    let done = || HttpResponse::json(200, &json!({}));
    match (request.method.as_str(), request.path.as_str()) {
        ("POST" | "PUT", "/pinspike/script") => {
            match Script::parse(&String::from_utf8_lossy(&request.body), Path::new("script")) {
                Ok(script) => {
                    model.load(script);
                    done()
                }
                Err(mistake) => HttpResponse::json(400, &json!({"error": mistake.to_string()})),
            }
        }
        ("POST", "/pinspike/release") => {
            model.state().scripts.iter().for_each(|script| script.gate.open());
            done()
        }
        ("GET", "/pinspike/requests") => HttpResponse::json(
            200,
            &json!(model.all_requests().iter().map(|request| &**request).collect::<Vec<_>>()),
        ),
        ("GET", "/pinspike/usage") => HttpResponse::json(200, &json!(model.served())),
        _ => HttpResponse::json(404, &json!({"error": "the stand-in serves no such path"})),
    }
}
