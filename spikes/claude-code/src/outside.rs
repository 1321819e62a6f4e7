//! What the CLI reads outside its home and its workspace.

use pinspike_rig::room::OutsideFiles;

pub const FILES: OutsideFiles = OutsideFiles {
    machine_wide: &["/etc/claude-code", "/Library/Application Support/ClaudeCode"],
    inherited: &["CLAUDE.md", "CLAUDE.local.md", "AGENTS.md", ".claude", ".mcp.json"],
};
