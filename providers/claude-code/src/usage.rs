//! Meters transcripts, each response once.
//!
//! A response is known by its message's id. Each of its blocks has a record that repeats its usage,
//! and a fork repeats them all. A block that was written while the response still streamed has a
//! lower count of output, so the highest is kept.

use std::collections::VecDeque;
use std::ops::ControlFlow;
use std::path::Path;
use std::sync::LazyLock;
use std::time::SystemTime;

use memchr::memmem::Finder;
use pinspike_contract::{Meter, Result, Tokens, Usage};
use pinspike_kit::surrogates::mended;
use pinspike_kit::transcript::{Scan, Tally, for_each_record, meter};

use crate::ClaudeCode;
use crate::transcript::record::{Counts, Record};
use crate::transcript::user_input::{self, UserInput};
use crate::transcript::{PROJECTS, transcripts};

/// How many responses can have their records mixed, where subagents share their parent's file.
const OPEN_RESPONSES: usize = 32;

impl Meter for ClaudeCode {
    fn usage(&self, home: &Path, since: Option<SystemTime>) -> Result<Usage> {
        meter(home, transcripts(&home.join(PROJECTS), usize::MAX)?, since, scan)
    }
}

/// What one record adds.
#[derive(Default)]
struct Entry {
    response: Option<Response>,
    /// The record's id, which a fork keeps, if it is a message.
    message: Option<String>,
    tool_calls: Vec<String>,
}

struct Response {
    id: String,
    model: String,
    tokens: Tokens,
}

fn scan(path: &Path, tally: &mut Tally) -> Result<Scan> {
    let count = |tally: &mut Tally, Response { id, model, tokens }| tally.response(id, &model, tokens);
    let mut open = VecDeque::<Response>::new();
    for_each_record(path, entry, |Entry { response, message, tool_calls }| {
        message.into_iter().for_each(|id| tally.message(id));
        tool_calls.into_iter().for_each(|id| tally.tool_call(id));
        if let Some(new) = response {
            match open.iter_mut().rfind(|known| known.id == new.id) {
                Some(known) if new.tokens.output >= known.tokens.output => *known = new,
                Some(_) => {}
                None => open.push_back(new),
            }
        }
        open.drain(..open.len().saturating_sub(OPEN_RESPONSES)).for_each(|done| count(tally, done));
        ControlFlow::<()>::Continue(())
    })?;
    open.into_iter().for_each(|done| count(tally, done));
    Ok(Scan::Done)
}

fn entry(line: &[u8]) -> Option<Entry> {
    if !may_count(line) {
        return None;
    }
    let line = &*mended(line);
    let record = Record::parse(line).or_else(|| Record::after_tear(line))?;
    let uuid = record.uuid;
    let is_prompt = match record.kind {
        "assistant" if !record.message.is_synthetic() => return Some(from_model(record)),
        "attachment" => user_input::in_attachment(&record.attachment).is_some(),
        "user" => matches!(user_input::in_message(record), UserInput::Prompt(_)),
        _ => false,
    };
    is_prompt.then(|| Entry { message: uuid.map(str::to_owned), ..Entry::default() })
}

/// Spares parsing most of a transcript's bytes, which are tools' results. In a string, these
/// quotes would be escaped.
fn may_count(line: &[u8]) -> bool {
    static MARKS: LazyLock<[Finder; 4]> = LazyLock::new(|| {
        [r#""usage""#, r#""tool_use_id""#, r#""user""#, r#""queued_command""#].map(Finder::new)
    });
    let [usage, result, user, queued] = MARKS.each_ref().map(|mark| || mark.find(line).is_some());
    usage() || (!result() && (user() || queued()))
}

fn from_model(Record { uuid, message, .. }: Record) -> Entry {
    let blocks = || message.content.0.iter();
    let calls = blocks().filter(|block| block.kind.ends_with("tool_use"));
    Entry {
        message: uuid.filter(|_| blocks().any(|block| block.kind == "text")).map(str::to_owned),
        tool_calls: calls.filter_map(|block| block.id).map(str::to_owned).collect(),
        response: message.id.or(uuid).zip(message.usage).map(|(id, counts)| Response {
            id: id.to_owned(),
            model: message.model.unwrap_or_else(|| "unknown".to_owned()),
            tokens: tokens(counts),
        }),
    }
}

fn tokens(counts: Counts) -> Tokens {
    let inputs = [counts.input_tokens, counts.cache_creation_input_tokens, counts.cache_read_input_tokens];
    Tokens {
        responses: 1,
        input: inputs.into_iter().flatten().fold(0, u64::saturating_add),
        cached_input: counts.cache_read_input_tokens.unwrap_or(0),
        cache_write_input: counts.cache_creation_input_tokens.unwrap_or(0),
        output: counts.output_tokens.unwrap_or(0),
    }
}
