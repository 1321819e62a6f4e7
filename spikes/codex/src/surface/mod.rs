//! How to ask Codex what it has.

mod commands;
mod config;
mod listings;
mod models;
mod protocol;
mod screens;

use pinspike_lab::{Parts, Spike};
use pinspike_spikes_common::surface::Packaged;

pub fn spikes() -> Vec<Spike> {
    listings::spikes().into_iter().chain([protocol::spike()]).collect()
}

/// The parts that the common inventories need.
pub fn parts() -> Parts {
    Parts::default()
        .with(&commands::COMMANDS)
        .with(&config::SETTINGS)
        .with(&models::CATALOG)
        .with(&screens::SCREENS)
        .with(&Packaged { unconfined: &["--sandbox", "danger-full-access"] })
}
