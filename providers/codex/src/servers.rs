//! What Codex accepts as an MCP server. One that it rejects keeps it from starting at all.

use std::time::Duration;

use pinspike_kit::mistakes::near_miss;
use serde_json::{Map, Value};

#[derive(Clone, Copy)]
enum Shape {
    Text,
    Texts,
    Variables,
    TextsByName,
    Seconds,
    Whole,
    Switch,
    Table,
    Approval,
    Tools,
}

/// Each known setting, its shape, and the key that picks the only transport which takes it.
const SETTINGS: [(&str, Shape, Option<&str>); 24] = [
    ("command", Shape::Text, Some("command")),
    ("args", Shape::Texts, Some("command")),
    ("env", Shape::TextsByName, Some("command")),
    ("env_vars", Shape::Variables, Some("command")),
    ("cwd", Shape::Text, Some("command")),
    ("url", Shape::Text, Some("url")),
    ("bearer_token_env_var", Shape::Text, Some("url")),
    ("http_headers", Shape::TextsByName, Some("url")),
    ("env_http_headers", Shape::TextsByName, Some("url")),
    ("http_headers_helper", Shape::Text, Some("url")),
    ("auth", Shape::Text, Some("url")),
    ("oauth", Shape::Table, Some("url")),
    ("oauth_resource", Shape::Text, Some("url")),
    ("scopes", Shape::Texts, None),
    ("enabled", Shape::Switch, None),
    ("required", Shape::Switch, None),
    ("startup_timeout_sec", Shape::Seconds, None),
    ("startup_timeout_ms", Shape::Whole, None),
    ("tool_timeout_sec", Shape::Seconds, None),
    ("enabled_tools", Shape::Texts, None),
    ("disabled_tools", Shape::Texts, None),
    ("supports_parallel_tool_calls", Shape::Switch, None),
    ("default_tools_approval_mode", Shape::Approval, None),
    ("tools", Shape::Tools, None),
];

impl Shape {
    /// What was expected, if `value` is something else.
    fn mismatch(self, value: &Value) -> Option<&'static str> {
        let (fits, expected) = match self {
            Self::Text => (value.is_string(), "a string"),
            Self::Texts => {
                (value.as_array().is_some_and(|list| list.iter().all(Value::is_string)), "a list of strings")
            }
            Self::Variables => (
                value.as_array().is_some_and(|list| list.iter().all(is_variable)),
                "a list of names, or of tables with a `name` and a `source` of \"local\" or \"remote\"",
            ),
            Self::TextsByName => (
                value.as_object().is_some_and(|table| table.values().all(Value::is_string)),
                "a table of strings",
            ),
            Self::Seconds => (
                value.as_f64().is_some_and(|seconds| Duration::try_from_secs_f64(seconds).is_ok()),
                "a number of seconds",
            ),
            Self::Whole => (value.is_u64(), "a whole number"),
            Self::Switch => (value.is_boolean(), "true or false"),
            Self::Table => (value.is_object(), "a table"),
            Self::Approval => (is_approval(value), "\"auto\", \"prompt\", \"writes\" or \"approve\""),
            Self::Tools => (
                value.as_object().is_some_and(|tools| tools.values().all(is_tool)),
                "a table of tables, with any `approval_mode` \"auto\", \"prompt\", \"writes\" or \"approve\"",
            ),
        };
        (!fits).then_some(expected)
    }
}

fn is_variable(entry: &Value) -> bool {
    let fits = |(key, value): (&String, &Value)| {
        key == "name" || (key == "source" && (value == "local" || value == "remote"))
    };
    entry.is_string() || (entry["name"].is_string() && entry.as_object().into_iter().flatten().all(fits))
}

fn is_approval(mode: &Value) -> bool {
    matches!(mode.as_str(), Some("auto" | "prompt" | "writes" | "approve"))
}

fn is_tool(settings: &Value) -> bool {
    settings.is_object() && settings.get("approval_mode").is_none_or(is_approval)
}

/// Whether every release starts a server of this name. Any name loads.
pub(crate) fn is_portable_name(name: &str) -> bool {
    name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_-".contains(&byte))
}

/// The first thing wrong with `server`: the setting to blame, if there is one, and the cause.
pub(crate) fn mistake(server: &Map<String, Value>) -> Option<(Option<&str>, String)> {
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
pub(crate) fn unchecked(server: &Map<String, Value>) -> impl Iterator<Item = &String> {
    server.keys().filter(|key| SETTINGS.iter().all(|(name, ..)| name != key))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn blamed(settings: &str) -> Option<String> {
        let server = toml_edit::de::from_str(&format!("command = 'a'\n{settings}")).unwrap();
        mistake(&server).and_then(|(key, _)| key.map(str::to_owned))
    }

    #[test]
    fn what_would_keep_codex_from_starting_is_a_mistake() {
        for settings in [
            "oauth.client_id = 'a'",
            "auth = 'oauth'",
            "env_vars = [1]",
            "env_vars = [{ source = 'local' }]",
            "env_vars = [{ name = 'A', source = 'far' }]",
            "env_vars = [{ name = 'A', from = 'local' }]",
            "tools.read = 'approve'",
            "tools.read.approval_mode = 'always'",
            "default_tools_approval_mode = 'always'",
            "supports_parallel_tool_calls = 'yes'",
            "tool_timeout_sec = -1",
            "tool_timeout_sec = 1e30",
        ] {
            assert_eq!(blamed(settings).as_deref(), settings.split([' ', '.']).next());
        }
        let sound = "env_vars = ['A', { name = 'B', source = 'local' }, { name = 'C', source = 'remote' }]\n\
            tools = { read.approval_mode = 'approve', write = {} }\ntool_timeout_sec = 0.5";
        assert_eq!(blamed(sound), None);
    }
}
