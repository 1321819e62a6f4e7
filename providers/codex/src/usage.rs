//! Meters rollouts, each response once.
//!
//! A response is its `token_usage_record`, known by `response_id`. Releases before that record
//! write only `token_count`, a running total that retries and compaction repeat and that forks
//! inherit. There a response is a row that moves the total. One file can hold both kinds.
//!
//! A fork's copies of such rows, and of messages and calls, have no id and a new timestamp. They
//! are known by what a copy keeps: the first ancestor, the turn, and the total or the place in it.

mod line;

use std::hash::Hash;
use std::mem;
use std::ops::ControlFlow;
use std::path::Path;
use std::time::SystemTime;

use pinspike_contract::{Error, Meter, Result, Usage};
use pinspike_kit::transcript::{Scan, Tally, for_each_record, meter};

use self::line::{Counts, Line, Role};
use crate::{Codex, rollout};

const UNNAMED_MODEL: &str = "unknown";

impl Meter for Codex {
    fn usage(&self, home: &Path, since: Option<SystemTime>) -> Result<Usage> {
        meter(home, rollout::files::list(home)?, since, scan)
    }
}

fn scan(path: &Path, tally: &mut Tally) -> Result<Scan> {
    let mut thread = Thread { ancestor: path.to_string_lossy().into_owned(), ..Thread::default() };
    let postponed = for_each_record(path, Line::parse, |line| {
        thread.past_header |= !matches!(line, Line::Meta { .. });
        // A subagent's copy can keep `token_count` and drop the record, so ancestors go first.
        if thread.past_header && thread.generation > tally.round() {
            return ControlFlow::Break(Scan::InRound(thread.generation));
        }
        thread.count(line, tally);
        ControlFlow::Continue(())
    })?;
    if thread.saw_unreadable_counts && !thread.saw_counts {
        let cause = "its token counts cannot be read; it is damaged, or in a dialect newer than this meter";
        return Err(Error::invalid(path, None, cause));
    }
    Ok(postponed.unwrap_or(Scan::Done))
}

/// What is known at one point of one rollout.
#[derive(Default)]
struct Thread {
    /// The first thread in the line of forks that led to this one.
    ancestor: String,
    /// How many forks that line has.
    generation: usize,
    past_header: bool,
    model: Option<String>,
    turn: Turn,
    /// The running total in the last `token_count`.
    total: Counts,
    /// Whether the total is still that of a parent whose history is referred to and not copied.
    inherited_total: bool,
    /// Whether a record has counted the response that will next move the total.
    recorded: bool,
    saw_counts: bool,
    saw_unreadable_counts: bool,
}

#[derive(Default)]
struct Turn {
    id: String,
    tool_calls: u64,
    /// By dialect, then by role. A message has the same place in either dialect, so it counts once
    /// even if both tell of it.
    messages: [[u64; 2]; 2],
}

impl Thread {
    fn count(&mut self, line: Line, tally: &mut Tally) {
        self.saw_counts |= matches!(line, Line::Response { .. } | Line::RunningTotal { .. });
        match line {
            Line::Meta { .. } if self.past_header => {}
            // A copying fork starts with its own, then its parent's, and so on back.
            Line::Meta { id, parent, refers_to_parent } => {
                self.generation += usize::from(parent.is_some());
                self.inherited_total |= refers_to_parent;
                if let Some(ancestor) = parent.or(id) {
                    self.ancestor = ancestor;
                }
            }
            Line::Setting { turn, model } => {
                if let Some(id) = turn.filter(|id| *id != self.turn.id) {
                    self.turn = Turn { id, ..Turn::default() };
                }
                self.model = model.or(self.model.take());
            }
            Line::Response { response, model, usage } => {
                tally.response(response, model.as_deref().unwrap_or(self.model()), usage.into());
                (self.recorded, self.inherited_total) = (true, false);
            }
            Line::RunningTotal { total, last } => self.running_total(total, last, tally),
            Line::UnreadableCounts => self.saw_unreadable_counts = true,
            Line::Message(dialect, role) => {
                self.inherited_total &= role == Role::User;
                self.turn.messages[dialect as usize][role as usize] += 1;
                tally.message(self.in_turn((role, self.turn.messages[dialect as usize][role as usize])));
            }
            Line::ToolCall => {
                self.inherited_total = false;
                self.turn.tool_calls += 1;
                tally.tool_call(self.in_turn(self.turn.tool_calls));
            }
        }
    }

    fn running_total(&mut self, total: Counts, last: Counts, tally: &mut Tally) {
        let moved = mem::replace(&mut self.total, total) != total;
        if !moved || self.inherited_total || last == Counts::default() {
            return;
        }
        if mem::take(&mut self.recorded) {
            tally.alias(self.in_turn(total));
        } else {
            tally.response(self.in_turn(total), self.model(), last.into());
        }
    }

    fn in_turn(&self, place: impl Hash) -> impl Hash {
        (&self.ancestor, &self.turn.id, place)
    }

    fn model(&self) -> &str {
        self.model.as_deref().unwrap_or(UNNAMED_MODEL)
    }
}
