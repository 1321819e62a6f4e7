//! Live checks that apply to any coding-agent CLI, written once against the contract and the stage.

mod conversation;
mod keys;
pub mod profiles;
pub mod sessions;
mod trust;

use pinspike_rig::Spike;

pub use self::conversation::verify_reading;

/// Every common spike. A stage's `spikes` includes them.
pub fn spikes() -> Vec<Spike> {
    [conversation::spikes(), keys::spikes(), trust::spikes(), sessions::spikes(), profiles::spikes()]
        .into_iter()
        .flatten()
        .collect()
}
