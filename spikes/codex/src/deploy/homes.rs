//! Config homes as people leave them.

use std::fs;
use std::path::Path;

use anyhow::Result;
use pinspike_spikes_common::deploy::{Deployable, SampleHome};
use serde_json::{Value, json};

use super::foreign::listed_servers;
use crate::config;
use crate::hooks::setup::{group, matching};

pub static DEPLOYABLE: Deployable = Deployable { homes, holdings, listed_servers };

fn homes(home: &Path) -> Vec<SampleHome> {
    let hooks = json!({ "description": "mine", "hooks": { "Stop": [group("bell")], "PreToolUse": [matching("Bash", "audit")] } });
    let key = config::quoted(&home.join("hooks.json:pre_tool_use:0:0"));
    let trust = format!(
        "[projects.\"/srv/app\"]\ntrust_level = \"trusted\" # mine\n\n[hooks.state.{key}]\ntrusted_hash = \"sha256:0\"\n"
    );
    let tables = format!("# My servers.\n[mcp_servers.mine]\ncommand = 'mine'\n\n{trust}");
    let windows = |text: &str| text.replace('\n', "\r\n");
    let homes = [
        ("tables", false, format!("{hooks:#}\n"), tables.clone()),
        (
            "one line, inline servers",
            false,
            hooks.to_string(),
            format!("mcp_servers = {{ mine = {{ command = 'mine' }} }}\n{trust}"),
        ),
        (
            "CRLF, tabs and a BOM",
            false,
            windows(&format!("{hooks:#}").replace("  ", "\t")),
            format!("\u{feff}{}", windows(&tables)),
        ),
        (
            "no hooks, dotted servers",
            false,
            "{}".into(),
            "mcp_servers.mine.command = 'mine'\n# [mcp_servers.our-server]".into(),
        ),
        ("a trailing comma", true, "{\"hooks\": {},}".into(), tables.clone()),
        ("a table twice", true, hooks.to_string(), format!("{tables}[mcp_servers.mine]\n")),
    ];
    let home = |(name, damaged, hooks, config)| SampleHome {
        name,
        damaged,
        files: vec![("hooks.json", hooks), ("config.toml", config)],
    };
    homes.map(home).into()
}

fn holdings(home: &Path) -> Result<Vec<String>> {
    let hooks: Value = serde_json::from_slice(&fs::read(home.join("hooks.json"))?)?;
    let config: Value = toml_edit::de::from_str(&fs::read_to_string(config::path(home))?)?;
    let mut lines = Vec::new();
    for (event, groups) in hooks["hooks"].as_object().into_iter().flatten() {
        let groups = groups.as_array().into_iter().flatten().enumerate();
        let live = groups.filter(|(_, group)| group["hooks"] != json!([]));
        lines.extend(live.map(|(index, group)| format!("{event} {index}: {group}")));
    }
    let servers = config["mcp_servers"].as_object().into_iter().flatten();
    lines.extend(servers.map(|(name, server)| format!("{name}: {server}")));
    Ok(lines)
}
