//! Config homes as people leave them.

use std::path::Path;

use anyhow::Result;
use pinspike_lab::Lab;
use pinspike_spikes_common::deploy::{BadHome, Deployable, Rejections, SampleHome};
use serde_json::{Value, json};

use crate::home::{self, SETTINGS, STATE, hook_group};

pub static DEPLOYABLE: Deployable = Deployable { homes, holdings, listed_servers };

const SERVER: &str = "command = 'true'";

pub static REJECTIONS: Rejections = Rejections {
    profiles: &[
        ("a timeout of 0", "timeout = 0", SERVER),
        ("a permission rule as a matcher", "matcher = 'Bash(git status*)'", SERVER),
        (
            "a server with a port in words",
            "",
            "type = 'http', url = 'about:blank', oauth.callbackPort = 'any'",
        ),
    ],
    homes: &[
        BadHome { name: "a sound home", set_up: |lab, command| fill(lab, command, |_| {}) },
        BadHome {
            name: "a permission rule as a matcher",
            set_up: |lab, command| {
                fill(lab, command, |settings| {
                    settings["hooks"]["PreToolUse"][0]["matcher"] = "Bash(git status*)".into()
                })
            },
        },
        BadHome {
            name: "a setting of the wrong type",
            set_up: |lab, command| fill(lab, command, |settings| settings["cleanupPeriodDays"] = "30".into()),
        },
    ],
    // The room's login is in settings.json, and goes with the file.
    loads: |lab| Ok(lab.run(lab.command().args(["auth", "status"]))?.success()),
};

fn fill(lab: &Lab, command: &str, spoil: fn(&mut Value)) -> Result<()> {
    home::edit(lab.home(), STATE, |state| state["mcpServers"]["docs"]["command"] = "true".into())?;
    home::edit(lab.home(), SETTINGS, |settings| {
        settings["hooks"]["PreToolUse"] = json!([hook_group(command)]);
        spoil(settings);
    })
}

fn homes(_home: &Path) -> Vec<SampleHome> {
    let settings = json!({ "model": "opus", "hooks": { "Stop": [hook_group("bell")], "PreToolUse": [hook_group("audit")] } });
    let state = json!({
        "mcpServers": { "mine": { "command": "mine" } },
        "projects": { "/srv/app": { "hasTrustDialogAccepted": true } },
    });
    let windows = |text: String| format!("\u{feff}{text}").replace('\n', "\r\n").replace("  ", "\t");
    let home = |name, damaged, settings, state| SampleHome {
        name,
        damaged,
        files: vec![(SETTINGS, settings), (STATE, state)],
    };
    vec![
        home("as Claude Code writes them", false, format!("{settings:#}\n"), format!("{state:#}")),
        home("one line each", false, settings.to_string(), state.to_string()),
        home("BOM, CRLF and tabs", false, windows(format!("{settings:#}")), windows(format!("{state:#}"))),
        home("no hooks and no servers", false, "{}".into(), "{}".into()),
        home("a list for the hooks", true, r#"{"hooks": []}"#.into(), state.to_string()),
        home("a state file cut short", true, settings.to_string(), r#"{"mcpServers": {"#.into()),
    ]
}

fn holdings(home: &Path) -> Result<Vec<String>> {
    let (settings, state) = (home::read(&home.join(SETTINGS))?, home::read(&home.join(STATE))?);
    let hooks =
        settings["hooks"].as_object().into_iter().flatten().flat_map(|(event, groups)| {
            groups.as_array().into_iter().flatten().map(move |group| (event, group))
        });
    let servers = state["mcpServers"].as_object().into_iter().flatten();
    Ok(hooks.chain(servers).map(|(name, declaration)| format!("{name}: {declaration}")).collect())
}

/// Each has a line `NAME: COMMAND - HEALTH`. Those that were skipped come later, indented.
pub fn listed_servers(lab: &Lab) -> Result<Vec<String>> {
    let listing = lab.run_ok(lab.command().args(["mcp", "list"]))?;
    let entries = listing.lines().filter(|line| line.contains(" - ") && !line.starts_with(' '));
    Ok(entries.filter_map(|line| Some(line.split_once(": ")?.0.to_owned())).collect())
}
