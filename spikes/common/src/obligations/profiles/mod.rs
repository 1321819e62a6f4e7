//! Obligations on what a profile manager needs.

mod bypass;
mod deploy;
mod hooks;
mod usage;

use pinspike_lab::Spike;

pub fn all() -> Vec<Spike> {
    vec![bypass::spike(), usage::spike(), deploy::spike(), hooks::spike()]
}
