//! The ways in which a host can drive a CLI, described so that one check can ask about each.

use std::process::Command;

use anyhow::{Context, Result};
use pinspike_lab::{Lab, Part};
use pinspike_rig::pipe::{Pipe, Stream};
use serde_json::Value;

/// The CLI's interfaces.
pub struct Interfaces {
    pub all: &'static [Interface],
    /// What a record of the session store says, whichever interface wrote it.
    pub recorded: fn(&Value) -> Option<Event>,
    /// Makes a command give up at the service's first fault, as far as the CLI's settings go.
    pub turn_off_retries: fn(&mut Command),
    /// Points a command at the service at another URL.
    pub use_service: fn(&mut Command, &str),
}

impl Part for Interfaces {
    const NAME: &str = "list of interfaces";
}

impl Interfaces {
    /// What is stored between `prompt` and the next one, once the prompt is.
    pub fn recorded_after(&self, lab: &Lab, prompt: &str) -> Option<Vec<Event>> {
        lab.sessions().iter().find_map(|session| {
            let mut events = Vec::from_iter(session.records.iter().filter_map(self.recorded));
            // The last, since compaction may write the prompt again.
            let start =
                events.iter().rposition(|event| matches!(event, Event::Prompt(text) if text == prompt))?;
            Some(events.drain(start + 1..).take_while(|event| !matches!(event, Event::Prompt(_))).collect())
        })
    }
}

/// One way to drive the CLI.
pub struct Interface {
    /// Its word in the checks' ids.
    pub id: &'static str,
    /// What a question calls it, as Markdown.
    pub title: &'static str,
    /// Whether it sends JSON messages. If not, a check sees only what stays on the screen.
    pub sends_json: bool,
    /// Starts it in the workspace, which is trusted.
    pub open: Open,
    /// The same, for a host that follows every delta and is asked for approvals and answers, if one can be.
    pub open_attended: Option<Open>,
}

pub type Open = for<'lab> fn(&'lab Lab<'lab>, Cli<'lab>) -> Result<Box<dyn Connection + 'lab>>;

/// Gives the CLI with its settings, and no arguments that choose an interface.
pub type Cli<'lab> = Box<dyn Fn() -> Command + 'lab>;

/// An interface in use. Dropping it kills the CLI.
pub trait Connection {
    /// Starts a turn, given one short line. The turn before it must have ended.
    fn submit(&mut self, prompt: &str) -> Result<()>;

    /// What the interface has said of the latest turn so far. A turn that is over has an [`Event::End`].
    fn events(&self) -> Vec<Event>;

    /// Every JSON message that it has sent, in all turns.
    fn messages(&self) -> Vec<Value>;

    /// Approves each call that waits for its host, and answers each question with its first option.
    fn grant(&self) {}

    /// Ends the CLI as a host would once its turns are over, and returns the exit status. By then
    /// the sessions are stored.
    fn close(&mut self) -> Result<i32>;
}

/// Something that the CLI says of a turn. A prompt and an answer hold their text. The rest hold
/// the CLI's own words, without what differs from run to run.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Event {
    /// The text of a user's message.
    Prompt(String),
    /// The text of a model's message.
    Answer(String),
    /// It is going to ask the service again.
    Retry(String),
    /// It reports an error.
    Error(String),
    /// Anything else by which a host may judge the turn.
    Note(String),
    /// The turn is over, well or not.
    End(String),
}

impl Event {
    pub fn words(&self) -> &str {
        let (Self::Prompt(words)
        | Self::Answer(words)
        | Self::Retry(words)
        | Self::Error(words)
        | Self::Note(words)
        | Self::End(words)) = self;
        words
    }
}

impl Interface {
    /// Opens it, with each command for the CLI passed through `adjust`.
    pub fn connect<'lab>(
        &self,
        lab: &'lab Lab<'lab>,
        adjust: impl Fn(&mut Command) + 'lab,
    ) -> Result<Box<dyn Connection + 'lab>> {
        (self.open)(lab, trusting(lab, adjust)?)
    }

    /// The same, attended if it can be. A turn then waits for [`Connection::grant`].
    pub fn attend<'lab>(
        &self,
        lab: &'lab Lab<'lab>,
        adjust: impl Fn(&mut Command) + 'lab,
    ) -> Result<Box<dyn Connection + 'lab>> {
        self.open_attended.unwrap_or(self.open)(lab, trusting(lab, adjust)?)
    }
}

/// The CLI, once it trusts the workspace.
fn trusting<'lab>(lab: &'lab Lab<'lab>, adjust: impl Fn(&mut Command) + 'lab) -> Result<Cli<'lab>> {
    lab.trust(lab.workspace())?;
    Ok(Box::new(move || {
        let mut command = lab.command();
        adjust(&mut command);
        command
    }))
}

impl dyn Connection + '_ {
    /// Plays a turn to its end, and returns its events.
    pub fn turn(&mut self, lab: &Lab, prompt: &str) -> Result<Vec<Event>> {
        self.submit(prompt)?;
        self.events_until(lab, &format!("the turn {prompt:?} to end"), |event| matches!(event, Event::End(_)))
    }

    /// Waits until the latest turn has an event that `is_awaited`, and returns all of its events.
    pub fn events_until(&self, lab: &Lab, what: &str, is_awaited: fn(&Event) -> bool) -> Result<Vec<Event>> {
        lab.wait(what, || Some(self.events()).filter(|events| events.iter().any(is_awaited)))
    }
}

/// A place in a program's stdout. The default is its start.
#[derive(Debug, Clone, Copy, Default)]
pub struct Mark(usize);

impl Mark {
    /// The start of the line that the program is to finish next.
    pub fn now(pipe: &Pipe) -> Self {
        let last_line_end = |bytes: &[u8]| bytes.iter().rposition(|byte| *byte == b'\n');
        Self(pipe.look_at(Stream::Stdout, last_line_end).map_or(0, |end| end + 1))
    }

    /// The JSON lines from here on, whether or not a wait has taken them.
    pub fn messages(self, pipe: &Pipe) -> Vec<Value> {
        pipe.look_at(Stream::Stdout, |bytes| {
            let lines = bytes[self.0..].split(|byte| *byte == b'\n');
            lines.filter_map(|line| serde_json::from_slice(line).ok()).collect()
        })
    }
}

/// Ends a program's stdin, and returns its exit status.
pub fn close_pipe(pipe: &Pipe) -> Result<i32> {
    let output = pipe.finish()?;
    output.code.with_context(|| format!("the CLI {}", output.summary()))
}

/// The start of an error message, in quotes. What follows may hold a time, an id or a port.
pub fn opening_words(message: &str) -> String {
    let ends = [". ", ", ", " for url", " — "].iter().filter_map(|end| message.find(end));
    format!("\"{}\"", message[..ends.min().unwrap_or(message.len())].trim_end_matches('.'))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn opening_words_stop_before_what_differs_between_runs() {
        for (message, words) in [
            ("Limit reached. Try again at 4:51 PM.", "Limit reached"),
            ("status 401: Expired., url: http://127.0.0.1:1/v1, request id: 5", "status 401: Expired"),
            ("Empty answer — request req_5", "Empty answer"),
            ("Too long.", "Too long"),
        ] {
            assert_eq!(opening_words(message), format!("\"{words}\""));
        }
    }
}
