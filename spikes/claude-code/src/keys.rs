//! What the composer does with a paste.

use anyhow::Result;
use pinspike_contract::Operation;
use pinspike_kit::keys::paste;
use pinspike_lab::{Check, Lab, Observation, Spike, Tui};
use pinspike_rig::terminal::Key;

use crate::screen::composer;

pub fn spikes() -> Vec<Spike> {
    let fact = |id, question| Check::fact(id, question).informs(Operation::Recipe);
    let pastes = [
        fact("keys.paste-multiline", "How does the model get a paste of seven lines?")
            .why("A host that looks for its own reply in a transcript must allow for the tags.")
            .informs(Operation::Read),
        fact("keys.paste-tab", "How does the model get a tab in a paste?")
            .why("A Makefile or a table that is sent as a reply loses its tabs."),
        fact("keys.paste-accent", "How does the model get a letter and a combining accent in a paste?")
            .why("A host that compares its reply with the transcript must normalise both."),
    ];
    vec![Spike::facts(pastes, pasting)]
}

fn pasting(lab: &Lab) -> Result<()> {
    let tui = lab.open()?;
    let plain = if received(&tui, "one line", "one line")? == "one line" { "exact" } else { "changed" };
    lab.observe("keys.paste-multiline", || {
        let text = "seven lines\n2\n3\n4\n5\n6\n7";
        let got = received(&tui, "seven lines", text)?;
        let value = if got == text {
            "exact"
        } else if got.contains(text) {
            "wrapped"
        } else {
            "changed"
        };
        // The tag goes on to an id, which differs each time.
        let start = got.trim_start().split(['=', '\n']).next().unwrap_or_default().to_owned();
        Ok(Observation::seen(value).citing("request starts", start).control("one plain line", "exact", plain))
    });
    for (id, marker, text, changed, value) in [
        ("keys.paste-tab", "a tab", "a tab\tbetween", "a tab    between", "spaces"),
        ("keys.paste-accent", "an accent", "an accent: e\u{301}", "an accent: é", "composed"),
    ] {
        lab.observe(id, || {
            let got = received(&tui, marker, text)?;
            let value = if got == text {
                "exact"
            } else if got == changed {
                value
            } else {
                "changed"
            };
            Ok(Observation::seen(value).citing("request", got.escape_default()).control(
                "one plain line",
                "exact",
                plain,
            ))
        });
    }
    Ok(())
}

/// Pastes and sends `text`, which starts with `marker`, and returns what the model got.
fn received(tui: &Tui, marker: &str, text: &str) -> Result<String> {
    let (lab, ended) = (tui.lab(), tui.lab().turn_ends().len());
    let turn = lab.model().reply(marker, "Heard.");
    tui.send(&paste(text))?;
    let shown = |line: &str| line.starts_with(marker) || line.starts_with("[Pasted text");
    lab.wait("the composer to show the paste", || composer(&tui.screen()).is_some_and(shown).then_some(()))?;
    tui.press(Key::Enter)?;
    lab.wait_turn_end(ended)?;
    tui.wait_ready()?;
    Ok(turn.started()?.user_text(marker).unwrap_or_default().to_owned())
}
