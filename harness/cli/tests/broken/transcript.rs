//! Flaws in reading and locating transcripts.

use std::fs;
use std::path::{Path, PathBuf};

use pinspike_contract::{Error, Event, Result, Transcript, TurnState};

use crate::flawed::{Flaw, Sound};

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
        Flaw {
            read: |sound, path, offset| {
                without(sound.read(path, offset)?, |_, event| matches!(event, Event::Failed { .. }))
            },
            also: &[("transcript.untidy", "failed")],
            ..Flaw::of("rollout.failed", "hides-a-failed-turn", "a server error")
        },
        Flaw {
            read: |sound, path, offset| {
                let mut read = sound.read(path, offset)?;
                let is_injected =
                    |text: &str| ["IDE setup", "stopped by hook"].iter().any(|sign| text.contains(sign));
                if is_injected(&fs::read_to_string(path).unwrap()) {
                    read.events.push(Event::User { text: "injected".into() });
                }
                Ok(read)
            },
            ..Flaw::of("rollout.words", "takes-injected-text-for-the-users", "injected")
        },
        Flaw {
            read: |sound, path, offset| {
                let mut read = sound.read(path, offset)?;
                let text = fs::read_to_string(path).unwrap();
                if text.contains(r#""type":"compacted""#) || text.contains("compact_boundary") {
                    read.events.extend_from_within(..);
                }
                Ok(read)
            },
            ..Flaw::of("rollout.once", "repeats-what-was-compacted", "compaction")
        },
        Flaw {
            read: |sound, path, offset| {
                let read = sound.read(path, offset)?;
                let answered = matches!(read.events.last(), Some(Event::Assistant { .. }));
                Ok(Transcript { state: if answered { TurnState::Idle } else { TurnState::Working }, ..read })
            },
            ..Flaw::of("rollout.state", "works-until-there-is-an-answer", "a hook ended the turn")
        },
        Flaw {
            read: |sound, path, offset| on_copy(sound, path, offset, |text| text),
            ..Flaw::of("rollout.killed", "knows-only-the-transcript", "after SIGKILL")
        },
        Flaw {
            read: |sound, path, offset| match sound.read(path, offset)? {
                read if read.events.is_empty() => Err(Error::invalid(path, None, "damaged")),
                read => Ok(Transcript { skipped: 1, ..read }),
            },
            ..Flaw::of("rollout.sound", "sees-damage-where-there-is-none", ".jsonl")
        },
        Flaw {
            read: |sound, path, offset| {
                let is_early = |text: &str, line: &str| {
                    line.contains("\"tool_result\"") && text.find(line) < text.find(r#""type":"tool_use""#)
                };
                on_copy(sound, path, offset, |text| {
                    text.split_inclusive('\n').filter(|line| !is_early(&text, line)).collect()
                })
            },
            ..Flaw::of("transcript.order", "loses-a-result-before-its-call", "usual-42")
        },
        Flaw {
            locate: |sound, home, workspace| {
                located_if(sound, home, workspace, |_, read| read.cwd.as_deref() == Some(workspace))
            },
            ..Flaw::of("rotation.moved", "knows-only-where-a-session-began", "after")
        },
        Flaw {
            locate: |sound, home, workspace| {
                located_if(sound, home, workspace, |_, read| read.events.len() <= 2)
            },
            ..Flaw::of("rotation.resumed", "misses-a-resumed-session", "after the resume")
        },
        Flaw {
            // For a CLI that files its sessions by date, the same flaw is to compare paths in this form.
            locate: |sound, home, workspace| {
                let name = workspace.to_string_lossy().replace(['/', '.'], "-");
                located_if(sound, home, workspace, |path, _| {
                    path.parent().is_some_and(|folder| folder.ends_with(&name)) || name.is_ascii()
                })
            },
            ..Flaw::of("rotation.folder-name", "replaces-only-slashes-and-dots", "spaces, signs")
        },
        Flaw {
            usage: |sound, home, since| {
                let mut usage = sound.usage(home, since)?;
                usage.tokens.output -= 1;
                Ok(usage)
            },
            ..Flaw::of("usage.untidy", "loses-a-token", "a subagent")
        },
    ]
}

/// Reads a changed copy of the transcript, which is in no home.
fn on_copy(sound: Sound, path: &Path, offset: u64, change: impl Fn(String) -> String) -> Result<Transcript> {
    let copy = tempfile::NamedTempFile::new().unwrap();
    fs::write(&copy, change(fs::read_to_string(path).unwrap())).unwrap();
    sound.read(copy.path(), offset)
}

fn located_if(
    sound: Sound,
    home: &Path,
    workspace: &Path,
    is_found: impl Fn(&Path, Transcript) -> bool,
) -> Result<Option<PathBuf>> {
    Ok(sound.locate(home, workspace)?.filter(|path| is_found(path, sound.read(path, 0).unwrap())))
}

/// `read` less each event that is `unwanted` after the earlier ones.
fn without(read: Transcript, unwanted: fn(&[Event], &Event) -> bool) -> Result<Transcript> {
    let kept = read.events.iter().enumerate().filter(|(at, event)| !unwanted(&read.events[..*at], event));
    Ok(Transcript { events: kept.map(|(_, event)| event.clone()).collect(), ..read })
}
