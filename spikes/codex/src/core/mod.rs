//! Checks on what every wrapper leans on: trust, keys, rotation, rollouts and login status.

mod enter;
mod idle_keys;
mod rollouts;
mod samples;
mod status;
mod steering;
mod surface;
mod trust;

use pinspike_lab::Spike;

pub use self::samples::samples;

pub fn spikes() -> Vec<Spike> {
    let groups = [
        steering::spikes,
        enter::spikes,
        idle_keys::spikes,
        rollouts::spikes,
        trust::spikes,
        surface::spikes,
        status::spikes,
    ];
    groups.iter().flat_map(|group| group()).collect()
}
