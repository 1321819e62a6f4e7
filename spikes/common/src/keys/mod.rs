//! What keys do, and whether the provider's recipes work.

mod hazards;
mod literal;
mod replies;
mod reply_at_dialog;
mod stopping;
mod streaming;

use pinspike_lab::{SessionStore, Spike, TerminalUi};

pub(crate) use self::replies::reply_arrives;
pub(crate) use self::streaming::{FIRST_WORDS, mid_turn, start_streaming};

pub(crate) fn spikes() -> Vec<Spike> {
    let live = [stopping::spikes(), vec![reply_at_dialog::spike()], replies::spikes(), literal::spikes()]
        .into_iter()
        .flatten();
    live.map(|spike| spike.needs::<TerminalUi>().needs::<SessionStore>())
        .chain([hazards::spike().needs::<TerminalUi>()])
        .collect()
}
