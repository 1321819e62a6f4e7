//! What Tier 2 records for Tier 1 to replay.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::Result;
use pinspike_contract::{AuthState, Event};
use pinspike_kit::process::Output;
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

/// A release's fixtures by name, each the text of a JSON file.
pub type Fixtures = BTreeMap<String, String>;

/// Transcripts by their path in the config home, without the vendor's prompts.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct RecordedFiles(pub BTreeMap<PathBuf, Vec<Box<RawValue>>>);

impl RecordedFiles {
    /// The text of one file.
    pub fn text(records: &[Box<RawValue>]) -> String {
        records.iter().flat_map(|record| [record.get(), "\n"]).collect()
    }

    /// Writes every file into `home`, and returns the paths.
    pub fn restore(&self, home: &Path) -> Result<Vec<PathBuf>> {
        let write = |(name, records): (&PathBuf, &Vec<_>)| {
            let path = home.join(name);
            fs::create_dir_all(path.parent().unwrap_or(home))?;
            fs::write(&path, Self::text(records))?;
            Ok(path)
        };
        self.0.iter().map(write).collect()
    }
}

/// A transcript, and the conversation that was scripted for it. Its name starts with `conversation`.
#[derive(Debug, Serialize, Deserialize)]
pub struct Conversation {
    pub script: Vec<Said>,
    pub files: RecordedFiles,
}

/// What a script knows of one event in a chat.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Said {
    User(String),
    Assistant(String),
    Thinking(String),
    /// A call whose input and output contain these markers; the CLI adds words of its own to both.
    Tool {
        input: String,
        output: String,
    },
    Interrupted,
}

impl Said {
    /// A reader's `events` in a script's terms, so that the two are equal if the reader is right.
    pub fn heard(events: &[Event], script: &[Said]) -> Vec<Said> {
        let marker_or_all =
            |marker: &str, text: &str| if text.contains(marker) { marker } else { text }.to_owned();
        let translate = |(index, event): (usize, &Event)| match (event, script.get(index)) {
            (Event::User { text }, _) => Said::User(text.clone()),
            (Event::Assistant { text }, _) => Said::Assistant(text.clone()),
            (Event::Thinking { text }, _) => Said::Thinking(text.clone()),
            (Event::Interrupted { .. }, _) => Said::Interrupted,
            (Event::Tool { text, output, .. }, Some(Said::Tool { input, output: expected })) => Said::Tool {
                input: marker_or_all(input, text),
                output: marker_or_all(expected, output.as_deref().unwrap_or_default()),
            },
            (Event::Tool { text, output, .. }, _) => {
                Said::Tool { input: text.clone(), output: output.clone().unwrap_or_default() }
            }
        };
        events.iter().enumerate().map(translate).collect()
    }
}

/// Two sessions in one workspace, from before and after a clear. Its name is `rotation`.
#[derive(Debug, Serialize, Deserialize)]
pub struct Rotation {
    /// The first session's path in the config home.
    pub before: PathBuf,
    /// The second's.
    pub after: PathBuf,
    pub files: RecordedFiles,
}

/// What the status command printed in a known state. The fixture `status` is a list of these.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct StatusShape {
    pub case: String,
    pub state: AuthState,
    pub arguments: Vec<String>,
    pub output: Output,
}
