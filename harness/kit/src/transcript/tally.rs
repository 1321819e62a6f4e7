//! Counts each thing once however many files repeat it, and the same in whatever order they are read.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::Path;
use std::sync::{Arc, Mutex, MutexGuard};
use std::time::SystemTime;

use jiff::Timestamp;
use pinspike_contract::{Error, ModelUsage, Result, Tokens, Usage};

/// Enough that threads seldom wait, and that a shard's growth is a small part of the memory.
const SHARDS: usize = 64;
/// How many files are named as reasons for a lower bound.
const FILES_NAMED: usize = 10;

const UNFINISHED: &str = "responses whose final counts were never recorded";
const UNMETERED_COMPACTION: &str = "compactions whose own tokens were not recorded";

/// A digest of something that is equal in every copy of a thing. Among a million ids, the odds that
/// two share one are 1 in 37 million.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Id(u64);

impl Id {
    /// The digest of `value`.
    pub fn of(value: impl Hash) -> Self {
        let mut hasher = DefaultHasher::new();
        value.hash(&mut hasher);
        Self(hasher.finish())
    }
}

/// One copy of a response's counts.
#[derive(Debug, Clone, Default)]
pub struct Response {
    /// Named as in [`ModelUsage::model`].
    pub model: Arc<str>,
    /// Its counts.
    pub tokens: Tokens,
    /// As in [`ModelUsage`].
    pub cache_write_1h_input: u64,
    /// As in [`ModelUsage`].
    pub web_searches: u64,
    /// A second id. Responses that share either one are copies of each other.
    pub second_id: Option<Id>,
    /// If it was recorded while it streamed, the id under which [`Tally::final_output`] may complete it.
    pub unfinished: Option<Id>,
}

/// The best copy so far of one response.
struct Best {
    response: Response,
    round: usize,
    /// Whether any copy is from before the period.
    early: bool,
}

impl Best {
    /// The copy from the earliest round wins, and then the fullest. The rest only breaks ties.
    fn merge(&mut self, other: Self) {
        fn rank(Best { response, round, .. }: &Best) -> impl Ord {
            let Response { model, tokens, cache_write_1h_input, web_searches, second_id, unfinished } =
                response;
            let parts = [tokens.cached_input, tokens.cache_write_input, *cache_write_1h_input, *web_searches];
            (
                usize::MAX - round,
                tokens.output,
                tokens.input,
                unfinished.is_none(),
                parts,
                model,
                second_id,
                unfinished,
            )
        }
        let early = self.early || other.early;
        if rank(&other) > rank(self) {
            *self = other;
        }
        self.early = early;
    }

    fn merge_into(self, responses: &mut HashMap<Id, Self>, id: Id) {
        match responses.get_mut(&id) {
            Some(known) => known.merge(self),
            None => drop(responses.insert(id, self)),
        }
    }
}

#[derive(Clone, Copy)]
enum Thing {
    Message,
    ToolCall,
    UnmeteredCompaction,
}

#[derive(Default)]
struct Shard {
    responses: HashMap<Id, Best>,
    final_outputs: HashMap<Id, u64>,
    /// For each kind of [`Thing`], whether each one counts: none of its copies may rule it out.
    things: [HashMap<Id, bool>; 3],
}

/// What all files have told.
pub(super) struct Totals {
    since: Option<Timestamp>,
    shards: [Mutex<Shard>; SHARDS],
    reasons: Mutex<BTreeSet<String>>,
}

impl Totals {
    pub fn new(since: Option<SystemTime>) -> Self {
        let since = since.and_then(|time| Timestamp::try_from(time).ok());
        Self { since, shards: std::array::from_fn(|_| Mutex::default()), reasons: Mutex::default() }
    }

    /// Notes why a file makes the figures a lower bound.
    pub fn add_reason(&self, reason: String) {
        self.reasons.lock().expect("no holder panics").insert(reason);
    }

