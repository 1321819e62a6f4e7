//! Terminal recordings from an artifacts folder, as frames that share their lines.

use std::collections::HashMap;
use std::path::Path;

use pinspike_records::{EvidenceIndex, evidence_name};
use pinspike_rig::terminal::{Frame, replay};
use semver::Version;
use serde::Serialize;

/// A longer recording keeps every so-manyth frame, and its last.
const MAX_FRAMES: usize = 120;

#[derive(Clone, Serialize)]
pub struct Replay {
    title: String,
    /// Seconds, keys typed, and the screen's lines by number.
    frames: Vec<(f64, String, Vec<usize>)>,
}

pub struct Replays<'a> {
    artifacts: &'a Path,
    /// By the name of each release's folder.
    runs: HashMap<String, EvidenceIndex>,
    lines: HashMap<String, usize>,
}

impl<'a> Replays<'a> {
    pub fn new(artifacts: &'a Path) -> Self {
        Self { artifacts, runs: HashMap::new(), lines: HashMap::new() }
    }

    /// The terminals of the last run in which the check had the `value` that is on record.
    pub fn of(&mut self, provider: &str, release: &Version, check: &str, value: &str) -> Vec<Replay> {
        let runs = self
            .runs
            .entry(evidence_name(provider, release))
            .or_insert_with_key(|name| EvidenceIndex::read(&self.artifacts.join(name)));
        let Some(folder) = runs.showing(check, value).map(Path::to_owned) else { return Vec::new() };
        let recordings = (1..).map_while(|number| {
            Some((number, replay(&folder.join(format!("terminal-{number}.cast"))).ok()?))
        });
        let with_frames = recordings.filter(|(_, frames)| !frames.is_empty());
        with_frames
            .map(|(number, frames)| Replay {
                title: format!("{release}, launch {number}"),
                frames: self.pack(frames),
            })
            .collect()
    }

    fn pack(&mut self, frames: Vec<Frame>) -> Vec<(f64, String, Vec<usize>)> {
        let mut packed = Vec::new();
        for group in frames.chunks(frames.len().div_ceil(MAX_FRAMES)) {
            let frame = &group[group.len() - 1];
            let keys = String::from_iter(group.iter().map(|frame| frame.keys.as_str()));
            let keys = pinspike_kit::text::clip(&keys, 80).chars().map(pinspike_kit::text::visible).collect();
            packed.push((
                frame.seconds,
                keys,
                frame.screen.lines().map(|line| self.number(line.trim_end())).collect(),
            ));
        }
        packed
    }

    fn number(&mut self, line: &str) -> usize {
        let next = self.lines.len();
        self.lines.get(line).copied().unwrap_or_else(|| *self.lines.entry(line.to_owned()).or_insert(next))
    }

    pub fn into_lines(self) -> Vec<String> {
        let mut lines = Vec::from_iter(self.lines);
        lines.sort_unstable_by_key(|(_, number)| *number);
        lines.into_iter().map(|(line, _)| line).collect()
    }
}
