//! Checks of both tiers that are written once for every CLI. Modules are named for the checks' ids.
//!
//! A check needs some parts of a stage, and is `n/a` for a CLI that lacks one.

mod attribution;
mod capabilities;
pub mod catalog;
pub mod context;
pub mod deploy;
pub mod faults;
mod files;
pub mod hooks;
pub mod interface;
mod keys;
pub mod login;
pub mod on_screen;
pub mod processes;
pub mod resuming;
pub mod rollout;
pub mod rotation;
pub mod scrub;
pub mod seed;
pub mod seen;
pub mod spawn;
pub mod surface;
mod transcript;
pub mod trust;
pub mod upgrade;
pub mod usage;

use pinspike_lab::Spike;

/// A CLI's own spikes, and every common one.
pub fn with_common(own: impl IntoIterator<Item = Spike>) -> Vec<Spike> {
    let common = [
        rollout::spikes(),
        keys::spikes(),
        rotation::spikes(),
        resuming::spikes(),
        login::spikes(),
        trust::spikes(),
        seed::spikes(),
        context::spikes(),
        attribution::spikes(),
        spawn::spikes(),
        deploy::spikes(),
        hooks::spikes(),
        usage::spikes(),
        transcript::spikes(),
        vec![catalog::spike(), scrub::spike(), upgrade::reading()],
        surface::spikes(),
    ];
    let mut all: Vec<_> = own.into_iter().chain(common.into_iter().flatten()).collect();
    all.push(capabilities::spike(&all));
    all
}
