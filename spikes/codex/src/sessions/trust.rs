//! Asks the binary whether it trusts a project.

use std::path::Path;

use anyhow::Result;
use pinspike_lab::Lab;

const SERVER: &str = "marker-of-trust";

/// Codex loads a project's own config only if it trusts the project. Asking for a server in it is
/// far cheaper than starting a TUI to look for the prompt.
pub fn verdict(lab: &Lab, workspace: &Path) -> Result<String> {
    lab.write(workspace.join(".codex/config.toml"), format!("[mcp_servers.{SERVER}]\ncommand = \"true\"\n"))?;
    let output = lab.run(lab.command().current_dir(workspace).args(["mcp", "get", SERVER]))?;
    Ok(match output.success() {
        true => "trusted".to_owned(),
        false if output.stderr.contains(SERVER) => "untrusted".to_owned(),
        false => output.summary(),
    })
}
