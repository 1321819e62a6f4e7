//! Checks on profiles that any CLI can be put through.

use pinspike_rig::Spike;

pub fn spikes() -> Vec<Spike> {
    Vec::new()
}
