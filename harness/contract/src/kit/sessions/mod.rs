//! Seeding workspaces and reading sessions.

pub mod block;
pub mod toml;
