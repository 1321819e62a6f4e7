//! Checks on profiles.

use pinspike_rig::Spike;
use pinspike_rig::samples::ProfileSamples;

pub fn spikes() -> Vec<Spike> {
    Vec::new()
}

pub fn samples() -> ProfileSamples {
    ProfileSamples {}
}
