//! Spawn, seed, drive, read and meter the Codex CLI.
#![warn(missing_docs)]

mod profiles;

/// The provider for the Codex CLI.
#[derive(Debug, Clone, Copy, Default)]
pub struct Codex;
