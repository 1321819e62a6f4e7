//! OpenAI's Responses protocol: `POST /v1/responses`, or a WebSocket there.

use serde_json::{Value, json};

use super::request::Item;
use super::step::Fault;
use super::wire::{
    LIMIT_RESETS_AFTER, Part, PartEvents, RETRY_AFTER, Refusal, Reply, Wire, merged, named_event, pieces,
};
use crate::http::Headers;

/// The input item that asks the service to compact the conversation. It stands for a prompt, whose
/// answer is the summary.
const COMPACT: &str = "compaction_trigger";

pub struct Responses;

impl Wire for Responses {
    fn serves(&self, path: &str) -> bool {
        path.ends_with("/responses")
    }

    fn takes_sockets(&self) -> bool {
        true
    }

    fn items(&self, body: &Value) -> Vec<Item> {
        let mut items: Vec<_> = texts(&body["instructions"]).into_iter().map(Item::System).collect();
        items.extend(body["input"].as_str().map(|text| Item::User(text.to_owned())));
        for entry in body["input"].as_array().into_iter().flatten() {
            let kind = entry["type"].as_str().unwrap_or("message");
            if kind == "message" || kind == "agent_message" {
                let role = match entry["role"].as_str() {
                    // A subagent's task comes from another agent, in the user's place.
                    Some("user") | None => Item::User,
                    Some("assistant") => Item::Assistant,
                    _ => Item::System,
                };
                items.extend(texts(&entry["content"]).into_iter().map(role));
            } else if kind.ends_with("_call") {
                items.push(Item::Call(entry["name"].as_str().unwrap_or(kind).to_owned()));
            } else if kind.ends_with("_output") {
                items.push(Item::Output(texts(&entry["output"]).join("\n")));
            } else if kind == COMPACT {
                items.push(Item::User(COMPACT.to_owned()));
            } else if kind == "compaction" {
                items.extend(texts(&entry["encrypted_content"]).into_iter().map(Item::Assistant));
            }
        }
        items
    }

    fn headers(&self, reply: &Reply) -> Headers {
        vec![
            ("x-request-id", format!("req_{}", reply.serial)),
            ("openai-version", "2020-10-01".into()),
            ("openai-processing-ms", "0".into()),
        ]
    }

    fn whole(&self, reply: &Reply) -> Value {
        let tokens = reply.tokens;
        let usage = json!({
            "input_tokens": tokens.input,
            "input_tokens_details": {"cached_tokens": tokens.cached_input, "cache_write_tokens": tokens.cache_write_input},
            "output_tokens": tokens.output,
            "output_tokens_details": {"reasoning_tokens": reply.reasoning_tokens},
            "total_tokens": tokens.input + tokens.output,
        });
        let output: Vec<_> = (0..reply.parts.len()).map(|index| item(reply, index)).collect();
        merged(response(reply, "completed"), json!({"output": output, "usage": usage}))
    }

    fn open(&self, reply: &Reply) -> Vec<Value> {
        let event = |kind| json!({"type": kind, "response": response(reply, "in_progress")});
        vec![event("response.created"), event("response.in_progress")]
    }

    fn part(&self, reply: &Reply, index: usize) -> PartEvents {
        let done = item(reply, index);
        let item_event = |stage: &str, item: &Value| json!({"type": format!("response.output_item.{stage}"), "output_index": index, "item": item});
        if done["type"] == "compaction" {
            let (start, end) = (vec![item_event("added", &done)], vec![item_event("done", &done)]);
            return PartEvents { start, deltas: Vec::new(), end };
        }
        // Where an item's content is a list, its one entry has events of its own.
        let (key, place, entry_event, text_event) = match &reply.parts[index] {
            Part::Text(_) => ("content", json!({"content_index": 0}), Some("content_part"), "output_text"),
            Part::Thinking(_) => (
                "summary",
                json!({"summary_index": 0}),
                Some("reasoning_summary_part"),
                "reasoning_summary_text",
            ),
            Part::Call(call) if call.input.is_string() => {
                ("input", json!({}), None, "custom_tool_call_input")
            }
            Part::Call(_) => ("arguments", json!({}), None, "function_call_arguments"),
        };
        let place = merged(json!({"item_id": done["id"], "output_index": index}), place);
        let event = |name: &str, stage: &str, fields: Value| {
            let mut event = merged(json!({"type": format!("response.{name}.{stage}")}), place.clone());
            if name == "output_text" {
                event["logprobs"] = json!([]);
            }
            merged(event, fields)
        };

        let empty = if entry_event.is_some() { json!([]) } else { json!("") };
        let mut start =
            vec![item_event("added", &merged(done.clone(), json!({"status": "in_progress", key: empty})))];
        let (text, mut end) = match entry_event {
            Some(name) => {
                let entry = &done[key][0];
                start.push(event(name, "added", json!({"part": merged(entry.clone(), json!({"text": ""}))})));
                let text_done = event(text_event, "done", json!({"text": entry["text"]}));
                (&entry["text"], vec![text_done, event(name, "done", json!({"part": entry}))])
            }
            None => {
                (&done[key], vec![event(text_event, "done", json!({"name": done["name"], key: done[key]}))])
            }
        };
        end.push(item_event("done", &done));
        let deltas = pieces(text.as_str().unwrap_or_default());
        PartEvents {
            start,
            deltas: deltas.map(|piece| event(text_event, "delta", json!({"delta": piece}))).collect(),
            end,
        }
    }

