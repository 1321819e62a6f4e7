//! Metering sessions that the real binary wrote, whose true totals the stand-in knows.

mod cases;
mod history;
mod recordings;

use pinspike_lab::{SessionStore, Spike};

pub use self::cases::{Cases, Served, figures, meters_as_served};
pub use self::history::{AfterEvent, History};
pub use self::recordings::{Metered, replay};

pub(crate) fn spikes() -> Vec<Spike> {
    [history::spike(), recordings::spike()]
        .map(|spike| spike.needs::<History>().needs::<SessionStore>())
        .into()
}
