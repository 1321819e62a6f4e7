//! How to stage the Codex CLI in the pinspike rig, and its live checks.

mod client;
mod config;
mod core;
mod outside;
mod profiles;
mod rollout;
mod screen;
mod sessions;
mod stage;
mod upgrade;

pub use self::stage::CodexStage;
