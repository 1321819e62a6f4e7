//! Anthropic's Messages protocol: `POST /v1/messages`.

use serde_json::{Value, json};

use super::request::{Item, Request};
use super::step::Fault;
use super::wire::{LIMIT_RESETS_AFTER, Part, PartEvents, RETRY_AFTER, Refusal, Reply, Wire, merged, pieces};
use crate::http::Headers;

const SIGNATURE: &str = "c2VhbGVk";

pub struct Messages;

impl Wire for Messages {
    fn serves(&self, path: &str) -> bool {
        path.ends_with("/messages")
    }

    fn items(&self, body: &Value) -> Vec<Item> {
        let mut items = content_items(&body["system"], Item::System);
        for message in body["messages"].as_array().into_iter().flatten() {
            let role = match message["role"].as_str() {
                Some("user") => Item::User,
                Some("assistant") => Item::Assistant,
                _ => Item::System,
            };
            items.extend(content_items(&message["content"], role));
        }
        items
    }

    fn headers(&self, reply: &Reply) -> Headers {
        vec![
            ("request-id", request_id(reply)),
            ("anthropic-organization-id", "00000000-0000-4000-8000-000000000000".into()),
        ]
    }

    fn whole(&self, reply: &Reply) -> Value {
        let content = (0..reply.parts.len()).map(|index| block(reply, index)).collect();
        merged(message(reply, content), stop(reply))
    }

    fn open(&self, reply: &Reply) -> Vec<Value> {
        let mut message = message(reply, Vec::new());
        message["usage"]["output_tokens"] = 1.into();
        message["usage"]["output_tokens_details"] = Value::Null;
        vec![json!({"type": "message_start", "message": message})]
    }

    fn part(&self, reply: &Reply, index: usize) -> PartEvents {
        let delta = |kind: &str, key: &str, piece: &str| json!({"type": "content_block_delta", "index": index, "delta": {"type": kind, key: piece}});
        let deltas = |kind, key, text: &str| pieces(text).map(|piece| delta(kind, key, piece)).collect();
        let mut end = Vec::new();
        let (emptied, deltas) = match &reply.parts[index] {
            Part::Text(text) => (json!({"text": ""}), deltas("text_delta", "text", text)),
            Part::Thinking(summary) => {
                end.push(delta("signature_delta", "signature", SIGNATURE));
                (json!({"thinking": "", "signature": ""}), deltas("thinking_delta", "thinking", summary))
            }
            Part::Call(call) => {
                (json!({"input": {}}), deltas("input_json_delta", "partial_json", &call.input.to_string()))
            }
        };
        let block = merged(block(reply, index), emptied);
        let mut start = vec![json!({"type": "content_block_start", "index": index, "content_block": block})];
        start.extend((index == 0).then(|| json!({"type": "ping"})));
        end.push(json!({"type": "content_block_stop", "index": index}));
        PartEvents { start, deltas, end }
    }

    fn close(&self, reply: &Reply) -> Vec<Value> {
        vec![
            json!({"type": "message_delta", "delta": stop(reply), "usage": counts(reply)}),
            json!({"type": "message_stop"}),
        ]
    }

    fn refusal(&self, reply: &Reply, fault: Fault) -> Refusal {
        let error = |kind: &str, message: &str| json!({"type": kind, "message": message});
        let mut headers = Headers::new();
        let (status, error) = match fault {
            Fault::RateLimit => {
                headers.push(("retry-after", RETRY_AFTER.to_string()));
                (429, error("rate_limit_error", "This request would exceed your organization's rate limit."))
            }
            Fault::UsageLimit if has_subscription(reply.request) => {
                headers.extend([
                    ("anthropic-ratelimit-unified-status", "rejected".into()),
                    ("anthropic-ratelimit-unified-representative-claim", "five_hour".into()),
                    ("anthropic-ratelimit-unified-reset", (reply.created + LIMIT_RESETS_AFTER).to_string()),
                ]);
                (429, error("rate_limit_error", "This request would exceed your account's rate limit."))
            }
            Fault::UsageLimit => {
                let details = json!({"details": {"error_code": "enforced_spend_limit_reached"}});
                (429, merged(error("rate_limit_error", "You have reached your API usage limits."), details))
            }
            Fault::Overloaded => (529, error("overloaded_error", "Overloaded")),
            Fault::ServerError => (500, error("api_error", "Internal server error")),
            Fault::Unauthorized => (401, error("authentication_error", "Invalid bearer token")),
            Fault::ContextOverflow => {
                (400, error("invalid_request_error", "prompt is too long: 1000001 tokens > 1000000 maximum"))
            }
        };
        Refusal {
            status,
            headers,
            body: json!({"type": "error", "error": error, "request_id": request_id(reply)}),
        }
    }