    fn close(&self, reply: &Reply) -> Vec<Value> {
        vec![json!({"type": "response.completed", "response": self.whole(reply)})]
    }

    fn frame(&self, mut event: Value, number: usize) -> String {
        event["sequence_number"] = number.into();
        named_event(&event)
    }

    fn refusal(&self, reply: &Reply, fault: Fault) -> Refusal {
        let error = |kind: &str, code: &str, message: &str| json!({"type": kind, "code": code, "message": message, "param": null});
        let mut headers = Headers::new();
        let (status, error) = match fault {
            Fault::RateLimit => {
                headers.push(("retry-after", RETRY_AFTER.to_string()));
                let message = format!("Rate limit reached for requests. Please try again in {RETRY_AFTER}s.");
                (429, error("requests", "rate_limit_exceeded", &message))
            }
            // A ChatGPT plan's limit.
            Fault::UsageLimit => {
                let error = json!({
                    "type": "usage_limit_reached", "message": "The usage limit has been reached", "plan_type": "plus",
                    "resets_at": reply.created + LIMIT_RESETS_AFTER, "resets_in_seconds": LIMIT_RESETS_AFTER,
                });
                (429, error)
            }
            Fault::Overloaded => {
                let message = "Our servers are currently overloaded. Please try again later.";
                (503, error("service_unavailable_error", "server_is_overloaded", message))
            }
            Fault::ServerError => (
                500,
                error(
                    "server_error",
                    "server_error",
                    "The server had an error while processing your request.",
                ),
            ),
            Fault::Unauthorized => (
                401,
                error("invalid_request_error", "token_expired", "Provided authentication token is expired."),
            ),
            Fault::ContextOverflow => {
                let message = "Your input exceeds the context window of this model.";
                (400, error("invalid_request_error", "context_length_exceeded", message))
            }
        };
        Refusal { status, headers, body: json!({"error": error}) }
    }

    fn failure(&self, reply: &Reply, fault: Fault) -> Vec<Value> {
        let error = &self.refusal(reply, fault).body["error"];
        let summary =
            json!({"code": error.get("code").unwrap_or(&error["type"]), "message": error["message"]});
        let failed = merged(response(reply, "failed"), json!({"error": summary}));
        vec![json!({"type": "error", "error": error}), json!({"type": "response.failed", "response": failed})]
    }

    fn fails_in_stream(&self, fault: Fault) -> bool {
        fault == Fault::ContextOverflow
    }
}

/// A response with no output yet. It repeats the request's settings, but not its instructions and
/// tools as the service does: sending those three times over made a request cost five times as much.
fn response(reply: &Reply, status: &str) -> Value {
    let setting = |key: &str, default: Value| reply.request.body.get(key).cloned().unwrap_or(default);
    json!({
        "id": format!("resp_{}", reply.serial), "object": "response", "created_at": reply.created,
        "status": status, "error": null, "incomplete_details": null,
        "model": reply.request.model(), "output": [], "usage": null,
        "instructions": null,
        "metadata": setting("metadata", json!({})),
        "parallel_tool_calls": setting("parallel_tool_calls", true.into()),
        "temperature": setting("temperature", 1.into()),
        "text": setting("text", json!({"format": {"type": "text"}})),
        "tool_choice": setting("tool_choice", "auto".into()),
        "tools": [],
        "top_p": setting("top_p", 1.into()),
    })
}

/// The finished output item for the part at `index`.
fn item(reply: &Reply, index: usize) -> Value {
    let id = |prefix: &str| format!("{prefix}_{}_{index}", reply.serial);
    let item = match &reply.parts[index] {
        Part::Text(summary) if reply.request.user_texts().next_back() == Some(COMPACT) => {
            json!({"type": "compaction", "id": id("cmp"), "encrypted_content": summary})
        }
        Part::Text(text) => json!({
            "type": "message", "id": id("msg"), "role": "assistant",
            "phase": if index + 1 < reply.parts.len() { "commentary" } else { "final_answer" },
            "content": [{"type": "output_text", "text": text, "annotations": [], "logprobs": []}],
        }),
        Part::Thinking(summary) => json!({
            "type": "reasoning", "id": id("rs"), "encrypted_content": "c2VhbGVk",
            "summary": [{"type": "summary_text", "text": summary}],
        }),
        Part::Call(call) => {
            let mut item = match &call.input {
                Value::String(text) => json!({"type": "custom_tool_call", "id": id("ctc"), "input": text}),
                arguments => {
                    json!({"type": "function_call", "id": id("fc"), "arguments": arguments.to_string()})
                }
            };
            if let Some(namespace) = &call.namespace {
                item["namespace"] = json!(namespace);
            }
            merged(item, json!({"name": call.name, "call_id": id("call")}))
        }
    };
    merged(item, json!({"status": "completed"}))
}

/// Content is a string, or a list of blocks of which some have text. The service would encrypt one
/// agent's words to another, which the stand-in leaves readable.
fn texts(content: &Value) -> Vec<String> {
    let text =
        |block: &Value| block["text"].as_str().or(block["encrypted_content"].as_str()).map(str::to_owned);
    match content {
        Value::String(text) => vec![text.clone()],
        Value::Array(blocks) => blocks.iter().filter_map(text).collect(),
        _ => Vec::new(),
    }
}
