//! What runs left in an artifacts folder: terminals as frames, and what went over pipes.

use std::collections::HashMap;
use std::fs;
use std::path::{Path, PathBuf};

use pinspike_kit::text::{clip, printable};
use pinspike_lab::{CONTROL_LABEL, LABEL_EXTENSION};
use pinspike_records::{EvidenceIndex, evidence_name};
use pinspike_rig::terminal::{Frame, replay};
use semver::Version;
use serde::Serialize;

use super::texts::Texts;

/// A longer recording keeps every so-manyth frame, and its last.
const MAX_FRAMES: usize = 120;
const MAX_KEYS: usize = 200;
/// A longer exchange loses lines from the middle of each command's.
const MAX_LINES: usize = 80;
const MAX_LINE: usize = 600;

#[derive(Serialize)]
pub struct Recording {
    title: String,
    /// The check that it was launched for, or `control`. It is empty if the whole run shares it.
    label: String,
    /// Seconds, keys typed, and the screen's lines.
    frames: Vec<(f64, String, Vec<usize>)>,
    /// The lines of `commands.txt`.
    exchange: Vec<usize>,
}

pub struct Recordings<'a> {
    artifacts: &'a Path,
    /// By the name of each release's folder.
    indexes: HashMap<String, EvidenceIndex>,
    /// Checks that shared a run share its recordings.
    numbers: HashMap<PathBuf, usize>,
    pub runs: Vec<Vec<Recording>>,
}

impl<'a> Recordings<'a> {
    pub fn new(artifacts: &'a Path) -> Self {
        Self { artifacts, indexes: HashMap::new(), numbers: HashMap::new(), runs: Vec::new() }
    }

    /// The number in `runs` of the last run in which the check had the value that is on record.
    pub fn of(
        &mut self,
        provider: &str,
        release: &Version,
        (check, value): (&str, &str),
        texts: &mut Texts,
    ) -> Option<usize> {
        let index = self
            .indexes
            .entry(evidence_name(provider, release))
            .or_insert_with_key(|name| EvidenceIndex::read(&self.artifacts.join(name)));
        let folder = index.showing(check, value)?;
        let number = *self.numbers.entry(folder.to_owned()).or_insert_with(|| {
            let mut run = in_folder(folder, "", texts);
            let controls = (1..).map(|number| (number, folder.join(format!("control-{number}"))));
            for (number, control) in controls.take_while(|(_, control)| control.is_dir()) {
                let recordings = in_folder(&control, &format!(" of control {number}"), texts).into_iter();
                run.extend(recordings.map(|one| Recording { label: CONTROL_LABEL.to_owned(), ..one }));
            }
            self.runs.push(run);
            self.runs.len() - 1
        });
        (!self.runs[number].is_empty()).then_some(number)
    }
}

fn in_folder(folder: &Path, title_end: &str, texts: &mut Texts) -> Vec<Recording> {
    let mut recordings = Vec::new();
    for number in 1.. {
        let file = folder.join(format!("terminal-{number}.cast"));
        let Ok(frames) = replay(&file) else { break };
        recordings.extend((!frames.is_empty()).then(|| Recording {
            title: format!("terminal {number}{title_end}"),
            label: fs::read_to_string(file.with_extension(LABEL_EXTENSION)).unwrap_or_default(),
            frames: packed(&frames, texts),
            exchange: Vec::new(),
        }));
    }
    recordings.extend(fs::read_to_string(folder.join("commands.txt")).ok().map(|log| Recording {
        title: format!("commands{title_end}"),
        label: String::new(),
        frames: Vec::new(),
        exchange: log.split("\n\n").flat_map(shortened).map(|line| texts.number(&line)).collect(),
    }));
    recordings
}

fn packed(frames: &[Frame], texts: &mut Texts) -> Vec<(f64, String, Vec<usize>)> {
    let pack = |group: &[Frame]| {
        let Frame { seconds, screen, .. } = &group[group.len() - 1];
        let keys = String::from_iter(group.iter().map(|frame| frame.keys.as_str()));
        (*seconds, clip(&keys, MAX_KEYS), screen.lines().map(|line| texts.number(line.trim_end())).collect())
    };
    frames.chunks(frames.len().div_ceil(MAX_FRAMES)).map(pack).collect()
}

/// One command's lines, without their colours or the folder that its program was in.
fn shortened(command: &str) -> Vec<String> {
    let path = command.strip_prefix("$ /").and_then(|rest| rest.split_whitespace().next());
    let command = match path.and_then(|path| path.rfind('/')) {
        Some(slash) => &format!("$ {}", &command["$ /".len() + slash + 1..]),
        None => command,
    };
    let plain = |line| printable(&clip(&anstream::adapter::strip_str(line).to_string(), MAX_LINE));
    let mut lines = Vec::from_iter(command.lines().map(plain));
    if lines.len() > MAX_LINES + 1 {
        let middle = MAX_LINES / 2..lines.len() - MAX_LINES / 2;
        let note = format!("… {} more lines are in commands.txt", middle.len());
        lines.splice(middle, [note]);
    }
    lines
}
