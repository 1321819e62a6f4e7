//! What `deploy` writes, and whether the binary takes it.

mod accepted;
mod merge;
mod profile;

use pinspike_lab::Spike;

pub use self::profile::{Deployable, SampleHome, deploy_profile};

pub(crate) fn spikes() -> Vec<Spike> {
    [accepted::spike(), merge::spike()].map(Spike::needs::<Deployable>).into()
}
