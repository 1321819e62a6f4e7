//! Checks on profiles.

mod approval;
mod bypass;
mod denial;
mod deploy;
mod edits;
mod firing;
mod gate;
mod history;
pub mod hooks;
mod listing;
mod samples;
pub mod server;
mod usage;

use pinspike_lab::Spike;

pub use self::samples::samples;

pub fn spikes() -> Vec<Spike> {
    let singles = [listing::spike(), firing::spike(), denial::spike(), gate::spike(), usage::spike()];
    [approval::spikes(), deploy::spikes(), bypass::spikes(), singles.into()].into_iter().flatten().collect()
}
