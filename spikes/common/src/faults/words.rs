//! How the checks on faults write their ids and values.

use crate::interface::{Event, Interface};

pub fn id(interface: &Interface, name: &str) -> String {
    format!("faults.{}.{name}", interface.id)
}

/// The words of each event, in order.
pub fn in_order<'a>(events: impl IntoIterator<Item = &'a Event>) -> String {
    let words = events.into_iter().map(|event| match event {
        Event::Answer(text) => format!("answer \"{text}\""),
        other => other.words().to_owned(),
    });
    Vec::from_iter(words).join(", ")
}

/// The first announcement of a retry.
pub fn retry_notice(events: &[Event]) -> Option<&str> {
    events.iter().find(|event| matches!(event, Event::Retry(_))).map(Event::words)
}
