//! Asks the binary which settings and MCP servers it loads. It is given no prompt, no login, and
//! nothing that it could run or connect to.

use std::path::Path;
use std::process::Command;

use pinspike_contract::{Error, Installation, Result};
use pinspike_kit::deploy::{Scratch, if_answered, mask_secrets};
use pinspike_kit::edit::Step::{Index, Key};
use pinspike_kit::edit::json::JsonFile;
use pinspike_kit::process::{self, Limits};
use serde_json::{Map, Value, json};

use crate::{LOCAL_SETTINGS, PROJECT_SETTINGS, SETTINGS, servers};

/// The scratch session's folder.
const WORK: &str = "work";
const SOURCES: [&str; 3] = ["userSettings", "projectSettings", "localSettings"];
const REQUESTS: [&str; 2] = ["get_settings", "mcp_status"];

/// What the binary did not load.
#[derive(Clone)]
pub(crate) struct Verdict {
    pub settings: Vec<Fault>,
    /// Each server that it skips, and why.
    pub servers: Vec<(String, String)>,
}

/// A value in a settings file that the binary does not take.
#[derive(Clone)]
pub(crate) struct Fault {
    /// Which of the files that were asked about.
    pub file: usize,
    /// The keys and indices that lead to it, joined by dots.
    pub path: String,
    pub cause: String,
    /// Whether the whole file is dropped for it.
    pub fatal: bool,
}

impl Fault {
    pub fn in_file(&self, file: &JsonFile) -> Error {
        let place = self.path.split('.').map(|step| step.parse().map_or(Key(step), Index));
        file.fault(&Vec::from_iter(place), format!("`{}`: {}", self.path, self.cause))
    }
}

