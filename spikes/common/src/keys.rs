//! What keys do, and whether the provider's recipes work.

use anyhow::Result;
use pinspike_contract::Operation;
use pinspike_rig::model::Step;
use pinspike_rig::terminal::Key;
use pinspike_rig::{Check, Lab, Observation, Spike};

pub fn spikes() -> Vec<Spike> {
    let esc = Check::fact("keys.esc-working", "What does Esc do during a turn?")
        .why("Hosts interrupt with Esc, and learn that it worked from the transcript.")
        .informs(Operation::Recipe);
    vec![Spike::new(esc, esc_while_working)]
}

fn esc_while_working(lab: &Lab) -> Result<Observation> {
    let tui = lab.open()?;
    tui.turn("left alone", [Step::say("done")])?;
    let turn = lab.model().on("think hard", [Step::Hold]);
    tui.submit("think hard")?;
    turn.started()?;
    tui.wait_working()?;
    tui.press(Key::Esc)?;
    let end = lab.wait_turn_end(1)?;
    Ok(Observation::either(end.interrupted, "interrupts", "ignored").citing("transcript", end.excerpt))
}
