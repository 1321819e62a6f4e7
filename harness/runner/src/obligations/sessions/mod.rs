//! Obligations on what an unattended session needs.

use pinspike_rig::Spike;

pub fn all() -> Vec<Spike> {
    Vec::new()
}
