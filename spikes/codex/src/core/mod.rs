//! Checks on what every wrapper leans on: trust, keys, rotation, rollouts and login status.

mod samples;

use pinspike_rig::Spike;

pub use self::samples::samples;

pub fn spikes() -> Vec<Spike> {
    Vec::new()
}
