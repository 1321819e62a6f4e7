//! Hooks: which load, which fire, and what they can stop.

mod approval;
mod denial;
mod edits;
mod firing;
mod gate;
mod listing;
pub mod setup;

use pinspike_lab::Spike;

pub use self::edits::HOOKS;
pub use self::firing::EVENTS;

pub fn spikes() -> Vec<Spike> {
    approval::spikes()
        .into_iter()
        .chain([listing::spike(), firing::spike(), denial::spike(), gate::spike()])
        .collect()
}
