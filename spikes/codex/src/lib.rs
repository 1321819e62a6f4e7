//! How to stage the Codex CLI, and its own checks. Modules are named for the checks' ids.

mod account;
mod app_server;
mod attribution;
mod bypass;
mod client;
mod clients;
mod config;
mod daemon;
mod deploy;
mod hooks;
mod interfaces;
mod keys;
mod login;
mod model;
mod outside;
mod requests;
mod rollout;
mod sandbox;
mod screen;
mod seen;
mod spawn;
mod stage;
mod surface;
mod trust;
mod untidy;
mod upgrade;
mod usage;

use include_dir::{Dir, include_dir};
use pinspike_lab::Spike;

pub use self::stage::CodexStage;

/// The checks that are written as text.
pub static FILES: Dir = include_dir!("$CARGO_MANIFEST_DIR/facts");

/// Every other check for Codex. Those that spend longest waiting come first, so that a run ends sooner.
pub fn spikes() -> Vec<Spike> {
    let groups = [
        interfaces::spikes,
        keys::spikes,
        daemon::spikes,
        rollout::spikes,
        trust::spikes,
        surface::spikes,
        login::spikes,
        attribution::spikes,
        model::spikes,
        sandbox::spikes,
        spawn::spikes,
        requests::spikes,
        clients::spikes,
        hooks::spikes,
        deploy::spikes,
        usage::spikes,
        upgrade::spikes,
    ];
    pinspike_spikes_common::with_common(groups.iter().flat_map(|group| group()))
}
