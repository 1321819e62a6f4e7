//! Obligations on what a profile manager needs.

use pinspike_rig::Spike;

pub fn all() -> Vec<Spike> {
    Vec::new()
}
