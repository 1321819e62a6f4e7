//! A turn with no terminal, which is cheaper wherever the terminal is not the question.

use std::process::Command;
use std::sync::Arc;

use anyhow::{Result, anyhow, ensure};
use pinspike_kit::process::Output;
use pinspike_rig::model::{Request, Step, Turn};
use pinspike_rig::pipe::Pipe;

use crate::{Lab, Part};

/// The CLI can run one prompt, given as its last argument, and exit.
pub struct Headless {
    /// The arguments that come first.
    pub arguments: &'static [&'static str],
}

impl Part for Headless {
    const NAME: &str = "headless mode";
}

/// A headless CLI and the turn that it is to play. Dropping it kills the CLI.
pub struct HeadlessTurn<'lab> {
    lab: &'lab Lab<'lab>,
    pipe: Pipe,
    turn: Turn,
}

impl Lab<'_> {
    /// Starts a turn in the workspace, trusted, with `options` before the prompt.
    pub fn headless(&self, options: &[&str], prompt: &str, steps: Vec<Step>) -> Result<HeadlessTurn<'_>> {
        self.headless_as(&mut self.command(), options, prompt, steps)
    }

    /// The same, given a command for the CLI that has no arguments yet.
    pub fn headless_as(
        &self,
        cli: &mut Command,
        options: &[&str],
        prompt: &str,
        steps: Vec<Step>,
    ) -> Result<HeadlessTurn<'_>> {
        self.trust(self.workspace())?;
        let turn = self.model().on(prompt, steps).optional();
        let pipe = self.start(cli.args(self.part::<Headless>()?.arguments).args(options).arg(prompt))?;
        pipe.close();
        Ok(HeadlessTurn { lab: self, pipe, turn })
    }
}

impl HeadlessTurn<'_> {
    /// The turn's last request or, if the CLI exits before the turn is over, what it printed. It
    /// does not wait for the exit after a whole turn, which can take seconds.
    pub fn outcome(&self) -> Result<Result<Arc<Request>, Output>> {
        self.lab.wait("the turn to be answered", || {
            (self.turn.is_answered() || self.pipe.exit_status().is_some()).then_some(())
        })?;
        if self.turn.is_answered() {
            return self.turn.answered().map(Ok);
        }
        let output = self.pipe.finish()?;
        ensure!(output.code.is_some(), "the CLI {}", output.summary());
        Ok(Err(output))
    }

    /// The turn's last request, which holds every tool output.
    pub fn request(&self) -> Result<Arc<Request>> {
        self.outcome()?.map_err(|output| anyhow!("before its turn was over, the CLI {}", output.summary()))
    }

    /// Waits for the exit, by which the session has been stored.
    pub fn stored(self) -> Result<Self> {
        self.pipe.finish().map(|_| self)
    }
}
