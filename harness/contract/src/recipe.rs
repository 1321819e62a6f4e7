//! Key recipes: what to send to a session's terminal, as data.

use serde::{Deserialize, Serialize};

/// What a host wants a running session to do.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Intent {
    /// Send this text as the user's next message.
    Reply(String),
    /// Run this slash command, given with its slash.
    Command(String),
    /// Start a new conversation, with a new transcript.
    Clear,
    /// Stop the turn that is working.
    Interrupt,
}

/// Steps for a host to carry out in order.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Recipe {
    /// The steps.
    pub steps: Vec<RecipeStep>,
}

/// One step of a [`Recipe`].
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum RecipeStep {
    /// Write this burst to the terminal, in one write.
    Keys(String),
    /// Wait this many milliseconds.
    PauseMs(u64),
    /// Wait until the screen shows this text.
    UntilShown(String),
    /// Wait until the screen does not show this text.
    UntilGone(String),
}
