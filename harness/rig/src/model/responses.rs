//! The Responses protocol: `POST /v1/responses`, answered with server-sent events.

use serde_json::{Value, json};

use super::wire::event;
use super::{Item, Part, Reply, Wire};

pub struct Responses;

impl Wire for Responses {
    fn serves(&self, path: &str) -> bool {
        path.ends_with("/responses")
    }

    fn items(&self, body: &Value) -> Vec<Item> {
        let mut items: Vec<_> = texts(&body["instructions"]).into_iter().map(Item::System).collect();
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
            }
        }
        items
    }

    fn open(&self, reply: &Reply) -> String {
        event(json!({"type": "response.created", "response": {"id": format!("resp_{}", reply.serial)}}))
    }

    fn part(&self, reply: &Reply, index: usize, part: &Part) -> String {
        let id = |prefix: &str| format!("{prefix}_{}_{index}", reply.serial);
        let item = match part {
            Part::Text(text) => json!({
                "type": "message", "id": id("msg"), "role": "assistant",
                "phase": if index + 1 < reply.parts { "commentary" } else { "final_answer" },
                "content": [{"type": "output_text", "text": text}],
            }),
            Part::Thinking(summary) => json!({
                "type": "reasoning", "id": id("rs"), "encrypted_content": "c2VhbGVk",
                "summary": [{"type": "summary_text", "text": summary}],
            }),
            Part::Call(call) => {
                let mut item = match &call.input {
                    Value::String(text) => json!({"type": "custom_tool_call", "input": text}),
                    arguments => json!({"type": "function_call", "arguments": arguments.to_string()}),
                };
                item["name"] = json!(call.name);
                item["call_id"] = json!(id("call"));
                if let Some(namespace) = &call.namespace {
                    item["namespace"] = json!(namespace);
                }
                item
            }
        };
        event(json!({"type": "response.output_item.done", "output_index": index, "item": item}))
    }

    fn close(&self, reply: &Reply) -> String {
        let tokens = reply.tokens;
        let usage = json!({
            "input_tokens": tokens.input,
            "input_tokens_details": {"cached_tokens": tokens.cached_input},
            "output_tokens": tokens.output,
            "output_tokens_details": {"reasoning_tokens": reply.reasoning_tokens},
            "total_tokens": tokens.input + tokens.output,
        });
        event(
            json!({"type": "response.completed", "response": {"id": format!("resp_{}", reply.serial), "usage": usage}}),
        )
    }
}

/// Content is a string, or a list of blocks of which some have text.
fn texts(content: &Value) -> Vec<String> {
    match content {
        Value::String(text) => vec![text.clone()],
        Value::Array(blocks) => {
            blocks.iter().filter_map(|block| Some(block["text"].as_str()?.to_owned())).collect()
        }
        _ => Vec::new(),
    }
}
