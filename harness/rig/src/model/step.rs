//! What the model is to do, in terms that suit any wire protocol and any CLI.

use std::num::NonZeroU32;

use serde::Deserialize;
use serde_json::Value;

/// One step of a turn. A tool call ends a response, and the next step waits for its output.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Step {
    Say(String),
    /// A reasoning summary.
    Think(String),
    Do(Action),
    /// The turn's answer, as structured output.
    Output(Value),
    /// Keeps the stream open until the turn is released.
    Hold,
    /// Ends the stream short, once. The CLI's next try goes past this step.
    Drop,
    /// Fails this many attempts, or all of them.
    Fail(Fault, Option<NonZeroU32>),
}

/// A way in which a model service fails. Each wire has its own form for it.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Fault {
    RateLimit,
    UsageLimit,
    Overloaded,
    ServerError,
    Unauthorized,
    ContextOverflow,
}

/// Something the model does with a tool. The CLI's `Client` knows which tool.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Action {
    Shell(String),
    /// A patch in the CLI's own format.
    Patch(String),
    /// Creates a file, through the CLI's editing tool.
    Write {
        path: String,
        content: String,
    },
    /// Starts a subagent that knows only `prompt`. Unless it is in the background, the turn waits for it.
    Subagent {
        prompt: String,
        background: bool,
    },
    /// Waits for the subagent that was just started, in a CLI where that takes a second call.
    AwaitSubagent,
    /// Asks the user to choose.
    Ask {
        question: String,
        options: Vec<String>,
    },
    /// Calls a tool of the MCP server that the CLI's config names `server`.
    Mcp {
        server: String,
        tool: String,
        input: Value,
    },
    /// This very call.
    Call(ToolCall),
}

#[derive(Debug, Clone, PartialEq, Eq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ToolCall {
    pub name: String,
    /// An object of arguments, or a string for a tool that takes free text.
    pub input: Value,
    /// The group that the tool is in, for a protocol that has groups.
    pub namespace: Option<String>,
}

impl ToolCall {
    pub fn new(name: &str, input: impl Into<Value>) -> Self {
        Self { name: name.to_owned(), input: input.into(), namespace: None }
    }
}

impl Step {
    pub fn say(text: impl Into<String>) -> Self {
        Self::Say(text.into())
    }

    pub fn think(summary: impl Into<String>) -> Self {
        Self::Think(summary.into())
    }

    pub fn shell(command: impl Into<String>) -> Self {
        Self::Do(Action::Shell(command.into()))
    }

    pub fn patch(patch: impl Into<String>) -> Self {
        Self::Do(Action::Patch(patch.into()))
    }

    pub fn write(path: impl Into<String>, content: impl Into<String>) -> Self {
        Self::Do(Action::Write { path: path.into(), content: content.into() })
    }

    /// Starts a subagent and waits for it. Script its `prompt` like any other.
    pub fn subagent(prompt: impl Into<String>) -> Self {
        Self::Do(Action::Subagent { prompt: prompt.into(), background: false })
    }

    pub fn ask(question: impl Into<String>, options: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self::Do(Action::Ask {
            question: question.into(),
            options: options.into_iter().map(Into::into).collect(),
        })
    }

    pub fn mcp(server: impl Into<String>, tool: impl Into<String>, input: Value) -> Self {
        Self::Do(Action::Mcp { server: server.into(), tool: tool.into(), input })
    }

    pub fn call(call: ToolCall) -> Self {
        Self::Do(Action::Call(call))
    }

    /// Fails every attempt.
    pub fn fail(fault: Fault) -> Self {
        Self::Fail(fault, None)
    }

    /// Fails `times` attempts, and lets the next go past.
    ///
    /// # Panics
    /// If `times` is 0.
    pub fn fail_times(fault: Fault, times: u32) -> Self {
        Self::Fail(fault, Some(NonZeroU32::new(times).expect("a fault happens at least once")))
    }
}
