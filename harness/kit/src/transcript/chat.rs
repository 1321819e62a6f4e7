//! Builds a chat from the records of a JSON Lines transcript, whole or from an offset.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::path::{Path, PathBuf};

use crate::transcript::jsonl::Lines;
use pinspike_contract::{Error, Event, Result, Transcript, TurnState};

/// How far before an offset the start of its turn is first looked for.
const LOOK_BACK: u64 = 64 << 10;

/// The most that one read holds of a chat, in bytes.
pub const MAX_CHAT: usize = 256 << 20;

/// About what an event or an id costs in memory, beyond its text.
const OVERHEAD: usize = 256;

/// One CLI's records. It keeps no state from one turn to the next, as a read may start at any turn.
pub trait Dialect: Default {
    /// Adds what one line, which is not empty, holds to `chat`.
    fn record(&mut self, line: &[u8], chat: &mut Chat);

    /// The state, where the CLI shows outside the transcript that it is not the one that was `read`.
    /// A session that is killed, for one, records no end.
    fn live_state(&self, _path: &Path, _read: &Transcript) -> Option<TurnState> {
        None
    }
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
    /// Outputs whose calls have not come yet.
    early_outputs: HashMap<String, Vec<String>>,
    record_ids: HashSet<Box<str>>,
    /// The memory that the events and outputs take, and that the records' ids do.
    event_bytes: usize,
    id_bytes: usize,
    /// Whether the records are from before the offset.
    replaying: bool,
    wants_history: bool,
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
        self.give_up_on_calls();
        if self.replaying && self.event_bytes > MAX_CHAT / 16 {
            (self.transcript.events, self.calls, self.event_bytes) = Default::default();
        }
        self.set_state(TurnState::Working);
    }

    /// Says whether a turn is under way.
    pub fn set_state(&mut self, state: TurnState) {
        if state == TurnState::Idle {
            self.give_up_on_calls();
        }
        self.transcript.state = state;
    }

    /// Whether a record with this id has been read. In a read from an offset, that covers only the
    /// last turns unless the dialect has said that it [`needs_history`](Self::needs_history).
    pub fn is_repeat(&mut self, id: &str) -> bool {
        let is_new = self.record_ids.insert(id.into());
        self.id_bytes += if is_new { id.len() + OVERHEAD / 4 } else { 0 };
        !is_new
    }

    /// Says that records near this one may repeat any earlier ones, so the whole file must be read.
    pub fn needs_history(&mut self) {
        self.wants_history |= !self.replaying;
    }

    /// Adds an event. A tool call then waits for its [`output`](Self::output).
    pub fn push(&mut self, event: Event) {
        self.event_bytes += event.text().len() + OVERHEAD;
        if self.is_full() {
            return;
        }
        let Event::Tool { name, call_id, output, .. } = &event else {
            return self.transcript.events.push(event);
        };
        self.event_bytes += name.len() + 2 * call_id.len() + output.as_ref().map_or(0, String::len);
        self.calls.insert(call_id.clone(), self.transcript.events.len());
        let early = self.early_outputs.remove_entry(call_id);
        self.transcript.events.push(event);
        if let Some((call_id, outputs)) = early {
            outputs.into_iter().for_each(|text| self.output(&call_id, text));
        }
    }

    /// Pairs output with the latest call of that id, after any that it has, or else with the next.
    /// If the turn ends with no such call, the record counts as skipped.
    pub fn output(&mut self, call_id: &str, text: String) {
        self.event_bytes += text.len() + 1;
        let Some(&index) = self.calls.get(call_id) else {
            self.event_bytes += call_id.len() + OVERHEAD;
            return self.early_outputs.entry(call_id.to_owned()).or_default().push(text);
        };
        match &mut self.transcript.events[index] {
            Event::Tool { output: Some(earlier), .. } => earlier.extend(["\n", &text]),
            Event::Tool { output, .. } => *output = Some(text),
            _ => unreachable!("only calls are indexed"),
        }
        if index < self.given {
            self.answered.insert(index);
        }
    }

    fn give_up_on_calls(&mut self) {
        let lost: usize = self.early_outputs.drain().map(|(_, outputs)| outputs.len()).sum();
        self.transcript.skipped += lost as u64;
    }

    fn is_full(&self) -> bool {
        self.event_bytes + self.id_bytes > MAX_CHAT
    }

    /// Counts a record that is damaged or of an unknown kind.
    pub fn skip(&mut self) {
        self.transcript.skipped += 1;
    }

    /// Takes in lines until there are no more, or the chat and the offset are `enough`.
    fn take(
        &mut self,
        path: &Path,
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
            if self.is_full() {
                let (limit, at) = (MAX_CHAT >> 20, lines.offset());
                let cause = format!("by byte {at}, its chat is larger than the limit of {limit} MiB");
                return Err(Error::invalid(path, None, cause));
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
    let length = || path.metadata().ok().map(|file| file.len());
    let (length_before, mut reach) = (length(), LOOK_BACK);
    let (chat, dialect, lines) = loop {
        let (mut chat, mut dialect, mut lines) = replay::<D>(path, offset, reach)?;
        (chat.given, chat.transcript.skipped, chat.replaying) = (chat.transcript.events.len(), 0, false);
        chat.take(path, &mut lines, &mut dialect, |_, _| false)?;
        if !chat.wants_history || reach >= offset {
            break (chat, dialect, lines);
        }
        reach = offset;
    };

    let Chat { mut transcript, given, answered, .. } = chat;
    let repeated: Vec<_> = answered.iter().map(|&index| transcript.events[index].clone()).collect();
    transcript.events.splice(..given, repeated);
    transcript.offset = lines.offset();
    match lines.finish() {
        Err(cut_short) if transcript.session.is_none() => return Err(cut_short),
        end => transcript.skipped += u64::from(end.is_err()),
    }
    drop(lines);
    // If the file has grown, the turn may have ended in words that this read does not hold.
    if let Some(state) = dialect.live_state(path, &transcript)
        && length() == length_before
    {
        transcript.state = state;
    }
    Ok((transcript, dialect))
}

fn replay<D: Dialect>(path: &Path, offset: u64, mut reach: u64) -> Result<(Chat, D, Lines)> {
    loop {
        let start = offset.saturating_sub(reach);
        let mut chat = Chat { replaying: true, ..Chat::default() };
        if start > 0 {
            let mut head = Chat::default();
            let named = |chat: &Chat, at| chat.transcript.session.is_some() || at >= start;
            head.take(path, &mut Lines::open(path, 0)?, &mut D::default(), named)?;
            (chat.transcript.session, chat.transcript.cwd) = (head.transcript.session, head.transcript.cwd);
        }
        let (mut dialect, mut lines) = (D::default(), Lines::open(path, start)?);
        chat.take(path, &mut lines, &mut dialect, |_, at| at >= offset)?;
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

#[cfg(test)]
mod tests {
    use super::*;

    /// Each line is a turn with a message of a mebibyte.
    #[derive(Debug, Default)]
    struct Wordy;

    impl Dialect for Wordy {
        fn record(&mut self, _: &[u8], chat: &mut Chat) {
            chat.begin_turn();
            chat.push(Event::User { text: "x".repeat(1 << 20) });
        }
    }

    #[test]
    fn a_chat_past_the_limit_is_refused_but_can_be_followed() {
        let file = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&file, "{}\n".repeat(300)).unwrap();
        let refusal = read::<Wordy>(file.path(), 0).err().unwrap().to_string();
        assert!(refusal.contains("by byte 768, its chat is larger than the limit of 256 MiB"), "{refusal}");
        assert_eq!(read::<Wordy>(file.path(), 3 * 299).unwrap().0.events.len(), 1);
    }
}
