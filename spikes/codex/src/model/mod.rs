//! Which models there are, and what goes on the wire.

mod catalog;
mod defaults;

use pinspike_lab::Spike;

pub use self::defaults::effort;

pub fn spikes() -> Vec<Spike> {
    [catalog::spikes(), defaults::spikes()].into_iter().flatten().collect()
}
