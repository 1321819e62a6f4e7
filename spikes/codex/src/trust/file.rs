//! config.toml as people save it, and whether Codex then trusts a project.

use std::path::Path;

use anyhow::Result;
use pinspike_lab::Lab;
use pinspike_spikes_common::seed::{Condition, Spelling, TrustFile};

use crate::config;

const SERVER: &str = "marker-of-trust";

pub static TRUST_FILE: TrustFile = TrustFile {
    name: "config.toml",
    spellings,
    trusts: |text, workspace| config::trusted(text).iter().any(|folder| folder == workspace),
    verdict,
};

fn spellings(workspace: &Path) -> Vec<Spelling> {
    use Condition::{Damaged, Trusted, Untrusted};
    let (key, trust) = (config::quoted(workspace), "trust_level = \"trusted\"");
    let spellings = [
        ("empty", Untrusted, String::new()),
        ("comments and no last line end", Untrusted, "# mine\nhide_agent_reasoning = true # too".into()),
        ("BOM and CRLF", Untrusted, format!("\u{feff}# mine\r\n[projects.\"/elsewhere\"]\r\n{trust}\r\n")),
        ("inline projects", Untrusted, format!("projects = {{ \"/elsewhere\" = {{ {trust} }} }}\n")),
        (
            "dotted projects",
            Untrusted,
            format!("projects.\"/elsewhere\".{trust}\n[history]\npersistence = \"none\"\n"),
        ),
        (
            "the header in a string",
            Untrusted,
            format!("developer_instructions = '''\n[projects.{key}]\n'''\n"),
        ),
        ("the header in a comment", Untrusted, format!("# [projects.{key}]\n# {trust}\n")),
        ("TOML 1.1", Untrusted, "history = {\n  persistence = \"none\",\n}\n".into()),
        ("already trusted", Trusted, format!("[projects.{key}]\n{trust}\n")),
        (
            "trusted in single quotes",
            Trusted,
            format!("[ projects . '{}' ]\r\ntrust_level='trusted'\r\n", workspace.display()),
        ),
        ("trusted by a dotted key", Trusted, format!("[projects]\n{key}.{trust}\n")),
        ("a table twice", Damaged, "[history]\n[history]\n".into()),
        ("an open string", Damaged, "model = \"gpt\n".into()),
    ];
    spellings.into_iter().map(|(name, condition, text)| Spelling { name, text, condition }).collect()
}

/// Codex loads a project's own config only if it trusts the project. Asking for a server in it is
/// far cheaper than starting a TUI to look for the prompt.
fn verdict(lab: &Lab, workspace: &Path) -> Result<String> {
    lab.write(workspace.join(".codex/config.toml"), format!("[mcp_servers.{SERVER}]\ncommand = \"true\"\n"))?;
    let output = lab.run(lab.command().current_dir(workspace).args(["mcp", "get", SERVER]))?;
    Ok(match output.success() {
        true => "trusted".to_owned(),
        false if output.stderr.contains(SERVER) => "untrusted".to_owned(),
        false => output.summary(),
    })
}
