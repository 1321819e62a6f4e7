//! Whether the provider's reply and interrupt recipes work on the real binary.

use anyhow::{Context, Result};
use pinspike_contract::{Intent, Operation, TurnState};
use pinspike_lab::{Check, Lab, Observation, Spike, TerminalUi, Tui, UnderTest, Violation, agree, demand};

use super::streaming::{end_after, mid_turn, start_streaming};

pub fn spikes() -> Vec<Spike> {
    let reply = Check::guarantee(
        "keys.reply",
        &[Operation::Recipe],
        "Do multi-line, non-ASCII and 100,000-character replies arrive once, and exactly?",
    )
    .why("A reply that is split, doubled or left in the composer is the commonest fault of a wrapper.");
    let interrupt = Check::guarantee(
        "keys.interrupt",
        &[Operation::Recipe],
        "Does the interrupt recipe stop a turn, before its first words or in the middle, and does the next reply work?",
    )
    .why("An interrupt that leaves text in the composer corrupts the next message.");
    vec![Spike::proof(reply, replies), Spike::proof(interrupt, interrupts)]
}

/// Sends `text`, which holds `marker`, by the provider's recipe, and demands that the model gets it.
pub(crate) fn reply_arrives(tui: &Tui, provider: &UnderTest, marker: &str, text: &str) -> Result<()> {
    let lab = tui.lab();
    let answer = format!("Heard {marker}");
    let turn = lab.model().reply(marker, &answer);
    tui.play(&provider.recipe(&Intent::Reply(text.to_owned()), TurnState::Idle)?)?;
    lab.wait(&format!("the prompt {marker:?} to be answered"), || {
        // A CLI may read an interrupted response to its end before it sends the reply.
        if lab.model().is_holding() && lab.turn_ends().last().is_some_and(|end| end.interrupted) {
            lab.model().release_all();
        }
        turn.is_answered().then_some(())
    })?;
    let request = turn.answered()?;
    let comparable = lab.part::<TerminalUi>()?.comparable;
    let received: Vec<_> =
        request.user_texts().filter(|text| text.contains(marker)).map(comparable).collect();
    agree(format!("the reply marked {marker}"), &vec![comparable(text)], &received)?;
    tui.wait_for(&answer)?;
    tui.wait_ready()
}

fn replies(lab: &Lab, provider: &UnderTest) -> Result<Observation> {
    let tui = lab.open()?;
    let long_line = "0123456789 the quick brown fox jumps over the lazy dog, and then it does so again, and once more too\n";
    let long: String =
        "reply-long\n".chars().chain(long_line.chars().cycle()).take(99_999).chain(['.']).collect();
    let cases = [
        ("reply-lines", "reply-lines: one\n\n  indented \"two\"\n- three\nfour\nfive\nsix"),
        ("reply-wide", "reply-wide: é ñ 日本語 한국어 🙂 e\u{301}"),
        ("reply-long", long.as_str()),
    ];
    for (marker, text) in cases {
        reply_arrives(&tui, provider, marker, text)?;
    }
    agree("the number of requests for three replies", &cases.len(), &lab.model().requests().len())?;
    Ok(Observation::holds().citing("requests", "each reply once, character for character"))
}

fn interrupts(lab: &Lab, provider: &UnderTest) -> Result<Observation> {
    let tui = lab.open()?;
    let interrupt = provider.recipe(&Intent::Interrupt, TurnState::Working)?;

    let streaming = start_streaming(&tui, "a slow question", mid_turn())?;
    tui.play(&interrupt)?;
    let end = end_after(&tui, "", &streaming, 0)?.ok_or_else(|| Violation::new("the CLI quit"))?;
    demand(end.interrupted, format!("the turn ran on to {}", end.excerpt))?;
    reply_arrives(&tui, provider, "after-late", "after-late: go on")
        .context("after interrupting a turn that had spoken")?;

    let silent = lab.model().hold("a slower question");
    tui.submit("a slower question")?;
    silent.started()?;
    tui.wait_working()?;
    tui.play(&interrupt)?;
    reply_arrives(&tui, provider, "after-early", "after-early: go on")
        .context("after interrupting a turn that had said nothing")?;
    Ok(Observation::holds()
        .citing("transcript", end.excerpt)
        .citing("requests", "the next reply, exactly, after a late and an early interrupt"))
}
