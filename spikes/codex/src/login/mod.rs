//! Login status, and logging in.

mod flow;
mod issuer;
mod status;

use pinspike_lab::Spike;

pub use self::status::LOGIN;

pub fn spikes() -> Vec<Spike> {
    [status::spikes(), flow::spikes()].into_iter().flatten().collect()
}
