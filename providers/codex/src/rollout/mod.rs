//! Rollouts: the JSON Lines files in which Codex records its sessions.

pub(crate) mod files;
pub(crate) mod record;
