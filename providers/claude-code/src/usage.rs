//! Meters transcripts, each response once.
//!
//! Each block of a response has a record that repeats its counts, and a fork repeats them all. A
//! block that was written while the response still streamed has a lower count of output. Copies
//! are known by their first record's id, or else by the response's ids and its input.

mod counts;
mod entry;

use std::collections::{HashMap, VecDeque};
use std::ops::ControlFlow;
use std::path::Path;
use std::time::SystemTime;

use jiff::Timestamp;
use pinspike_contract::{Meter, Result, Usage};
use pinspike_kit::transcript::{Id, Response, Scan, Tally, for_each_record, meter, walk};

use self::counts::UNNAMED_MODEL;
use self::entry::{Block, Entry, News, in_agent};
use crate::ClaudeCode;
use crate::transcript::PROJECTS;

/// How many responses can have their records mixed, where subagents share their parent's file.
const OPEN_RESPONSES: usize = 32;
/// Where later releases record the requests that they make for their own ends, beside a session's subagents.
const OWN_REQUESTS: &str = "model-calls/calls.jsonl.record";

impl Meter for ClaudeCode {
    fn usage(&self, home: &Path, since: Option<SystemTime>) -> Result<Usage> {
        let files = walk(&home.join(PROJECTS), usize::MAX, |entry| {
            let name = entry.file_name().as_encoded_bytes();
            entry.file_type().is_file() && (name.ends_with(b".jsonl") || name.ends_with(b".jsonl.record"))
        })?;
        meter(home, files, since, |path, tally| scan(path, since.is_some(), tally))
    }
}

fn scan(path: &Path, timed: bool, tally: &mut Tally) -> Result<Scan> {
    let (mut open, mut models, mut summaries) = (VecDeque::<Open>::new(), HashMap::new(), None);
    for_each_record(
        path,
        |line| Entry::parse(line, timed),
        |Entry { time, message, tool_calls, news }| {
            message.into_iter().for_each(|id| tally.message(id, time));
            tool_calls.into_iter().for_each(|id| tally.tool_call(id, time));
            match news {
                Some(News::Block(block)) => match open.iter_mut().rfind(|known| known.goes_on_in(&block)) {
                    Some(known) => known.add(block),
                    None => open.push_back(Open { id: block.record, time, block }),
                },
                Some(News::FinalOutput(id, output)) => tally.final_output(id, output),
                Some(News::Compaction(id)) => {
                    let summaries = summaries.get_or_insert_with(|| summaries_asked(path));
                    let metered = summaries.front().is_some_and(|asked| Some(*asked) <= time)
                        && summaries.pop_front().is_some();
                    tally.compaction(id, time, metered);
                }
                Some(News::Asked { purpose, model }) => drop(models.insert(purpose, model)),
                Some(News::Answered { purpose, id, counts }) => {
                    let responses =
                        counts.responses(models.get(&purpose).map_or(UNNAMED_MODEL, String::as_str));
                    responses
                        .enumerate()
                        .for_each(|(part, used)| tally.response(Id::of((id, part)), time, used));
                }
                Some(News::UnreadableCounts) => tally.unreadable_counts(time),
                Some(News::TornCounts) => tally.torn_counts(),
                None => {}
            }
            open.drain(..open.len().saturating_sub(OPEN_RESPONSES)).for_each(|done| done.count(tally));
            ControlFlow::<()>::Continue(())
        },
    )?;
    open.into_iter().for_each(|done| done.count(tally));
    Ok(Scan::Done)
}

/// When each summary was asked for whose tokens are on record, for the transcript at `path`.
fn summaries_asked(path: &Path) -> VecDeque<Timestamp> {
    let (mut asked, mut answered) = (None, VecDeque::new());
    for file in
        [path.with_extension("").join("subagents").join(OWN_REQUESTS), path.with_file_name(OWN_REQUESTS)]
    {
        // Most sessions have no such file, and one that cannot be read fails its own scan.
        let _ = for_each_record(
            &file,
            |line| Entry::parse(line, true),
            |Entry { time, news, .. }| {
                match news {
                    Some(News::Asked { purpose, .. }) if purpose.contains("compact") => asked = time,
                    Some(News::Answered { purpose, .. }) if purpose.contains("compact") => {
                        answered.extend(asked)
                    }
                    _ => {}
                }
                ControlFlow::<()>::Continue(())
            },
        );
    }
    answered
}

/// A response that may have more blocks to come.
struct Open {
    /// Its first record's id and time.
    id: Id,
    time: Option<Timestamp>,
    /// Its fullest record.
    block: Box<Block>,
}

impl Open {
    /// Only the end of a stream can change a response's input, so other input is another response.
    fn goes_on_in(&self, next: &Block) -> bool {
        let known = &self.block;
        known.response == next.response
            && known.agent == next.agent
            && (known.counts.inputs() == next.counts.inputs() || (!known.finished && next.finished))
    }

    fn add(&mut self, next: Box<Block>) {
        let fullness = |block: &Block| (block.counts.output_tokens, block.finished);
        if fullness(&next) >= fullness(&self.block) {
            self.block = next;
        }
    }

    fn count(self, tally: &mut Tally) {
        let Block { response, agent, model, counts, finished, .. } = *self.block;
        for (part, used) in counts.responses(&model).enumerate() {
            let second_id = Some(Id::of((response, counts.inputs(), part)));
            // A gateway that passes on no counts leaves zeroes.
            let unfinished =
                (part == 0 && (!finished || used.tokens.input == 0)).then(|| in_agent(agent, &counts));
            tally.response(Id::of((self.id, part)), self.time, Response { second_id, unfinished, ..used });
        }
    }
}
