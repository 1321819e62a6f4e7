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
use std::path::Path;
use std::time::SystemTime;

use pinspike_contract::kit::jsonl::Lines;
use pinspike_contract::kit::profiles::{Scan, Tally, meter};
use pinspike_contract::{Meter, Result, Usage};

use self::line::{Counts, Line, Payload, Running, Text};
use crate::{Codex, rollout};

const UNNAMED_MODEL: &str = "unknown";

impl Meter for Codex {
    fn usage(&self, home: &Path, since: Option<SystemTime>) -> Result<Usage> {
        meter(home, rollout::files::list(home)?, since, scan)
    }
}

fn scan(path: &Path, tally: &mut Tally) -> Result<Scan> {
    let mut thread = Thread { ancestor: path.to_string_lossy().into_owned(), ..Thread::default() };
    let mut lines = Lines::open(path, 0)?;
    let mut in_header = true;
    while let Some(line) = lines.next_line()? {
        let Some(Line { kind: Text(kind), payload }) = Line::parse(line) else { continue };
        in_header &= kind == "session_meta";
        if in_header {
            thread.descend(payload);
        } else if thread.generation > tally.round() {
            // A subagent's copy keeps `token_count` and drops the record, so ancestors go first.
            return Ok(Scan::InRound(thread.generation));
        } else {
            thread.count(&kind, payload, tally);
        }
    }
    Ok(Scan::Done)
}

/// What is known at one point of one rollout.
#[derive(Default)]
struct Thread {
    /// The first thread in the line of forks that led to this one.
    ancestor: String,
    /// How many forks that line has.
    generation: usize,
    model: Option<String>,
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
    /// By dialect, then by role. A message has the same place in either dialect, so it counts once
    /// even if both tell of it.
    messages: [[u64; 2]; 2],
}

#[derive(Clone, Copy)]
enum Dialect {
    Event,
    Item,
}

#[derive(Clone, Copy, PartialEq, Hash)]
enum Role {
    User,
    Assistant,
}

impl Thread {
    /// A copying fork starts with its own `session_meta`, then its parent's, and so on back.
    fn descend(&mut self, meta: Payload) {
        self.generation += usize::from(meta.forked_from_id.is_some());
        self.inherited_total |= meta.history_base.is_some();
        if let Some(Text(ancestor)) = meta.forked_from_id.or(meta.id) {
            self.ancestor = ancestor.into_owned();
        }
    }

    fn count(&mut self, kind: &str, payload: Payload, tally: &mut Tally) {
        let item = payload.item.as_ref().map_or("", |item| &item.kind.0);
        match (kind, payload.kind.0.as_ref(), item) {
            ("turn_context", ..) | ("event_msg", "task_started" | "thread_settings_applied", _) => {
                self.enter(payload)
            }
            ("token_usage_record", ..) => self.record(payload, tally),
            ("event_msg", "token_count", _) => payload.info.into_iter().for_each(|row| self.row(row, tally)),
            ("event_msg", "user_message", _) => self.message(Dialect::Event, Role::User, tally),
            ("event_msg", "agent_message", _) => self.message(Dialect::Event, Role::Assistant, tally),
            ("event_msg", "item_completed", "UserMessage") => self.message(Dialect::Item, Role::User, tally),
            ("event_msg", "item_completed", "AgentMessage") => {
                self.message(Dialect::Item, Role::Assistant, tally)
            }
            ("response_item", kind, _) if kind.ends_with("_call") => {
                self.inherited_total = false;
                self.turn.tool_calls += 1;
                tally.tool_call(self.in_turn(self.turn.tool_calls));
            }
            _ => {}
        }
    }

    fn enter(&mut self, payload: Payload) {
        if let Some(Text(id)) = payload.turn_id.filter(|id| id.0 != self.turn.id) {
            self.turn = Turn { id: id.into_owned(), ..Turn::default() };
        }
        let set = payload.thread_settings.and_then(|settings| settings.model);
        self.model = payload.model.map(|model| model.0.into_owned()).or(set).or(self.model.take());
    }

    fn record(&mut self, record: Payload, tally: &mut Tally) {
        let (Some(usage), Some(Text(id))) = (record.usage, record.response_id) else { return };
        // With no id to go by, the row that follows is the better witness.
        if !id.is_empty() {
            let model = record.model.as_ref().map_or(self.model(), |model| &model.0);
            tally.response(id, model, usage.into());
            (self.recorded, self.inherited_total) = (true, false);
        }
    }

    fn row(&mut self, row: Running, tally: &mut Tally) {
        let moved = mem::replace(&mut self.total, row.total_token_usage) != self.total;
        if !moved || self.inherited_total || row.last_token_usage == Counts::default() {
            return;
        }
        if mem::take(&mut self.recorded) {
            tally.alias(self.in_turn(self.total));
        } else {
            tally.response(self.in_turn(self.total), self.model(), row.last_token_usage.into());
        }
    }

    /// Messages are taken from events, since `response_item` also gives injected context as the user's.
    fn message(&mut self, dialect: Dialect, role: Role, tally: &mut Tally) {
        self.inherited_total &= role == Role::User;
        let place = &mut self.turn.messages[dialect as usize][role as usize];
        *place += 1;
        let place = *place;
        tally.message(self.in_turn((role, place)));
    }

    fn in_turn(&self, place: impl Hash) -> impl Hash {
        (&self.ancestor, &self.turn.id, place)
    }

    fn model(&self) -> &str {
        self.model.as_deref().unwrap_or(UNNAMED_MODEL)
    }
}
