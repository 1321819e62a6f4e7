//! A response that fails after a whole message, once.

use pinspike_lab::{Check, Observation, Spike};
use pinspike_rig::model::{Fault, Step};

use super::words::{id, in_order};
use crate::interface::Interface;

pub fn spike(interface: &'static Interface) -> Spike {
    let cuts = [
        ("cut", "drops", Step::Drop),
        ("cut-by-overload", "reports an overload", Step::fail_times(Fault::Overloaded, 1)),
    ];
    let checks = cuts.each_ref().map(|(name, happening, _)| {
        let question =
            format!("What does {} send when the stream {happening} after a whole message?", interface.title);
        Check::fact(&id(interface, name), &question).why(
            "Text from before the cut may pass for the answer, and an error after it need not end the turn.",
        )
    });
    Spike::facts(checks, move |lab| {
        lab.own_setup()?;
        let mut connection = interface.connect(lab, |_| ())?;
        for (name, happening, cut) in &cuts {
            lab.observe(&id(interface, name), || {
                let prompt = format!("the stream {happening}");
                lab.model().on(&prompt, [Step::say("Before."), cut.clone(), Step::say("After.")]);
                Ok(Observation::seen(in_order(&connection.turn(lab, &prompt)?)))
            });
        }
        Ok(())
    })
}