/// The verdict on `servers` and on up to three settings `files`: a home's, a workspace's and its
/// local one. `None` if no binary answers.
pub(crate) fn ask(
    cli: &Installation,
    files: &[&JsonFile],
    servers: &Map<String, Value>,
) -> Result<Option<Verdict>> {
    let scratch = Scratch::new()?;
    let names =
        [SETTINGS.to_owned(), format!("{WORK}/{PROJECT_SETTINGS}"), format!("{WORK}/{LOCAL_SETTINGS}")];
    let given = files.iter().map(|file| file.get(&[]).map(|all| harmless(all.unwrap_or_default())));
    let given = given.collect::<Result<Vec<_>>>()?;
    for (index, name) in names.iter().enumerate() {
        scratch.write(name, &given.get(index).map_or("{}".to_owned(), Value::to_string))?;
    }
    declare_disabled(&scratch, servers.iter())?;

    let request =
        |name| json!({ "type": "control_request", "request_id": name, "request": { "subtype": name } });
    let input = REQUESTS.map(|name| format!("{}\n", request(name))).concat();
    let mut session = command(cli, &scratch);
    session.args(["--print", "--verbose", "--input-format", "stream-json", "--output-format", "stream-json"]);
    session.args(["--settings", r#"{"disableAllHooks":true}"#]);
    let output =
        if_answered(process::run(&mut session, input.as_bytes(), Limits::of(cli)))?.unwrap_or_default();
    let answer = |name: &str| {
        let mut replies = output.stdout.lines().flat_map(serde_json::from_str::<Value>);
        replies.find(|reply| reply["response"]["request_id"] == name)?["response"].get("response").cloned()
    };
    let [Some(loaded), Some(status)] = REQUESTS.map(answer) else { return Ok(None) };

    let faults = |(file, given)| faults(file, given, &scratch.path().join(&names[file]), &loaded);
    let settings = given.iter().enumerate().flat_map(faults).collect();
    let is_listed = |name: &str| list(&status["mcpServers"]).iter().any(|server| server["name"] == name);
    let skipped: Vec<_> = servers.iter().filter(|(name, _)| !is_listed(name)).collect();
    Ok(Some(Verdict { settings, servers: reasons(cli, &scratch, &skipped)? }))
}

fn command(cli: &Installation, scratch: &Scratch) -> Command {
    let mut command = scratch.command(cli, &["CLAUDE", "ANTHROPIC"]);
    command.env("CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC", "1");
    command.current_dir(scratch.path().join(WORK));
    command
}

/// `settings` without those that Claude Code acts on as it starts. One of the wrong type stays.
fn harmless(mut settings: Value) -> Value {
    if let Some(settings) = settings.as_object_mut() {
        settings.retain(|key, value| match value {
            Value::String(_) => {
                !["Helper", "Refresh", "Export", "Wrapper"].iter().any(|end| key.ends_with(end))
            }
            Value::Object(_) => !["env", "enabledPlugins", "extraKnownMarketplaces"].contains(&key.as_str()),
            _ => true,
        });
    }
    mask_secrets(&mut settings);
    settings
}

fn declare_disabled<'a>(
    scratch: &Scratch,
    servers: impl Iterator<Item = (&'a String, &'a Value)>,
) -> Result<()> {
    let mut declared = Map::new();
    for (name, server) in servers {
        let mut server = server.clone();
        mask_secrets(&mut server);
        if server["url"].as_str().is_some_and(|url| !url.is_empty()) {
            server["url"] = "about:blank".into();
        }
        declared.insert(name.clone(), server);
    }
    let (folder, names) = (scratch.path().join(WORK), Vec::from_iter(declared.keys()));
    let projects = json!({ folder.to_string_lossy(): { "disabledMcpServers": names } });
    scratch.write(".claude.json", &json!({ "projects": projects, servers::TABLE: declared }).to_string())
}

/// The errors that the binary reports in one file or, if it has none, the entries that it left out.
fn faults(file: usize, given: &Value, path: &Path, answer: &Value) -> Vec<Fault> {
    let text = |value: &Value| value.as_str().unwrap_or_default().to_owned();
    let errors = list(&answer["errors"]).iter().filter(|error| error["file"].as_str() == path.to_str());
    let error = |error: &Value| Fault {
        file,
        path: text(&error["path"]),
        cause: format!("Claude Code drops the whole file, saying: {}", text(&error["message"])),
        fatal: true,
    };
    let errors: Vec<_> = errors.map(error).collect();
    if !errors.is_empty() {
        return errors;
    }
    let source = list(&answer["sources"]).iter().find(|source| source["source"] == SOURCES[file]);
    let loaded = source.map_or(&Value::Null, |source| &source["settings"]);
    let size =
        |entries: &Value| list(entries).iter().map(|entry| 1 + list(&entry["hooks"]).len()).sum::<usize>();
    let mut skipped = Vec::new();
    for table in ["hooks", "permissions"] {
        for (key, entries) in given[table].as_object().into_iter().flatten() {
            let is_read = table == "hooks" || ["allow", "ask", "deny"].contains(&key.as_str());
            let cause = match loaded[table].get(key) {
                None if table == "hooks" => {
                    "this release of Claude Code skips the event, and warns at every start"
                }
                kept if is_read && kept.map_or(0, size) < size(entries) => {
                    "Claude Code skips an entry here that is not valid, and warns at every start"
                }
                _ => continue,
            };
            skipped.push(Fault { file, path: format!("{table}.{key}"), cause: cause.into(), fatal: false });
        }
    }
    skipped
}

/// Only `mcp list` says why. It starts the servers that it loads, so it is given none of those.
fn reasons(
    cli: &Installation,
    scratch: &Scratch,
    skipped: &[(&String, &Value)],
) -> Result<Vec<(String, String)>> {
    if skipped.is_empty() {
        return Ok(Vec::new());
    }
    declare_disabled(scratch, skipped.iter().copied())?;
    let listing = process::run(command(cli, scratch).args(["mcp", "list"]), b"", Limits::of(cli))?.stdout;
    let reason = |name: &String| {
        let label = format!("{}.{name}: ", servers::TABLE);
        let said = listing.lines().find_map(|line| Some(line.split_once(&label)?.1));
        said.map_or("Claude Code skips it".to_owned(), |said| format!("Claude Code says: {said}"))
    };
    Ok(skipped.iter().map(|(name, _)| ((*name).clone(), reason(name))).collect())
}

fn list(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}
