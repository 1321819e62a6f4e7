//! How to ask Claude Code what it has.

mod commands;
mod config;
mod control;
mod models;

use pinspike_lab::Parts;
use pinspike_spikes_common::surface::{Packaged, Screens};

use crate::home;

static SCREENS: Screens = Screens {
    as_shipped: |lab, command| {
        command.env_remove("CLAUDE_CODE_DISABLE_TERMINAL_TITLE");
        home::edit(lab.home(), home::SETTINGS, |settings| settings["prefersReducedMotion"] = false.into())
    },
    suggestions: &[],
    passing: &["← for agents"],
};

/// The parts that the common inventories need.
pub fn parts() -> Parts {
    Parts::default()
        .with(&commands::COMMANDS)
        .with(&config::SETTINGS)
        .with(&models::CATALOG)
        .with(&SCREENS)
        .with(&Packaged { unconfined: &[] })
}