    fn failure(&self, reply: &Reply, fault: Fault) -> Vec<Value> {
        vec![self.refusal(reply, fault).body]
    }
}

fn request_id(reply: &Reply) -> String {
    format!("req_{}", reply.serial)
}

/// A subscription's login is an OAuth token, which is sent with a beta flag of its own.
fn has_subscription(request: &Request) -> bool {
    let mut betas = request.headers.get_all("anthropic-beta").into_iter().flat_map(|value| value.to_str());
    betas.any(|betas| betas.contains("oauth-"))
}

/// A message that has not yet stopped.
fn message(reply: &Reply, content: Vec<Value>) -> Value {
    let written = reply.tokens.cache_write_input;
    let for_an_hour = if caches_for_an_hour(&reply.request.body) { written } else { 0 };
    let usage = json!({
        "cache_creation": {"ephemeral_5m_input_tokens": written - for_an_hour, "ephemeral_1h_input_tokens": for_an_hour},
        "service_tier": "standard",
    });
    json!({
        "id": format!("msg_{}", reply.serial), "type": "message", "role": "assistant",
        "model": reply.request.model(), "content": content,
        "stop_reason": null, "stop_sequence": null, "stop_details": null,
        "usage": merged(counts(reply), usage),
    })
}

fn stop(reply: &Reply) -> Value {
    let reason = if reply.calls_tool() { "tool_use" } else { "end_turn" };
    json!({"stop_reason": reason, "stop_sequence": null, "stop_details": null})
}

/// This protocol counts input that was read from the cache, or written to it, apart from the rest.
fn counts(reply: &Reply) -> Value {
    let tokens = reply.tokens;
    let counts = json!({
        "input_tokens": tokens.input - tokens.cached_input - tokens.cache_write_input,
        "cache_creation_input_tokens": tokens.cache_write_input,
        "cache_read_input_tokens": tokens.cached_input,
        "output_tokens": tokens.output,
        "output_tokens_details": {"thinking_tokens": reply.reasoning_tokens},
    });
    merged(counts, reply.request.body.get("speed").map(|speed| json!({"speed": speed})).into())
}

fn caches_for_an_hour(value: &Value) -> bool {
    match value {
        Value::Array(values) => values.iter().any(caches_for_an_hour),
        Value::Object(fields) => {
            value["cache_control"]["ttl"] == "1h" || fields.values().any(caches_for_an_hour)
        }
        _ => false,
    }
}

fn block(reply: &Reply, index: usize) -> Value {
    match &reply.parts[index] {
        Part::Text(text) => json!({"type": "text", "text": text}),
        Part::Thinking(summary) => json!({"type": "thinking", "thinking": summary, "signature": SIGNATURE}),
        Part::Call(call) => json!({
            "type": "tool_use", "id": format!("toolu_{}_{index}", reply.serial),
            "name": call.name, "input": call.input, "caller": {"type": "direct"},
        }),
    }
}

/// Content is a string, or a list of blocks.
fn content_items(content: &Value, role: fn(String) -> Item) -> Vec<Item> {
    let string = |value: &Value| value.as_str().map(str::to_owned);
    let item = |block: &Value| match block["type"].as_str()? {
        "text" => string(&block["text"]).map(role),
        "tool_use" => string(&block["name"]).map(Item::Call),
        "tool_result" => {
            let parts =
                block["content"].as_array().into_iter().flatten().filter_map(|part| part["text"].as_str());
            Some(Item::Output(string(&block["content"]).unwrap_or_else(|| Vec::from_iter(parts).join("\n"))))
        }
        _ => None,
    };
    string(content)
        .map(role)
        .into_iter()
        .chain(content.as_array().into_iter().flatten().filter_map(item))
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_block_is_an_item_whichever_way_its_content_is_spelled() {
        let text = |text: &str| json!({"type": "text", "text": text});
        let body = json!({"system": [text("rules")], "messages": [
            {"role": "user", "content": "go"},
            {"role": "assistant", "content": [{"type": "thinking"}, text("so"), {"type": "tool_use", "name": "run"}]},
            {"role": "user", "content": [{"type": "tool_result", "content": [text("a"), text("b")]}, text("more")]},
        ]});
        let expected = [
            Item::System("rules".into()),
            Item::User("go".into()),
            Item::Assistant("so".into()),
            Item::Call("run".into()),
            Item::Output("a\nb".into()),
            Item::User("more".into()),
        ];
        assert_eq!(Messages.items(&body), expected);
    }
}
