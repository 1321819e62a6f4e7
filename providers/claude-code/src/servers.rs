//! The settings of an MCP server, as Claude Code wants them. It skips a server that it dislikes.

use pinspike_kit::mistakes::near_miss;
use serde_json::{Map, Value};

/// The table of the state file that holds the user's servers.
pub(crate) const TABLE: &str = "mcpServers";

const REMOTE_TYPES: [&str; 4] = ["http", "streamable-http", "sse", "ws"];
const KEYS: [&str; 9] =
    ["type", "command", "args", "env", "url", "headers", "headersHelper", "oauth", "timeout"];

/// Why Claude Code would skip `server`, or miss one of its settings. It never quotes a value.
pub(crate) fn fault(server: &Map<String, Value>) -> Option<String> {
    if let Some((key, meant)) = server.keys().find_map(|key| Some((key, near_miss(key, &KEYS)?))) {
        return Some(format!("unknown setting {key:?}; did you mean {meant:?}?"));
    }
    if let Some((key, shape)) = server.iter().find_map(|(key, value)| Some((key, wanted_shape(key, value)?)))
    {
        return Some(format!("`{key}` must be {shape}"));
    }
    let has = |key| server.get(key).is_some_and(|value| value != "");
    let cause = match server.get("type").and_then(Value::as_str) {
        None | Some("stdio") if has("command") => return None,
        None if has("url") => "a server with a `url` needs a `type` too, such as \"http\"",
        None | Some("stdio") => "it needs a `command`, or a `type` and a `url`",
        Some(kind) if REMOTE_TYPES.contains(&kind) && has("url") => return None,
        Some(kind) if REMOTE_TYPES.contains(&kind) => "a server of this `type` needs a `url`",
        Some(_) => "`type` must be \"stdio\", \"http\", \"sse\" or \"ws\"",
    };
    Some(cause.to_owned())
}

/// What `value` should have been, if it is something else.
fn wanted_shape(key: &str, value: &Value) -> Option<&'static str> {
    let (fits, shape) = match key {
        "type" | "command" | "url" => (value.is_string(), "a string"),
        "args" => {
            (value.as_array().is_some_and(|list| list.iter().all(Value::is_string)), "a list of strings")
        }
        "env" | "headers" => (
            value.as_object().is_some_and(|table| table.values().all(Value::is_string)),
            "a table of strings",
        ),
        _ => return None,
    };
    (!fits).then_some(shape)
}
