//! What `seed` writes, and whether the binary takes it.

mod accepted;
mod idempotent;
mod shared_file;
mod trust_file;
mod workspace;

use pinspike_lab::Spike;

pub use self::trust_file::{Condition, Spelling, TrustFile};
pub(crate) use self::workspace::full_seed;

pub(crate) fn spikes() -> Vec<Spike> {
    let on_trust = [accepted::spike(), idempotent::spike()].into_iter().chain(shared_file::spikes());
    on_trust.map(Spike::needs::<TrustFile>).chain(workspace::spikes()).collect()
}
