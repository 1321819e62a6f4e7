//! How to stage the Codex CLI, and its own checks. Modules are named for the checks' ids.

mod app_server;
mod attribution;
mod client;
mod config;
mod context;
mod daemon;
mod deploy;
mod flags;
mod hooks;
mod keys;
mod login;
mod model;
mod outside;
mod requests;
mod rollout;
mod sandbox;
mod screen;
mod spawn;
mod stage;
mod surface;
mod trust;
mod upgrade;
mod usage;

use pinspike_lab::Spike;

pub use self::stage::CodexStage;

/// Every check for Codex. Those that spend longest waiting come first, so that a run ends sooner.
pub fn spikes() -> Vec<Spike> {
    let groups = [
        keys::spikes,
        daemon::spikes,
        rollout::spikes,
        trust::spikes,
        surface::spikes,
        login::spikes,
        attribution::spikes,
        model::spikes,
        spawn::spikes,
        context::spikes,
        sandbox::spikes,
        requests::spikes,
        hooks::spikes,
        deploy::spikes,
        flags::spikes,
        usage::spikes,
        upgrade::spikes,
    ];
    pinspike_spikes_common::with_common(groups.iter().flat_map(|group| group()))
}
