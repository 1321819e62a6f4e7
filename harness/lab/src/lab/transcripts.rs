//! The CLI's transcripts as raw records, read without the provider.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use anyhow::Result;
use pinspike_kit::transcript::jsonl::Lines;
use serde_json::Value;

use crate::{Lab, TurnEnd};

/// The whole records of one transcript so far.
#[derive(Debug, Clone, Default)]
pub struct RawTranscript {
    pub path: PathBuf,
    pub records: Rc<Vec<Value>>,
}

/// What has been read of each file, in the order they appeared, so that a look costs a `stat`.
#[derive(Default)]
pub(super) struct Followed {
    files: Vec<RawTranscript>,
    /// Each file's length when it was last read, and the offset reached.
    progress: HashMap<PathBuf, (u64, u64)>,
}

impl Followed {
    fn refresh(&mut self, mut paths: Vec<PathBuf>) {
        paths.sort();
        self.files.retain(|file| paths.contains(&file.path));
        self.progress.retain(|path, _| paths.contains(path));
        for path in paths {
            if !self.progress.contains_key(&path) {
                self.progress.insert(path.clone(), (0, 0));
                self.files.push(RawTranscript { path, records: Rc::default() });
            }
        }
        for file in &mut self.files {
            let (seen, offset) = self.progress.get_mut(&file.path).expect("inserted above");
            let length = file.path.metadata().map_or(*seen, |metadata| metadata.len());
            if length != *seen {
                *offset = read_on(&file.path, *offset, Rc::make_mut(&mut file.records));
                *seen = length;
            }
        }
    }
}

fn read_on(path: &Path, offset: u64, records: &mut Vec<Value>) -> u64 {
    let Ok(mut lines) = Lines::open(path, offset) else { return offset };
    while let Ok(Some(line)) = lines.next_line() {
        records.extend(serde_json::from_slice(line).ok());
    }
    lines.offset()
}

impl Lab<'_> {
    /// The transcripts in the config home, in the order they were first seen.
    pub fn transcripts(&self) -> Vec<RawTranscript> {
        let mut followed = self.transcripts.borrow_mut();
        followed.refresh(self.stage.transcripts(&self.home));
        followed.files.clone()
    }

    /// What `pick` makes of each record of each transcript.
    pub fn records<T>(&self, mut pick: impl FnMut(&Value) -> Option<T>) -> Vec<T> {
        self.transcripts().iter().flat_map(|file| file.records.iter()).filter_map(&mut pick).collect()
    }

    /// Waits for a record of which `pick` makes something.
    pub fn wait_record<T>(&self, what: &str, mut pick: impl FnMut(&Value) -> Option<T>) -> Result<T> {
        self.wait(what, || self.records(&mut pick).into_iter().next())
    }

    /// How each recorded turn ended.
    pub fn turn_ends(&self) -> Vec<TurnEnd> {
        self.records(|record| self.stage.turn_end(record))
    }

    /// Waits for the end of the next turn, given how many had ended before it.
    pub fn wait_turn_end(&self, ended_before: usize) -> Result<TurnEnd> {
        self.wait("the transcript to end the turn", || self.turn_ends().into_iter().nth(ended_before))
    }

    /// The transcript that mentions `marker`, once one does.
    pub fn transcript_with(&self, marker: &str) -> Result<RawTranscript> {
        let mentions =
            |file: &RawTranscript| file.records.iter().any(|record| record.to_string().contains(marker));
        self.wait(&format!("a transcript with {marker:?}"), || self.transcripts().into_iter().find(mentions))
    }
}
