//! What `deploy` writes, and whether the binary takes it.

mod accepted;
mod merge;
mod profile;
mod rejected;
mod servers;

use pinspike_lab::Spike;

pub use self::profile::{Deployable, SampleHome, deploy_profile};
pub use self::rejected::{BadHome, Rejections};

pub(crate) fn spikes() -> Vec<Spike> {
    [accepted::spike(), merge::spike()]
        .into_iter()
        .chain(servers::spikes())
        .chain(rejected::spikes())
        .map(Spike::needs::<Deployable>)
        .collect()
}
