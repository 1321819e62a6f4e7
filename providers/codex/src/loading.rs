//! Asks the binary whether it loads a config. It starts no server, and is given no secret.

use std::path::Path;

use pinspike_contract::{Installation, Result};
use pinspike_kit::deploy::{Scratch, if_answered, mask_secrets};
use pinspike_kit::edit::toml::TomlFile;
use pinspike_kit::mistakes::without_values;
use pinspike_kit::process::{self, Limits, Output};
use serde_json::{Map, Value, json};

use crate::servers::TABLE;
use crate::{CONFIG, app_server};

/// A setting that Codex does not take.
pub(crate) struct Fault {
    /// The keys that lead to it, as far as Codex names them.
    pub keys: Vec<String>,
    pub cause: String,
}

impl Fault {
    /// The name of the MCP server that it is in.
    pub fn server(&self) -> Option<&String> {
        self.keys.get(1).filter(|_| self.keys[0] == TABLE)
    }

    pub fn line(&self, config: &TomlFile) -> Option<usize> {
        let keys = Vec::from_iter(self.keys.iter().map(String::as_str));
        (1..=keys.len()).rev().find_map(|length| config.line(&keys[..length]))
    }
}

/// What keeps Codex from starting with `config`; `None` if no binary answers. It stops at the first
/// fault, so it is asked again without each server that has one.
pub(crate) fn rejected(cli: &Installation, config: &TomlFile) -> Result<Option<Vec<Fault>>> {
    let mut copy = config.get(&[]).cloned().unwrap_or_else(|| json!({}));
    // The names of its key bindings look like those of secrets and commands.
    let tui = copy.get("tui").cloned();
    mask_secrets(&mut copy);
    tui.into_iter().for_each(|tui| copy["tui"] = tui);
    anchor_paths(&mut copy, &std::path::absolute(cli.home()).unwrap_or_default());
    each_fault(cli, copy, &["features", "list"], true, |output| output.success() && !output.stdout.is_empty())
}

/// The first setting of each of these `servers` that Codex does not know, and so passes over.
pub(crate) fn unknown_settings(cli: &Installation, servers: Map<String, Value>) -> Result<Vec<Fault>> {
    if servers.is_empty() {
        return Ok(Vec::new());
    }
    let mut copy = json!({ TABLE: servers });
    mask_secrets(&mut copy);
    Ok(each_fault(cli, copy, &["app-server", "--strict-config"], false, Output::success)?.unwrap_or_default())
}

fn each_fault(
    cli: &Installation,
    mut config: Value,
    arguments: &[&str],
    fatal: bool,
    accepts: fn(&Output) -> bool,
) -> Result<Option<Vec<Fault>>> {
    let (scratch, mut faults) = (Scratch::new()?, Vec::new());
    loop {
        let mut command = app_server::command(cli, &scratch, config.clone())?;
        command.args(arguments).env("RUST_BACKTRACE", "0").env("RUST_LIB_BACKTRACE", "0");
        let output = if_answered(process::run(&mut command, b"", Limits::of(cli)))?.unwrap_or_default();
        let said = output.stderr.lines().skip_while(|line| !line.starts_with("Error: ")).map(str::trim);
        let said: Vec<_> = said.filter(|line| !line.is_empty()).collect();
        // The last line is the innermost cause, or the place of the one before it.
        let (text, path) = match said[..] {
            _ if accepts(&output) => return Ok(Some(faults)),
            [.., text, place] if place.starts_with("in `") => (text, place),
            [.., text] if output.code == Some(1) => (text, text),
            _ => return Ok(None),
        };
        let in_scratch = scratch.path().join(CONFIG).to_string_lossy().into_owned();
        let text = text.trim_start_matches("Error: ");
        let text =
            text.strip_prefix(&in_scratch).and_then(|rest| Some(rest.split_once(": ")?.1)).unwrap_or(text);
        let text = cause(text).replace(&*scratch.path().to_string_lossy(), &cli.home().to_string_lossy());
        let keys = keys_to(path.rsplit('`').nth(1).unwrap_or_default(), &config);
        let cause = match fatal {
            true => format!("Codex does not start with it, saying: {text}"),
            false => format!("this release of Codex passes over it, saying: {text}"),
        };
        let fault = Fault { keys, cause };
        let removed = fault.server().and_then(|name| config[TABLE].as_object_mut()?.remove(name));
        faults.push(fault);
        if removed.is_none() {
            return Ok(Some(faults));
        }
    }
}

/// The first line of a complaint, without a value of the wrong type, which may be a secret.
pub(crate) fn cause(said: &str) -> String {
    let line = said.lines().next().unwrap_or_default();
    let (place, rest) =
        line.split_at(line.find("invalid type: ").or(line.find("invalid value: ")).unwrap_or(0));
    format!("{place}{}", without_values(rest))
}

/// The keys of `table` that a dotted `path` names. Codex does not quote a key that has a dot.
fn keys_to(path: &str, table: &Value) -> Vec<String> {
    let starts = |key: &str| {
        path.strip_prefix(key).is_some_and(|rest| rest.is_empty() || rest.starts_with(['.', '[']))
    };
    let entries = table.as_object().into_iter().flatten().filter(|(key, _)| starts(key));
    let Some((key, inner)) = entries.max_by_key(|(key, _)| key.len()) else { return Vec::new() };
    [vec![key.clone()], keys_to(path.get(key.len() + 1..).unwrap_or_default(), inner)].concat()
}

/// Makes the paths of files that a config names start from `home`, and not from the scratch one.
fn anchor_paths(config: &mut Value, home: &Path) {
    for (_, value) in config.as_object_mut().into_iter().flatten() {
        match value.as_str().filter(|path| !path.starts_with('~')).map(|path| home.join(path)) {
            Some(path) if path.is_file() => *value = path.to_string_lossy().into(),
            _ => anchor_paths(value, home),
        }
    }
}
