//! Checks on sessions that any CLI can be put through.

mod awkward_configs;
mod context;
mod tool_calls;
mod unattended;

use pinspike_lab::Spike;

pub use self::unattended::spawn_in;

pub fn spikes() -> Vec<Spike> {
    [awkward_configs::spikes(), context::spikes(), tool_calls::spikes(), unattended::spikes()]
        .into_iter()
        .flatten()
        .collect()
}
