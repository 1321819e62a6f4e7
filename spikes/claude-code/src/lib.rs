//! How to stage Claude Code, and its own checks. Modules are named for the checks' ids.

mod attribution;
mod client;
mod context;
mod deploy;
mod doctor;
mod home;
mod hooks;
mod interfaces;
mod keys;
mod login;
mod outside;
mod rollout;
mod screen;
mod seen;
mod spawn;
mod stage;
mod surface;
mod transcript;
mod trust;
mod untidy;
mod usage;

use include_dir::{Dir, include_dir};
use pinspike_lab::Spike;

pub use self::stage::ClaudeCodeStage;

/// The checks that are written as text.
pub static FILES: Dir = include_dir!("$CARGO_MANIFEST_DIR/facts");

/// Every other check for Claude Code.
pub fn spikes() -> Vec<Spike> {
    let groups = [
        interfaces::spikes,
        attribution::spikes,
        context::spikes,
        doctor::spikes,
        keys::spikes,
        spawn::spikes,
        rollout::spikes,
        trust::spikes,
        usage::spikes,
    ];
    pinspike_spikes_common::with_common(groups.iter().flat_map(|group| group()))
}
