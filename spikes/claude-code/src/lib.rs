//! How to stage Claude Code in the pinspike rig, and its live checks.

mod client;
mod home;
mod outside;
mod samples;
mod screen;
mod spikes;
mod stage;
mod transcript;
mod turns;

pub use self::stage::ClaudeCodeStage;
