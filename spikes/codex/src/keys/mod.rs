//! What keys and pastes do.

mod enter;
mod idle;
mod steering;

use pinspike_lab::Spike;

pub fn spikes() -> Vec<Spike> {
    [steering::spikes(), enter::spikes(), idle::spikes()].into_iter().flatten().collect()
}
