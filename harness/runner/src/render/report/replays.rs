//! Terminal recordings from an artifacts folder, as frames that share their lines.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use pinspike_rig::terminal::{Frame, replay};
use semver::Version;
use serde::Serialize;

use crate::Registration;
use crate::schedule::evidence_name;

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
    provider: &'static str,
    /// The checks of each spike, whose evidence is under the name of whichever was wanted first.
    spikes: Vec<Vec<String>>,
    lines: HashMap<String, usize>,
}

impl<'a> Replays<'a> {
    pub fn new(artifacts: &'a Path) -> Self {
        Self { artifacts, provider: "", spikes: Vec::new(), lines: HashMap::new() }
    }

    pub fn turn_to(&mut self, row: Registration) {
        self.provider = row.id();
        self.spikes = (row.spikes)()
            .iter()
            .map(|spike| spike.checks.iter().map(|check| check.id.to_string()).collect())
            .collect();
    }

    /// The terminals of a check's last run on a release.
    pub fn of(&mut self, check: &str, release: &Version) -> Vec<Replay> {
        let Some(folder) = self.folder(check, release) else { return Vec::new() };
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

    fn folder(&self, check: &str, release: &Version) -> Option<PathBuf> {
        let siblings = self.spikes.iter().find(|checks| checks.contains(&check.to_owned()))?;
        let candidates = siblings[..=siblings.iter().position(|id| *id == check)?].iter().rev();
        candidates
            .map(|id| self.artifacts.join(evidence_name(self.provider, release)).join(id))
            .find(|folder| folder.is_dir())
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
