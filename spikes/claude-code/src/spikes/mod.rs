//! The live checks that are Claude Code's own.

mod context;
mod doctor;
mod logout;
mod pastes;
mod prompts;
mod reading;
mod trust;

use pinspike_lab::Spike;

pub fn all() -> Vec<Spike> {
    let groups = [
        context::spikes,
        doctor::spikes,
        pastes::spikes,
        logout::spikes,
        prompts::spikes,
        reading::spikes,
        trust::spikes,
    ];
    groups.iter().flat_map(|spikes| spikes()).collect()
}
