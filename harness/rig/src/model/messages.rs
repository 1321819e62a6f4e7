//! The Messages protocol: `POST /v1/messages`, answered with server-sent events or, for the client
//! that asks for none after a stream has failed, with the whole message.

use std::mem::replace;

use serde_json::{Value, json};

use super::wire::event;
use super::{Item, Part, Reply, Wire};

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

    fn open(&self, reply: &Reply) -> String {
        if !reply.streamed {
            return r#"{"content":["#.to_owned();
        }
        let mut message = envelope(reply);
        (message["content"], message["stop_reason"]) = (json!([]), Value::Null);
        message["usage"]["output_tokens"] = 1.into();
        event(json!({"type": "message_start", "message": message}))
    }

    fn part(&self, reply: &Reply, index: usize, part: &Part) -> String {
        let mut block = match part {
            Part::Text(text) => json!({"type": "text", "text": text}),
            Part::Thinking(summary) => {
                json!({"type": "thinking", "thinking": summary, "signature": "c2VhbGVk"})
            }
            Part::Call(call) => {
                let id = format!("toolu_{}_{index}", reply.serial);
                json!({"type": "tool_use", "id": id, "name": call.name, "input": call.input})
            }
        };
        if !reply.streamed {
            return format!("{}{block}", if index > 0 { "," } else { "" });
        }
        // A block starts empty, and its content follows.
        let delta = |(key, value): (&String, &mut Value)| match key.as_str() {
            "input" => Some(
                json!({"type": "input_json_delta", "partial_json": replace(value, json!({})).to_string()}),
            ),
            "text" | "thinking" | "signature" => {
                Some(json!({"type": format!("{key}_delta"), key: replace(value, json!(""))}))
            }
            _ => None,
        };
        let deltas: String = (block.as_object_mut().into_iter().flatten().filter_map(delta))
            .map(|delta| event(json!({"type": "content_block_delta", "index": index, "delta": delta})))
            .collect();
        event(json!({"type": "content_block_start", "index": index, "content_block": block}))
            + &deltas
            + &event(json!({"type": "content_block_stop", "index": index}))
    }

    fn close(&self, reply: &Reply) -> String {
        let message = envelope(reply);
        if !reply.streamed {
            return message.to_string().replacen('{', "],", 1);
        }
        let (delta, usage) = (json!({"stop_reason": message["stop_reason"]}), &message["usage"]);
        event(json!({"type": "message_delta", "delta": delta, "usage": usage}))
            + &event(json!({"type": "message_stop"}))
    }
}

/// A finished message, less its content.
fn envelope(reply: &Reply) -> Value {
    // This protocol counts input that was read from the cache, or written to it, apart from the rest.
    let uncached = reply.tokens.input - reply.tokens.cached_input;
    json!({
        "id": format!("msg_{}", reply.serial), "type": "message", "role": "assistant", "model": reply.model,
        "stop_reason": if reply.calls_tool { "tool_use" } else { "end_turn" },
        "usage": {
            "input_tokens": uncached - uncached / 4,
            "cache_creation_input_tokens": uncached / 4,
            "cache_read_input_tokens": reply.tokens.cached_input,
            "output_tokens": reply.tokens.output,
        },
    })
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
