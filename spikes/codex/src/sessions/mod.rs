//! Checks on sessions.

use pinspike_rig::Spike;
use pinspike_rig::samples::SessionSamples;

pub fn spikes() -> Vec<Spike> {
    Vec::new()
}

pub fn samples() -> SessionSamples {
    SessionSamples {}
}
