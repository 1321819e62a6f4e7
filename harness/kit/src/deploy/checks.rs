//! Checks on hooks and MCP servers that are the same for every CLI, given its own rules.

use serde_json::{Map, Value};

use crate::edit::Step::{self, Index, Key};
use crate::mistakes::did_you_mean;
use crate::profiles::blame;
use pinspike_contract::{Error, Hook, Profile, Result};

/// The key to blame, if there is one, and the cause. It never quotes a server's value.
pub type Mistake = (Option<String>, String);

/// What a setting must be, in words and as a test.
#[derive(Clone, Copy)]
pub struct Shape(pub &'static str, pub fn(&Value) -> bool);

impl Shape {
    /// Anything.
    pub const ANY: Self = Self("", |_| true);
    /// A string.
    pub const TEXT: Self = Self("a string", Value::is_string);
    /// A list of strings.
    pub const TEXTS: Self = Self("a list of strings", |value| {
        value.as_array().is_some_and(|list| list.iter().all(Value::is_string))
    });
    /// A table of strings.
    pub const TEXTS_BY_NAME: Self = Self("a table of strings", |value| {
        value.as_object().is_some_and(|table| table.values().all(Value::is_string))
    });
}

/// The first setting of `server` that has the wrong shape, or a misspelling of a `known` name.
pub fn setting_mistake(server: &Map<String, Value>, known: &[(&str, Shape)]) -> Option<Mistake> {
    server.iter().find_map(|(key, value)| {
        let cause = match known.iter().find(|(name, _)| name == key) {
            Some((_, Shape(expected, fits))) => (!fits(value)).then(|| format!("`{key}` must be {expected}")),
            None => Some(did_you_mean(key, known.iter().map(|(name, _)| name)))
                .filter(|hint| !hint.is_empty())
                .map(|hint| format!("unknown setting `{key}`{hint}")),
        };
        Some((Some(key.clone()), cause?))
    })
}

/// Fails at the line of the profile's first hook or server that has a mistake.
pub fn check_profile(
    profile: &Profile,
    hook_mistake: impl Fn(&Hook) -> Option<Mistake>,
    server_mistake: impl Fn(&Map<String, Value>) -> Option<Mistake>,
) -> Result<()> {
    let hooks = profile.hooks.iter().enumerate().filter_map(|(index, hook)| {
        let (key, cause) = hook_mistake(hook)?;
        let place = [Key("hooks"), Index(index)].into_iter().chain(key.as_deref().map(Key));
        Some(blame(profile, &Vec::from_iter(place), cause))
    });
    let servers = profile.mcp_servers.iter();
    let servers =
        servers.filter_map(|(name, server)| Some(in_server(profile, name, server_mistake(server)?)));
    hooks.chain(servers).next().map_or(Ok(()), Err)
}

/// A mistake in the server `name`, at its line in the profile.
pub fn in_server(profile: &Profile, name: &str, (key, cause): Mistake) -> Error {
    let place = [Key("mcp_servers"), Key(name)].into_iter().chain(key.as_deref().map(Key));
    blame(profile, &Vec::from_iter(place), format!("MCP server {name:?}: {cause}"))
}

/// Each group of `{EVENT: [GROUP, …]}` with its event and index. Any other shape is a `fault` at
/// its place, except under a key that is `ignored`.
pub fn hook_groups(
    events: Option<&Value>,
    ignored: impl Fn(&str) -> bool,
    fault: impl Fn(&[Step], &str) -> Error,
) -> Result<Vec<(&str, usize, &Value)>> {
    let misshapen = || fault(&[Key("hooks")], "`hooks` must hold events by name");
    let mut found = Vec::new();
    for (event, groups) in
        events.map(|events| events.as_object().ok_or_else(misshapen)).transpose()?.into_iter().flatten()
    {
        match groups.as_array() {
            Some(groups) => {
                found.extend(groups.iter().enumerate().map(|(index, group)| (event.as_str(), index, group)))
            }
            None if ignored(event) => {}
            None => return Err(fault(&[Key("hooks"), Key(event)], "an event must hold a list of groups")),
        }
    }
    Ok(found)
}
