//! Whether `hook` sees what a tool call touches, and can stop it.

mod edits;
pub mod loggers;
mod part;
mod paths;
mod spellings;

use pinspike_lab::Spike;

pub use self::part::{Hooks, SampleEdit};
pub use self::paths::RecordedCall;

pub(crate) fn spikes() -> Vec<Spike> {
    [edits::agreement(), edits::gate(), spellings::spike(), paths::spike()].map(Spike::needs::<Hooks>).into()
}
