//! Obligations on what an unattended session needs.

mod auth_flow;
mod capabilities;
mod catalog;
mod scrub;
mod seed;

use pinspike_lab::Spike;

pub fn all() -> Vec<Spike> {
    [auth_flow::spike(), capabilities::spike(), catalog::spike(), scrub::spike()]
        .into_iter()
        .chain(seed::spikes())
        .collect()
}
