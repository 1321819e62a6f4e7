//! A session's chat, as read from its transcript.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

/// A session's chat, or the part of it after an offset.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Transcript {
    /// The session's id; `None` until the transcript names it.
    pub session: Option<String>,
    /// The folder in which the session runs.
    pub cwd: Option<PathBuf>,
    /// Whether a turn is under way at the end of what was read.
    pub state: TurnState,
    /// Each message once, without injected context. After a read from an offset, a tool call whose
    /// output has since arrived comes again, whole, under the same `call_id`.
    pub events: Vec<Event>,
    /// How many records were damaged or of an unknown kind.
    #[serde(default)]
    pub skipped: u64,
    /// Where the next read resumes. It is opaque: pass it back, and work nothing out from it.
    #[serde(default)]
    pub offset: u64,
}

/// Whether a turn is under way.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum TurnState {
    /// Waiting for the user, or no longer running.
    #[default]
    Idle,
    /// The model or a tool is running.
    Working,
}

/// One entry in a chat.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "lowercase")]
pub enum Event {
    /// The user's message.
    User {
        /// What was written.
        text: String,
    },
    /// The model's message.
    Assistant {
        /// What was written.
        text: String,
    },
    /// A summary of the model's reasoning.
    Thinking {
        /// The summary.
        text: String,
    },
    /// A tool call, with its output once there is one.
    Tool {
        /// The call's input: a command, a patch, a script or JSON.
        text: String,
        /// The tool's name.
        name: String,
        /// What pairs the call with its output.
        call_id: String,
        /// What the tool returned.
        output: Option<String>,
    },
    /// The user stopped the turn.
    Interrupted {
        /// The CLI's word for it, if any.
        #[serde(default)]
        text: String,
    },
    /// The turn ended in an error.
    Failed {
        /// The CLI's message, if it recorded one.
        #[serde(default)]
        text: String,
    },
}

impl Event {
    /// The text of any kind of event.
    pub fn text(&self) -> &str {
        match self {
            Self::User { text }
            | Self::Assistant { text }
            | Self::Thinking { text }
            | Self::Tool { text, .. }
            | Self::Interrupted { text }
            | Self::Failed { text } => text,
        }
    }
}
