//! Rollouts: the JSON Lines files in which Codex records its sessions.

pub(crate) mod files;
mod locate;
mod reader;
mod record;

pub(crate) use locate::locate;
pub(crate) use reader::read;
