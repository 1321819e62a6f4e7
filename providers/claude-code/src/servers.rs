//! Common mistakes in an MCP server, for when there is no binary to ask.

use pinspike_kit::deploy::{Mistake, Shape, setting_mistake};
use serde_json::{Map, Value};

/// The table of the state file that holds the user's servers.
pub(crate) const TABLE: &str = "mcpServers";

const REMOTE_TYPES: [&str; 4] = ["http", "streamable-http", "sse", "ws"];
const SETTINGS: [(&str, Shape); 9] = [
    ("type", Shape::TEXT),
    ("command", Shape::TEXT),
    ("args", Shape::TEXTS),
    ("env", Shape::TEXTS_BY_NAME),
    ("url", Shape::TEXT),
    ("headers", Shape::TEXTS_BY_NAME),
    ("headersHelper", Shape::ANY),
    ("oauth", Shape("a table", Value::is_object)),
    ("timeout", Shape("a number", Value::is_number)),
];

/// Why Claude Code would skip `server`, or miss one of its settings.
pub(crate) fn mistake(server: &Map<String, Value>) -> Option<Mistake> {
    setting_mistake(server, &SETTINGS).or_else(|| transport_mistake(server))
}

/// A setting whose name is nearly a known one. Claude Code loads the server without it.
pub(crate) fn misspelling(server: &Map<String, Value>) -> Option<Mistake> {
    setting_mistake(server, &SETTINGS.map(|(name, _)| (name, Shape::ANY)))
}

fn transport_mistake(server: &Map<String, Value>) -> Option<Mistake> {
    let has = |key| server.get(key).is_some_and(|value| value != "");
    let cause = match server.get("type").and_then(Value::as_str) {
        None | Some("stdio") if has("command") => return None,
        None if has("url") => "a server with a `url` needs a `type` too, such as \"http\"",
        None | Some("stdio") => "it needs a `command`, or a `type` and a `url`",
        Some(kind) if REMOTE_TYPES.contains(&kind) && has("url") => return None,
        Some(kind) if REMOTE_TYPES.contains(&kind) => "a server of this `type` needs a `url`",
        Some(_) => "`type` must be \"stdio\", \"http\", \"sse\" or \"ws\"",
    };
    Some((None, cause.to_owned()))
}
