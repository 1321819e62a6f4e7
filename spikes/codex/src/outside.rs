//! What the CLI reads outside its home and its workspace.

use pinspike_rig::room::OutsideFiles;

pub const FILES: OutsideFiles = OutsideFiles {
    machine_wide: &["/etc/codex"],
    inherited: &["AGENTS.md", "AGENTS.override.md", ".codex", ".agents"],
};
