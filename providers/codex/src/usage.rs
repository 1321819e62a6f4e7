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
use std::sync::Arc;
use std::time::SystemTime;

use jiff::Timestamp;
use pinspike_contract::{Meter, Result, Usage};
use pinspike_kit::transcript::{Id, Response, Scan, Tally, for_each_record, meter};

use self::line::{Counts, Line, Role};
use crate::{Codex, rollout};

const UNNAMED_MODEL: &str = "unknown";
/// The service tiers that are billed at the usual prices.
const USUAL_TIERS: [&str; 2] = ["default", "auto"];

impl Meter for Codex {
    fn usage(&self, home: &Path, since: Option<SystemTime>) -> Result<Usage> {
        meter(home, rollout::files::list(home)?, since, |path, tally| scan(path, since.is_some(), tally))
    }
}

fn scan(path: &Path, timed: bool, tally: &mut Tally) -> Result<Scan> {
    let mut thread = Thread { ancestor: Id::of(path), ..Thread::default() };
    let postponed = for_each_record(
        path,
        |line| Line::parse(line, timed),
        |(line, time)| {
            thread.past_header |= !matches!(line, Line::Meta { .. });
            // A subagent's copy can keep `token_count` and drop the record, so ancestors go first.
            if thread.past_header && thread.parents.len() > tally.round() {
                let originals = mem::take(&mut thread.parents);
                return ControlFlow::Break(Scan::Postponed { round: originals.len(), originals });
            }
            thread.count(line, time, tally);
            ControlFlow::Continue(())
        },
    )?;
    Ok(postponed.unwrap_or(Scan::Done))
}

/// What is known at one point of one rollout.
#[derive(Default)]
struct Thread {
    /// The first thread in the line of forks that led to this one.
    ancestor: Id,
    /// That line, from the nearest back.
    parents: Vec<String>,
    past_header: bool,
    /// Whether it carries out a review, whose messages the thread that asked for it has too.
    is_review: bool,
    /// Whether a review that it asked for is under way. Some releases write its prompt twice.
    awaits_review: bool,
    model: Option<Arc<str>>,
    /// The service tier, if it has prices of its own.
    tier: Option<String>,
    turn: Turn,
    /// The running total in the last `token_count`.
    total: Counts,
    /// Whether the total is still that of a parent whose history is referred to and not copied.
    inherited_total: bool,
    /// Whether a record has counted the response that will next move the total.
    recorded: bool,
}

#[derive(Default)]
struct Turn {
    id: String,
    tool_calls: u64,
    compactions: u64,
    /// By dialect, then by role. A message has the same place in either dialect, so it counts once
    /// even if both tell of it.
    messages: [[u64; 2]; 2],
    /// Whether the model has said or called anything since the last counts.
    answered: bool,
    /// Whether the last counts came with no answer, as a compaction's own do.
    counted_alone: bool,
}

impl Thread {
    fn count(&mut self, line: Line, time: Option<Timestamp>, tally: &mut Tally) {
        match line {
            Line::Meta { .. } if self.past_header => {}
            // A copying fork starts with its own, then its parent's, and so on back.
            Line::Meta { id, parent, refers_to_parent, is_review } => {
                self.inherited_total |= refers_to_parent;
                self.is_review |= is_review;
                self.ancestor = parent.as_ref().or(id.as_ref()).map_or(self.ancestor, Id::of);
                self.parents.extend(parent);
            }
            Line::Turn { turn, model } => {
                if let Some(id) = turn.filter(|id| *id != self.turn.id) {
                    self.turn = Turn { id, ..Turn::default() };
                }
                // Only a turn of the thread's own names a model.
                self.awaits_review &= model.is_none();
                self.model = model.map(Arc::from).or(self.model.take());
            }
            Line::Settings { model, tier } => {
                self.model = model.map(Arc::from).or(self.model.take());
                self.tier = tier.filter(|tier| !USUAL_TIERS.contains(&tier.as_str()));
            }
            Line::Response { response, model, usage } => {
                tally.response(Id::of(response), time, self.response(model, usage));
                (self.recorded, self.inherited_total) = (true, false);
            }
            Line::RunningTotal { total, last } => self.running_total(total, last, time, tally),
            Line::UnreadableCounts => tally.unreadable_counts(time),
            Line::Message(dialect, role) => {
                self.inherited_total &= role == Role::User;
                self.turn.answered |= role == Role::Assistant;
                let place = &mut self.turn.messages[dialect as usize][role as usize];
                *place = if self.awaits_review { 1 } else { *place + 1 };
                let place = (role, *place);
                self.awaits_review &= role == Role::User;
                if !self.is_review {
                    tally.message(self.in_turn(place), time);
                }
            }
            Line::ToolCall => {
                (self.inherited_total, self.turn.answered) = (false, true);
                self.turn.tool_calls += 1;
                tally.tool_call(self.in_turn(self.turn.tool_calls), time);
            }
            Line::Review => self.awaits_review = true,
            Line::Compaction { by_service } => {
                self.turn.compactions += 1;
                let metered = mem::take(&mut self.turn.counted_alone) || !by_service;
                tally.compaction(self.in_turn(self.turn.compactions), time, metered);
            }
        }
    }

    fn running_total(&mut self, total: Counts, last: Counts, time: Option<Timestamp>, tally: &mut Tally) {
        let moved = mem::replace(&mut self.total, total) != total;
        if !moved || self.inherited_total || last == Counts::default() {
            return;
        }
        if mem::take(&mut self.recorded) {
            tally.alias(self.in_turn(total));
        } else {
            tally.response(self.in_turn(total), time, self.response(None, last));
        }
    }

    fn response(&mut self, model: Option<String>, counts: Counts) -> Response {
        self.turn.counted_alone = !mem::take(&mut self.turn.answered);
        let slug = model.as_deref().or(self.model.as_deref()).unwrap_or(UNNAMED_MODEL);
        let model = match (&self.tier, &self.model) {
            (Some(tier), _) => format!("{slug}:{tier}").into(),
            (None, Some(shared)) if **shared == *slug => Arc::clone(shared),
            (None, _) => slug.into(),
        };
        Response { model, tokens: counts.into(), ..Response::default() }
    }

    fn in_turn(&self, place: impl Hash) -> Id {
        Id::of((self.ancestor, &self.turn.id, place))
    }
}
