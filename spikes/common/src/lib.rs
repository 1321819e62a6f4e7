//! Live checks that apply to any coding-agent CLI, written once against the contract and the stage.

mod conversation;
mod keys;
mod literal;
mod obligations;
pub mod profiles;
mod recipes;
mod rotation;
pub mod sessions;
mod status;
mod trust;
pub mod upgrade;

use pinspike_lab::Spike;

pub use self::conversation::verify_reading;
pub use self::rotation::rotation_by;
pub use self::status::{status_fact, status_output};
pub use self::trust::trust_question;

/// Every common spike. A stage's `spikes` includes them.
pub fn spikes() -> Vec<Spike> {
    [
        conversation::spikes(),
        keys::spikes(),
        literal::spikes(),
        recipes::spikes(),
        rotation::spikes(),
        status::spikes(),
        trust::spikes(),
        sessions::spikes(),
        profiles::spikes(),
        obligations::all(),
    ]
    .into_iter()
    .flatten()
    .collect()
}
