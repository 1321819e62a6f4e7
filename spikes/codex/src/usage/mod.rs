//! What rollouts say of usage.

mod history;
mod records;
mod review;

use pinspike_lab::Spike;

pub use self::history::HISTORY;

pub fn spikes() -> Vec<Spike> {
    vec![records::spike(), review::spike()]
}
