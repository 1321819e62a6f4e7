//! Metering what Claude Code records.

mod billing;
mod history;
mod unfinished;

use pinspike_lab::Spike;

pub use self::history::HISTORY;

pub fn spikes() -> Vec<Spike> {
    [billing::spikes(), unfinished::spikes()].into_iter().flatten().collect()
}
