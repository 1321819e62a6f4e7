//! A conversation as it was scripted, to compare with what a reader makes of it.

use anyhow::Result;
use pinspike_contract::{Event, TurnState};
use pinspike_lab::{Lab, RecordedSessions, Session, UnderTest, agree};
use serde::{Deserialize, Serialize};

/// A transcript, and the conversation that was scripted for it. Its name starts with `conversation`.
#[derive(Debug, Serialize, Deserialize)]
pub struct Conversation {
    pub script: Vec<Scripted>,
    pub files: RecordedSessions,
}

/// What a script knows of one event in a chat.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Scripted {
    User(String),
    Assistant(String),
    Thinking(String),
    /// A call whose input and output contain these markers; the CLI adds words of its own to both.
    Tool {
        input: String,
        output: String,
    },
    Interrupted,
    /// The CLI has its own words for a failure, if any.
    Failed,
}

impl Scripted {
    pub fn user(text: &str) -> Self {
        Self::User(text.into())
    }

    pub fn assistant(text: &str) -> Self {
        Self::Assistant(text.into())
    }

    pub fn tool(input: &str, output: &str) -> Self {
        Self::Tool { input: input.into(), output: output.into() }
    }

    /// A reader's `events` in a script's terms, so that the two are equal if the reader is right.
    pub fn of(events: &[Event], script: &[Scripted]) -> Vec<Scripted> {
        let marker_or_all =
            |marker: &str, text: &str| if text.contains(marker) { marker } else { text }.to_owned();
        let translate = |(index, event): (usize, &Event)| match (event, script.get(index)) {
            (Event::User { text }, _) => Scripted::User(text.clone()),
            (Event::Assistant { text }, _) => Scripted::Assistant(text.clone()),
            (Event::Thinking { text }, _) => Scripted::Thinking(text.clone()),
            (Event::Interrupted { .. }, _) => Scripted::Interrupted,
            (Event::Failed { .. }, _) => Scripted::Failed,
            (Event::Tool { text, output, .. }, Some(Scripted::Tool { input, output: expected })) => {
                Scripted::Tool {
                    input: marker_or_all(input, text),
                    output: marker_or_all(expected, output.as_deref().unwrap_or_default()),
                }
            }
            (Event::Tool { text, output, .. }, _) => {
                Scripted::Tool { input: text.clone(), output: output.clone().unwrap_or_default() }
            }
        };
        events.iter().enumerate().map(translate).collect()
    }
}

/// Keeps a finished transcript as the fixture `name`, which starts with `conversation`, and demands
/// that the provider reads `script` from it.
pub fn verify_reading(
    lab: &Lab,
    provider: &UnderTest,
    name: &str,
    transcript: Session,
    script: Vec<Scripted>,
) -> Result<()> {
    let path = transcript.path.clone();
    let fixture = Conversation { script, files: lab.recorded(&[transcript])? };
    lab.keep_fixture(name, &fixture)?;
    let read = provider.read(&path, 0)?;
    agree(path.display(), &fixture.script, &Scripted::of(&read.events, &fixture.script))?;
    agree(format!("the state of {}", path.display()), &TurnState::Idle, &read.state)
}