    fn shard(&self, id: Id) -> MutexGuard<'_, Shard> {
        self.shards[id.0 as usize % SHARDS].lock().expect("no holder panics")
    }

    pub fn into_usage(self) -> Usage {
        let (mut responses, mut final_outputs, mut things) = (HashMap::new(), HashMap::new(), [0; 3]);
        for shard in self.shards.map(|shard| shard.into_inner().expect("no holder panics")) {
            for (id, best) in shard.responses {
                let id = best.response.second_id.unwrap_or(id);
                best.merge_into(&mut responses, id);
            }
            final_outputs.extend(shard.final_outputs);
            for (count, seen) in things.iter_mut().zip(shard.things) {
                *count += seen.into_values().map(u64::from).sum::<u64>();
            }
        }

        let (mut models, mut unfinished) = (BTreeMap::<_, ModelUsage>::new(), 0);
        for Best { mut response, .. } in responses.into_values().filter(|best| !best.early) {
            match response.unfinished.map(|id| final_outputs.get(&id)) {
                Some(Some(&output)) => response.tokens.output = response.tokens.output.max(output),
                Some(None) => unfinished += 1,
                None => {}
            }
            if response.tokens != Tokens::default() {
                let used = models.entry(response.model).or_default();
                used.tokens += response.tokens;
                used.cache_write_1h_input =
                    used.cache_write_1h_input.saturating_add(response.cache_write_1h_input);
                used.web_searches = used.web_searches.saturating_add(response.web_searches);
            }
        }

        let [messages, tool_calls, compactions] = things;
        let files = self.reasons.into_inner().expect("no holder panics");
        let more_files = files.len().saturating_sub(FILES_NAMED) as u64;
        let counted = [
            ("other damaged files", more_files),
            (UNFINISHED, unfinished),
            (UNMETERED_COMPACTION, compactions),
        ];
        let counted = counted
            .into_iter()
            .filter(|(_, count)| *count > 0)
            .map(|(what, count)| format!("{what}: {count}"));
        Usage {
            tokens: models.values().map(|used| used.tokens).sum(),
            messages,
            tool_calls,
            models: models
                .into_iter()
                .map(|(model, used)| ModelUsage { model: model.to_string(), ..used })
                .collect(),
            lower_bound: files.into_iter().take(FILES_NAMED).chain(counted).collect(),
            ..Usage::default()
        }
    }
}

/// What one file tells. A `time` is the record's own; a thing with none is taken to be in the period.
pub struct Tally<'a> {
    totals: &'a Totals,
    path: &'a Path,
    round: usize,
    saw_counts: bool,
    saw_unreadable_counts: bool,
}

impl<'a> Tally<'a> {
    pub(super) fn new(totals: &'a Totals, path: &'a Path, round: usize) -> Self {
        Self { totals, path, round, saw_counts: false, saw_unreadable_counts: false }
    }

    /// The round of this scan, from 0. Every file of an earlier round has been counted.
    pub fn round(&self) -> usize {
        self.round
    }

    /// Counts a response, at the fullest of its copies and the time of the first.
    pub fn response(&mut self, id: Id, time: Option<Timestamp>, response: Response) {
        self.saw_counts = true;
        let best = Best { response, round: self.round, early: self.is_early(time) };
        best.merge_into(&mut self.totals.shard(id).responses, id);
    }

    /// Notes another id of a response that has been counted, for later rounds.
    pub fn alias(&mut self, id: Id) {
        self.response(id, None, Response::default());
    }

    /// Notes the output of a response that another file may have left unfinished.
    pub fn final_output(&mut self, id: Id, output: u64) {
        let mut shard = self.totals.shard(id);
        let known = shard.final_outputs.entry(id).or_default();
        *known = output.max(*known);
    }

    /// Counts a message of the user or the assistant.
    pub fn message(&mut self, id: Id, time: Option<Timestamp>) {
        self.thing(Thing::Message, id, !self.is_early(time));
    }

    /// Counts a tool call.
    pub fn tool_call(&mut self, id: Id, time: Option<Timestamp>) {
        self.thing(Thing::ToolCall, id, !self.is_early(time));
    }

    /// Notes a compaction. Unless its own tokens were `metered`, the figures are a lower bound.
    pub fn compaction(&mut self, id: Id, time: Option<Timestamp>, metered: bool) {
        self.thing(Thing::UnmeteredCompaction, id, !metered && !self.is_early(time));
    }

    /// Notes a whole record whose counts are in a form that no known release writes.
    pub fn unreadable_counts(&mut self, time: Option<Timestamp>) {
        self.saw_unreadable_counts |= !self.is_early(time);
    }

    /// Notes that a crash tore a record that had counts.
    pub fn torn_counts(&mut self) {
        self.totals.add_reason(format!("{}: a record of a response is torn", self.path.display()));
    }

    /// A file of which no count can be read is an error, so that a new dialect never reads as zero.
    pub(super) fn finish(self) -> Result<()> {
        if self.saw_unreadable_counts && !self.saw_counts {
            let cause =
                "its token counts cannot be read; it is damaged, or in a dialect newer than this meter";
            return Err(Error::invalid(self.path, None, cause));
        }
        if self.saw_unreadable_counts {
            self.totals
                .add_reason(format!("{}: some of its token counts cannot be read", self.path.display()));
        }
        Ok(())
    }

    fn thing(&mut self, thing: Thing, id: Id, counts: bool) {
        *self.totals.shard(id).things[thing as usize].entry(id).or_insert(true) &= counts;
    }

    fn is_early(&self, time: Option<Timestamp>) -> bool {
        time.is_some() && time < self.totals.since
    }
}
