//! Meters many transcripts at once, and counts each thing once however many files repeat it.

use std::collections::{BTreeMap, HashSet};
use std::fs;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::time::SystemTime;

use rayon::prelude::*;

use pinspike_contract::{Error, ModelUsage, Result, Tokens, Usage};

/// Enough that threads seldom wait, and that a shard's growth is a small part of the memory.
const SHARDS: usize = 64;

/// How far the scan of one file got.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Scan {
    /// To the end.
    Done,
    /// Nothing was counted, because the file copies from others, which describe the same responses
    /// better. It is scanned again in this round, which is later than the present one.
    InRound(usize),
}

/// Runs `scan` over those `files` of `home` that were modified from `since` on, in parallel.
pub fn meter(
    home: &Path,
    files: Vec<PathBuf>,
    since: Option<SystemTime>,
    scan: impl Fn(&Path, &mut Tally) -> Result<Scan> + Sync,
) -> Result<Usage> {
    // A mistyped home must not pass for an unused one.
    fs::read_dir(home).map_err(Error::io("read", home))?;
    let seen: Vec<_> = (0..SHARDS).map(|_| Mutex::default()).collect();
    let total = Mutex::new(Totals::default());
    let scan_file = |round: usize, path: &Path| {
        let modified =
            || fs::metadata(path).and_then(|file| file.modified()).map_err(Error::io("read", path));
        if since.map_or(Ok(false), |since| modified().map(|modified| modified < since))? {
            return Ok(Scan::Done);
        }
        let mut tally = Tally { seen: &seen, round, totals: Totals::default() };
        let outcome = scan(path, &mut tally)?;
        total.lock().expect("no holder panics").add(tally.totals);
        Ok(outcome)
    };

    let mut rounds = BTreeMap::from([(0, files)]);
    while let Some((round, files)) = rounds.pop_first() {
        let postponed = files.into_par_iter().filter_map(|path| match scan_file(round, &path) {
            Ok(Scan::Done) => None,
            Ok(Scan::InRound(later)) => Some(Ok((later, path))),
            // The CLI has removed it since it was listed.
            Err(Error::Io { cause, .. }) if cause.kind() == ErrorKind::NotFound => None,
            Err(error) => Some(Err(error)),
        });
        for (later, path) in postponed.collect::<Result<Vec<_>>>()? {
            rounds.entry(later).or_default().push(path);
        }
    }
    Ok(total.into_inner().expect("no holder panics").into_usage())
}

/// The count of one file. An id is anything that is equal in every copy of a thing.
pub struct Tally<'a> {
    seen: &'a [Mutex<HashSet<u64>>],
    round: usize,
    totals: Totals,
}

impl Tally<'_> {
    /// The round of this scan, from 0. Every file of an earlier round has been counted.
    pub fn round(&self) -> usize {
        self.round
    }

    /// Counts a response.
    pub fn response(&mut self, id: impl Hash, model: &str, tokens: Tokens) {
        if self.is_new("response", id) {
            match self.totals.models.get_mut(model) {
                Some(total) => *total += tokens,
                None => self.totals.models.extend([(model.to_owned(), tokens)]),
            }
        }
    }

    /// Notes another id of a response that has been counted, for later rounds.
    pub fn alias(&mut self, id: impl Hash) {
        self.is_new("response", id);
    }

    /// Counts a message of the user or the assistant.
    pub fn message(&mut self, id: impl Hash) {
        self.totals.messages += u64::from(self.is_new("message", id));
    }

    /// Counts a tool call.
    pub fn tool_call(&mut self, id: impl Hash) {
        self.totals.tool_calls += u64::from(self.is_new("tool call", id));
    }

    /// Only a 64-bit digest is kept. Among a million ids, the odds that two share one are 1 in 37 million.
    fn is_new(&self, kind: &str, id: impl Hash) -> bool {
        let mut hasher = DefaultHasher::new();
        (kind, id).hash(&mut hasher);
        let digest = hasher.finish();
        self.seen[digest as usize % SHARDS].lock().expect("no holder panics").insert(digest)
    }
}

#[derive(Default)]
struct Totals {
    models: BTreeMap<String, Tokens>,
    messages: u64,
    tool_calls: u64,
}

impl Totals {
    fn add(&mut self, other: Self) {
        for (model, tokens) in other.models {
            *self.models.entry(model).or_default() += tokens;
        }
        self.messages += other.messages;
        self.tool_calls += other.tool_calls;
    }

    fn into_usage(self) -> Usage {
        Usage {
            tokens: self.models.values().copied().sum(),
            messages: self.messages,
            tool_calls: self.tool_calls,
            models: self
                .models
                .into_iter()
                .map(|(model, tokens)| ModelUsage { model, tokens, cost: None })
                .collect(),
            ..Usage::default()
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_that_has_gone_is_passed_over_and_one_that_cannot_be_read_is_an_error() {
        let home = tempfile::tempdir().unwrap();
        let scan =
            |path: &Path, _: &mut Tally| fs::read(path).map(|_| Scan::Done).map_err(Error::io("read", path));
        let usage = |file: &str| meter(home.path(), vec![home.path().join(file)], None, scan);
        assert_eq!(usage("gone").unwrap(), Usage::default());
        assert!(usage(".").is_err());
    }
}
