//! Reading back conversations that the real binary wrote.

mod conversation;
mod script;
mod tools;
mod untidy;

use pinspike_lab::{SessionStore, Spike, TerminalUi};

pub use self::script::{Conversation, Scripted, verify_reading};
pub use self::tools::Tools;
pub use self::untidy::{PICTURE, Referee, Topic, Untidy};

pub(crate) fn spikes() -> Vec<Spike> {
    [untidy::spike(), conversation::spike(), tools::spike()]
        .into_iter()
        .map(|spike| spike.needs::<TerminalUi>().needs::<SessionStore>())
        .collect()
}
