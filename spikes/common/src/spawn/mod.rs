//! The command line that starts a session.

mod argv;
mod bypass;
mod dialogs;
mod launch;
mod unattended;

use pinspike_lab::Spike;

pub use self::argv::CommandLine;
pub use self::bypass::BypassLevels;
pub use self::dialogs::{Dialogs, GUARDED, Obstacle};
pub use self::launch::environment;
pub use self::unattended::spawn_in;

pub(crate) fn spikes() -> Vec<Spike> {
    [argv::spike(), unattended::spike(), launch::spike()]
        .into_iter()
        .chain(bypass::spikes())
        .chain(dialogs::spikes())
        .map(Spike::needs::<CommandLine>)
        .collect()
}
