//! Flaws in reading and locating transcripts.

use std::fs;

use pinspike_contract::{Event, Result, Transcript, TurnState};

use crate::flawed::Flaw;

pub fn flaws() -> Vec<Flaw> {
    vec![
        Flaw {
            read: |sound, path, offset| {
                let read = sound.read(path, offset)?;
                let copies = |event: &Event| {
                    vec![event.clone(); if matches!(event, Event::User { .. }) { 2 } else { 1 }]
                };
                Ok(Transcript { events: read.events.iter().flat_map(copies).collect(), ..read })
            },
            ..Flaw::of("transcript.read", "reads-each-prompt-twice", "expected")
        },
        Flaw {
            read: |sound, path, offset| {
                let read = sound.read(path, offset)?;
                Ok(if fs::read(path).unwrap().ends_with(b"\n") {
                    read
                } else {
                    Transcript { events: Vec::new(), ..read }
                })
            },
            ..Flaw::of("transcript.read", "gives-up-on-a-torn-line", "cut in the middle")
        },
        Flaw {
            read: |sound, path, offset| {
                Ok(Transcript { state: TurnState::Idle, ..sound.read(path, offset)? })
            },
            ..Flaw::of("transcript.read", "is-always-idle", "`working`")
        },
        Flaw {
            read: |sound, path, _| sound.read(path, 0),
            also: &[("rollout.follow", "a read from that offset")],
            ..Flaw::of("transcript.read", "ignores-the-offset", "resumed at")
        },
        Flaw {
            locate: |sound, home, workspace| sound.locate(home, &workspace.with_file_name("work")),
            ..Flaw::of("transcript.locate", "ignores-the-workspace", "another workspace")
        },
        Flaw {
            read: |sound, path, offset| {
                without(sound.read(path, offset)?, |earlier, event| earlier.contains(event))
            },
            ..Flaw::of("rollout.conversation", "drops-repeats", "expected")
        },
        Flaw {
            read: |sound, path, offset| {
                without(sound.read(path, offset)?, |_, event| matches!(event, Event::Thinking { .. }))
            },
            ..Flaw::of("rollout.tools", "drops-reasoning", "Two commands")
        },
        Flaw {
            read: |sound, path, offset| {
                without(sound.read(path, offset)?, |earlier, event| {
                    matches!((earlier.last(), event), (Some(Event::Tool { .. }), Event::User { .. }))
                })
            },
            ..Flaw::of("rollout.queued", "misses-a-queued-reply", "also this")
        },
        Flaw {
            read: |sound, path, offset| {
                Ok(Transcript { state: TurnState::Working, ..sound.read(path, offset)? })
            },
            ..Flaw::of("rollout.withdrawn", "is-always-working", "the state after Esc")
        },
    ]
}

/// `read` less each event that is `unwanted` after the earlier ones.
fn without(read: Transcript, unwanted: fn(&[Event], &Event) -> bool) -> Result<Transcript> {
    let kept = read.events.iter().enumerate().filter(|(at, event)| !unwanted(&read.events[..*at], event));
    Ok(Transcript { events: kept.map(|(_, event)| event.clone()).collect(), ..read })
}
