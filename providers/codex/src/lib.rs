//! Spawn, seed, drive, read and meter the Codex CLI.
#![warn(missing_docs)]

#[allow(dead_code)]
mod instructions;
mod profiles;
#[allow(dead_code)]
mod rollout;

/// The provider for the Codex CLI.
#[derive(Debug, Clone, Copy, Default)]
pub struct Codex;
