//! When a rollout appears, what it is called, what carries the prompt, and what `/new` does to it.

use anyhow::{Context, Result};
use jiff::Timestamp;
use jiff::civil::DateTime;
use jiff::tz::Offset;
use pinspike_contract::Operation;
use pinspike_lab::{Check, Lab, Observation, Session, Spike};
use pinspike_rig::terminal::Key;
use pinspike_spikes_common::rotation::rotation_by;

use super::records::payload;

const PROMPT: &str = "the only question";

/// Nine hours ahead of UTC, spelled so that it needs no zone database.
const ZONE: &str = "XXX-9";
const ZONE_MINUTES: i64 = 9 * 60;

pub fn spikes() -> Vec<Spike> {
    let file = [
        Check::fact("rollout.birth", "When does the rollout file appear?")
            .why("A host that waits for it before sending the first message waits for ever.")
            .informs(Operation::Locate),
        Check::fact("rollout.name-time", "Which clock is in the rollout's name? (Its payloads are in UTC.)")
            .why("Sorting or filtering by name goes wrong across time zones and when the clocks change.")
            .informs(Operation::Locate),
        Check::fact("rollout.prose", "Which event carries a prompt sent in the TUI?")
            .why("A reader of the other event shows a chat with no prompts, and no error.")
            .informs(Operation::Read),
    ];
    let new = Check::fact("rotation.new", "What does `/new` do in a git workspace?")
        .why("Hosts use it to start afresh, and a question takes the next message as its answer.")
        .relied_on("providers/codex/src/recipe.rs (clear)");
    vec![
        Spike::fact(new, |lab| rotation_by(lab, "/new", Some("codex resume"))),
        Spike::facts(file, first_turn),
    ]
}

fn first_turn(lab: &Lab) -> Result<()> {
    let mut launch = lab.session_command()?;
    launch.env("TZ", ZONE);
    let tui = lab.open_with(launch)?;
    lab.model().reply(PROMPT, "An answer");
    tui.paste(PROMPT)?;
    let early = !lab.sessions().is_empty();
    tui.press(Key::Enter)?;
    lab.wait_turn_end(0)?;
    let file = lab.session_with(PROMPT)?;

    lab.observe("rollout.birth", || {
        Ok(Observation::whether(early, "launch", "first-turn")
            .citing("with a draft in the composer", if early { "a file" } else { "no file" })
            .control_as("after the first turn", ["a file", "no file"], !lab.sessions().is_empty()))
    });
    lab.observe("rollout.name-time", || clock_in_name(&file));
    lab.observe("rollout.prose", || {
        let events = file.records.iter().filter_map(|record| payload(record, "event_msg"));
        let carriers: Vec<_> = events
            .filter(|event| event.to_string().contains(PROMPT))
            .filter_map(|event| event["type"].as_str())
            .collect();
        let anywhere = file.records.iter().any(|record| record.to_string().contains(PROMPT));
        let seen = match carriers[..] {
            [] => Observation::whether(false, "found", "none").control("among all records", anywhere),
            _ => Observation::words(carriers.clone()),
        };
        Ok(seen.citing("rollout", format!("event_msg with the prompt: {carriers:?}")))
    });
    Ok(())
}

fn clock_in_name(file: &Session) -> Result<Observation> {
    let name = file
        .path
        .file_name()
        .and_then(|name| name.to_str()?.strip_prefix("rollout-")?.get(..19))
        .context("the name has no time")?;
    let named = Offset::UTC.to_timestamp(DateTime::strptime("%Y-%m-%dT%H-%M-%S", name)?)?;
    let started =
        file.records.iter().find_map(|record| payload(record, "session_meta")?["timestamp"].as_str());
    let started: Timestamp = started.context("there is no session_meta with a time")?.parse()?;
    let ahead = (named.as_second() - started.as_second() + 30).div_euclid(60);
    let value = match ahead {
        0 => "utc",
        ZONE_MINUTES => "local",
        _ => "other",
    };
    Ok(Observation::seen(value).citing(
        "name",
        format!("{ahead} minutes ahead of session_meta, in a zone {ZONE_MINUTES} minutes ahead of UTC"),
    ))
}
