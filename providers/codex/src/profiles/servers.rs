//! What Codex accepts as an MCP server. One that it rejects keeps it from starting at all.

use pinspike_contract::kit::profiles::near_miss;
use serde_json::{Map, Value};

#[derive(Clone, Copy)]
enum Shape {
    Text,
    Texts,
    List,
    TextsByName,
    Seconds,
    Whole,
    Switch,
    Table,
}

/// Each known setting, its shape, and the key that picks the only transport which takes it.
const SETTINGS: [(&str, Shape, Option<&str>); 19] = [
    ("command", Shape::Text, Some("command")),
    ("args", Shape::Texts, Some("command")),
    ("env", Shape::TextsByName, Some("command")),
    ("env_vars", Shape::List, Some("command")),
    ("cwd", Shape::Text, Some("command")),
    ("url", Shape::Text, Some("url")),
    ("bearer_token_env_var", Shape::Text, Some("url")),
    ("http_headers", Shape::TextsByName, Some("url")),
    ("env_http_headers", Shape::TextsByName, Some("url")),
    ("oauth_resource", Shape::Text, Some("url")),
    ("scopes", Shape::Texts, None),
    ("enabled", Shape::Switch, None),
    ("required", Shape::Switch, None),
    ("startup_timeout_sec", Shape::Seconds, None),
    ("startup_timeout_ms", Shape::Whole, None),
    ("tool_timeout_sec", Shape::Seconds, None),
    ("enabled_tools", Shape::Texts, None),
    ("disabled_tools", Shape::Texts, None),
    ("tools", Shape::Table, None),
];

impl Shape {
    /// What was expected, if `value` is something else.
    fn mismatch(self, value: &Value) -> Option<&'static str> {
        let (fits, expected) = match self {
            Self::Text => (value.is_string(), "a string"),
            Self::Texts => {
                (value.as_array().is_some_and(|list| list.iter().all(Value::is_string)), "a list of strings")
            }
            Self::List => (value.is_array(), "a list"),
            Self::TextsByName => (
                value.as_object().is_some_and(|table| table.values().all(Value::is_string)),
                "a table of strings",
            ),
            Self::Seconds => (value.as_f64().is_some_and(|seconds| seconds >= 0.0), "a number of seconds"),
            Self::Whole => (value.is_u64(), "a whole number"),
            Self::Switch => (value.is_boolean(), "true or false"),
            Self::Table => (value.is_object(), "a table"),
        };
        (!fits).then_some(expected)
    }
}

/// The first thing wrong with `server`: the setting to blame, if there is one, and the cause.
pub(super) fn mistake(server: &Map<String, Value>) -> Option<(Option<&str>, String)> {
    let transport = ["command", "url"].into_iter().find(|key| server.contains_key(*key));
    let wrong = |key: &str, value| match SETTINGS.iter().find(|(name, ..)| *name == key) {
        Some((_, _, Some(only))) if transport.is_some_and(|transport| transport != *only) => {
            Some(format!("`{key}` cannot go with `{}`", transport?))
        }
        Some((_, shape, _)) => Some(format!("`{key}` must be {}", shape.mismatch(value)?)),
        None if key == "bearer_token" => {
            Some("Codex rejects `bearer_token`; use `bearer_token_env_var`".into())
        }
        None => Some(format!(
            "unknown setting `{key}`; did you mean `{}`?",
            near_miss(key, &SETTINGS.map(|(name, ..)| name))?
        )),
    };
    let in_a_setting = server.iter().find_map(|(key, value)| Some((Some(key.as_str()), wrong(key, value)?)));
    in_a_setting.or_else(|| transport.is_none().then(|| (None, "a server needs `command` or `url`".into())))
}

/// The settings of `server` that cannot be checked here. A newer release may know them.
pub(super) fn unchecked(server: &Map<String, Value>) -> impl Iterator<Item = &String> {
    server.keys().filter(|key| SETTINGS.iter().all(|(name, ..)| name != key))
}
