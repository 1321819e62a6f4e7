//! Checks on profiles that any CLI can be put through.

mod bypass;
mod deploy;
mod edits;
pub mod loggers;
mod usage;

use pinspike_lab::Spike;

pub fn spikes() -> Vec<Spike> {
    vec![bypass::spike(), deploy::spike(), edits::agreement(), edits::gate(), usage::spike()]
}
