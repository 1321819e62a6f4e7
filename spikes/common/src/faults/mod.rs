//! What each interface does when the model's service fails.
//!
//! These keep the plain home under `--stock`: a CLI's built-in provider may have no setting for retries.

mod cut;
mod kinds;
mod refused;
mod words;

use pinspike_lab::Spike;

use crate::interface::Interfaces;

/// The checks for a CLI whose stage has this part. Their ids name its interfaces.
pub fn spikes(Interfaces { all, .. }: &Interfaces) -> Vec<Spike> {
    let in_json = all.iter().filter(|interface| interface.sends_json);
    all.iter()
        .map(kinds::spike)
        .chain(all.iter().map(refused::spike))
        .chain(in_json.map(cut::spike))
        .collect()
}
