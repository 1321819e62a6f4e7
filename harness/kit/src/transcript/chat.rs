//! Builds a chat from the records of a JSON Lines transcript, whole or from an offset.

use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};

use crate::transcript::jsonl::Lines;
use pinspike_contract::{Error, Event, Result, Transcript, TurnState};

/// How far before an offset the start of its turn is first looked for.
const LOOK_BACK: u64 = 64 << 10;

/// One CLI's records. It keeps no state from one turn to the next, as a read may start at any turn.
pub trait Dialect: Default {
    /// Adds what one line, which is not empty, holds to `chat`.
    fn record(&mut self, line: &[u8], chat: &mut Chat);
}

/// A chat in the making.
#[derive(Debug, Default)]
pub struct Chat {
    transcript: Transcript,
    /// Where each call is among the events.
    calls: HashMap<String, usize>,
    saw_turn_begin: bool,
    /// How many of the events an earlier read gave.
    given: usize,
    /// The calls among those that have had output since.
    answered: BTreeSet<usize>,
}

impl Chat {
    /// Names the session, unless it has been named: a fork repeats its parent's name after its own.
    pub fn identify(&mut self, session: &str, cwd: Option<PathBuf>) {
        if self.transcript.session.is_none() {
            self.transcript.session = Some(session.to_owned());
            self.transcript.cwd = cwd;
        }
    }

    /// A turn starts. Nothing after this depends on a record before it.
    pub fn begin_turn(&mut self) {
        self.saw_turn_begin = true;
        self.set_state(TurnState::Working);
    }

    /// Says whether a turn is under way.
    pub fn set_state(&mut self, state: TurnState) {
        self.transcript.state = state;
    }

    /// Adds an event. A tool call then waits for its [`output`](Self::output).
    pub fn push(&mut self, event: Event) {
        if let Event::Tool { call_id, .. } = &event {
            self.calls.insert(call_id.clone(), self.transcript.events.len());
        }
        self.transcript.events.push(event);
    }

    /// Pairs output with the latest call of that id, after any that it has. With no such call, the
    /// record counts as skipped.
    pub fn output(&mut self, call_id: &str, text: String) {
        let Some(&index) = self.calls.get(call_id) else { return self.skip() };
        match &mut self.transcript.events[index] {
            Event::Tool { output: Some(earlier), .. } => earlier.extend(["\n", &text]),
            Event::Tool { output, .. } => *output = Some(text),
            _ => unreachable!("only calls are indexed"),
        }
        if index < self.given {
            self.answered.insert(index);
        }
    }

    /// Counts a record that is damaged or of an unknown kind.
    pub fn skip(&mut self) {
        self.transcript.skipped += 1;
    }

    /// Takes in lines until there are no more, or the chat and the offset are `enough`.
    fn take(
        &mut self,
        lines: &mut Lines,
        dialect: &mut impl Dialect,
        enough: impl Fn(&Self, u64) -> bool,
    ) -> Result<()> {
        while !enough(self, lines.offset())
            && let Some(line) = lines.next_line()?
        {
            if !line.is_empty() {
                dialect.record(line, self);
            }
        }
        Ok(())
    }
}

/// Reads `path` from `offset`, and returns the dialect too, with whatever it noticed.
///
/// The turn that holds the offset is replayed for its state and its open calls, so a follower pays
/// for one turn, however long the file is.
pub fn read<D: Dialect>(path: &Path, offset: u64) -> Result<(Transcript, D)> {
    let (mut chat, mut dialect, mut lines) = replay::<D>(path, offset)?;
    chat.given = chat.transcript.events.len();
    chat.transcript.skipped = 0;
    chat.take(&mut lines, &mut dialect, |_, _| false)?;

    let Chat { mut transcript, given, answered, .. } = chat;
    let repeated: Vec<_> = answered.iter().map(|&index| transcript.events[index].clone()).collect();
    transcript.events.splice(..given, repeated);
    transcript.offset = lines.offset();
    Ok((transcript, dialect))
}

fn replay<D: Dialect>(path: &Path, offset: u64) -> Result<(Chat, D, Lines)> {
    let mut reach = LOOK_BACK;
    loop {
        let start = offset.saturating_sub(reach);
        let mut chat = Chat::default();
        if start > 0 {
            let mut head = Chat::default();
            let named = |chat: &Chat, at| chat.transcript.session.is_some() || at >= start;
            head.take(&mut Lines::open(path, 0)?, &mut D::default(), named)?;
            (chat.transcript.session, chat.transcript.cwd) = (head.transcript.session, head.transcript.cwd);
        }
        let (mut dialect, mut lines) = (D::default(), Lines::open(path, start)?);
        chat.take(&mut lines, &mut dialect, |_, at| at >= offset)?;
        if chat.saw_turn_begin || start == 0 {
            if lines.offset() < offset {
                return Err(Error::invalid(
                    path,
                    None,
                    format!("it ends before offset {offset}; read it again from 0"),
                ));
            }
            return Ok((chat, dialect, lines));
        }
        reach = reach.saturating_mul(8);
    }
}
