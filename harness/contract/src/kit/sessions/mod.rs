//! Seeding workspaces and reading sessions.

pub mod block;
pub mod chat;
mod git;
pub mod locks;
pub mod scrub;
mod skills;
pub mod toml;
pub mod workspace;
