//! Reading back conversations that the real binary wrote.

mod conversation;
mod script;
mod tools;

use pinspike_lab::{SessionStore, Spike, TerminalUi};

pub use self::script::{Conversation, Scripted, verify_reading};
pub use self::tools::Tools;

pub(crate) fn spikes() -> Vec<Spike> {
    [conversation::spike(), tools::spike()]
        .into_iter()
        .map(|spike| spike.needs::<TerminalUi>().needs::<SessionStore>())
        .collect()
}
