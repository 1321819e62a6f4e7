//! What the model is to do, in terms that suit any wire protocol and any CLI.

use std::path::Path;

use pinspike_contract::Error;
use pinspike_kit::text::line_at;
use serde::Deserialize;

/// One step of a turn. A tool call ends a response, and the next step waits for its output.
#[derive(Debug, Clone, PartialEq, Eq, Deserialize)]
#[serde(from = "Spelling")]
pub enum Step {
    Say(String),
    /// A reasoning summary.
    Think(String),
    Do(Action),
    /// Keeps the stream open until the turn is released.
    Hold,
    /// Ends the stream short, once. The CLI's next try goes past this step.
    Drop,
}

/// Something the model does with a tool. The stage knows which tool.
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
    /// This very call.
    Call(ToolCall),
}

#[derive(Debug, Clone, PartialEq, Eq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ToolCall {
    pub name: String,
    /// An object of arguments, or a string for a tool that takes free text.
    pub input: serde_json::Value,
    /// The group that the tool is in, for a protocol that has groups.
    pub namespace: Option<String>,
}

impl ToolCall {
    pub fn new(name: &str, input: impl Into<serde_json::Value>) -> Self {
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

    pub fn call(call: ToolCall) -> Self {
        Self::Do(Action::Call(call))
    }
}

#[derive(Deserialize)]
#[serde(rename_all = "lowercase", deny_unknown_fields)]
enum Spelling {
    Say(String),
    Think(String),
    Shell(String),
    Patch(String),
    Write { path: String, content: String },
    Call(ToolCall),
    Hold,
    Drop,
}

impl From<Spelling> for Step {
    fn from(spelling: Spelling) -> Self {
        match spelling {
            Spelling::Say(text) => Self::Say(text),
            Spelling::Think(summary) => Self::Think(summary),
            Spelling::Shell(command) => Self::shell(command),
            Spelling::Patch(patch) => Self::patch(patch),
            Spelling::Write { path, content } => Self::write(path, content),
            Spelling::Call(call) => Self::call(call),
            Spelling::Hold => Self::Hold,
            Spelling::Drop => Self::Drop,
        }
    }
}

/// A script as users write it, in TOML.
#[derive(Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Script {
    #[serde(default, rename = "turn")]
    pub turns: Vec<ScriptedTurn>,
}

#[derive(Debug, PartialEq, Eq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ScriptedTurn {
    /// Text that the prompt must contain. Left out, any prompt will do.
    #[serde(default)]
    pub when: String,
    pub steps: Vec<Step>,
}

impl Script {
    /// `source` names the text in an error.
    pub fn parse(text: &str, source: &Path) -> Result<Self, Error> {
        toml_edit::de::from_str(text).map_err(|error| {
            Error::invalid(source, error.span().map(|span| line_at(text, span.start)), error.message())
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_every_step_however_the_file_was_saved() {
        let text = "\u{feff}[[turn]] # mine\r\nwhen = 'go'\r\nsteps = [{ shell = 'ls' }, 'hold', 'drop', { say = 'done' }]\r\n";
        let steps = vec![Step::shell("ls"), Step::Hold, Step::Drop, Step::say("done")];
        assert_eq!(
            Script::parse(text, Path::new("s")).unwrap().turns,
            [ScriptedTurn { when: "go".into(), steps }]
        );
    }

    #[test]
    fn a_mistake_names_its_line() {
        let error = Script::parse(
            "[[turn]]\nsteps = [\n  { say = 'a' },\n  { shel = 'ls' },\n]",
            Path::new("s.toml"),
        );
        assert!(error.unwrap_err().to_string().starts_with("s.toml:4: unknown variant `shel`"));
    }
}
