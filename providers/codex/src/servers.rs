//! Common mistakes in an MCP server, for when there is no binary to ask. One that Codex rejects keeps
//! it from starting at all.

use std::time::Duration;

use pinspike_kit::deploy::{Mistake, Shape, setting_mistake};
use serde_json::{Map, Value};

/// The table of config.toml that holds the servers.
pub(crate) const TABLE: &str = "mcp_servers";

const SWITCH: Shape = Shape("true or false", Value::is_boolean);
const SECONDS: Shape = Shape("a number of seconds", |value| {
    value.as_f64().is_some_and(|seconds| Duration::try_from_secs_f64(seconds).is_ok())
});
const VARIABLES: Shape =
    Shape("a list of names, or of tables with a `name` and a `source` of \"local\" or \"remote\"", |value| {
        value.as_array().is_some_and(|list| list.iter().all(is_variable))
    });
const TOOLS: Shape = Shape(
    "a table of tables, with any `approval_mode` \"auto\", \"prompt\", \"writes\" or \"approve\"",
    |value| value.as_object().is_some_and(|tools| tools.values().all(is_tool)),
);

/// The settings that only one transport takes. The first of each picks that transport.
const TRANSPORTS: [&[(&str, Shape)]; 2] = [
    &[
        ("command", Shape::TEXT),
        ("args", Shape::TEXTS),
        ("env", Shape::TEXTS_BY_NAME),
        ("env_vars", VARIABLES),
        ("cwd", Shape::TEXT),
    ],
    &[
        ("url", Shape::TEXT),
        ("bearer_token_env_var", Shape::TEXT),
        ("http_headers", Shape::TEXTS_BY_NAME),
        ("env_http_headers", Shape::TEXTS_BY_NAME),
        ("http_headers_helper", Shape::TEXT),
        (
            "auth",
            Shape("\"oauth\", \"chatgpt\" or \"ema_auth\"", |value| {
                matches!(value.as_str(), Some("oauth" | "chatgpt" | "ema_auth"))
            }),
        ),
        (
            "oauth",
            Shape("a table, with any `callback_port` from 0 to 65535", |value| {
                value.is_object()
                    && value
                        .get("callback_port")
                        .is_none_or(|port| port.as_u64().is_some_and(|port| port < 1 << 16))
            }),
        ),
        ("oauth_resource", Shape::TEXT),
    ],
];

const COMMON: &[(&str, Shape)] = &[
    ("scopes", Shape::TEXTS),
    ("enabled", SWITCH),
    ("required", SWITCH),
    ("startup_timeout_sec", SECONDS),
    ("startup_timeout_ms", Shape("a whole number", Value::is_u64)),
    ("tool_timeout_sec", SECONDS),
    ("enabled_tools", Shape::TEXTS),
    ("disabled_tools", Shape::TEXTS),
    ("supports_parallel_tool_calls", SWITCH),
    ("default_tools_approval_mode", Shape("\"auto\", \"prompt\", \"writes\" or \"approve\"", is_approval)),
    ("tools", TOOLS),
];

fn known() -> Vec<(&'static str, Shape)> {
    [&TRANSPORTS.concat(), COMMON].concat()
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

/// The first thing wrong with `server`.
pub(crate) fn mistake(server: &Map<String, Value>) -> Option<Mistake> {
    let has = |key: &str| server.contains_key(key);
    let Some(used) = TRANSPORTS.iter().position(|settings| has(settings[0].0)) else {
        return setting_mistake(server, &known())
            .or(Some((None, "a server needs `command` or `url`".into())));
    };
    let (key, cause) = match TRANSPORTS[1 - used].iter().find(|(key, _)| has(key)) {
        Some((key, _)) => (*key, format!("`{key}` cannot go with `{}`", TRANSPORTS[used][0].0)),
        None if has("bearer_token") => {
            ("bearer_token", "Codex rejects `bearer_token`; use `bearer_token_env_var`".into())
        }
        None => return setting_mistake(server, &known()),
    };
    Some((Some(key.into()), cause))
}

/// The settings of `server` that cannot be checked here. A newer release may know them.
pub(crate) fn unchecked(server: &Map<String, Value>) -> impl Iterator<Item = &String> {
    server.keys().filter(|key| known().iter().all(|(name, _)| name != key))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn blamed(settings: &str) -> Option<String> {
        let server = toml_edit::de::from_str(&format!("command = 'a'\n{settings}")).unwrap();
        mistake(&server).and_then(|(key, _)| key)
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
