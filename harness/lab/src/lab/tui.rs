//! Driving a CLI's interactive screen.

use std::ops::Deref;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Result, bail};
use pinspike_contract::{Recipe, RecipeStep};
use pinspike_kit::keys;

use crate::{Lab, Sight};
use pinspike_rig::model::{Request, Step, Turn};
use pinspike_rig::terminal::{Key, Terminal};

/// A CLI running in a terminal. Dropping it kills the CLI.
pub struct Tui<'lab> {
    lab: &'lab Lab<'lab>,
    terminal: Terminal,
}

impl Deref for Tui<'_> {
    type Target = Terminal;

    fn deref(&self) -> &Terminal {
        &self.terminal
    }
}

impl<'lab> Tui<'lab> {
    pub(super) fn new(lab: &'lab Lab<'lab>, terminal: Terminal) -> Self {
        Self { lab, terminal }
    }

    pub fn lab(&self) -> &'lab Lab<'lab> {
        self.lab
    }

    pub fn sight(&self) -> Sight {
        self.lab.stage.sight(&self.screen())
    }

    /// The lowest line of the screen that contains `text`, trimmed.
    pub fn line_with(&self, text: &str) -> Option<String> {
        self.screen().lines().rfind(|line| line.contains(text)).map(|line| line.trim().to_owned())
    }

    /// Waits until the screen shows `text`, and returns that line.
    pub fn wait_for(&self, text: &str) -> Result<String> {
        self.lab.wait(&format!("{text:?} on the screen"), || self.line_with(text))
    }

    pub fn wait_until_gone(&self, text: &str) -> Result<()> {
        self.lab
            .wait(&format!("{text:?} to leave the screen"), || (!self.screen().contains(text)).then_some(()))
    }

    /// Waits until the composer takes input and no turn is running. A dialog is an error.
    pub fn wait_ready(&self) -> Result<()> {
        let settled =
            || Some(self.sight()).filter(|sight| !matches!(sight, Sight::Starting | Sight::Working));
        match self.lab.wait("the composer", settled)? {
            Sight::TrustPrompt(question) | Sight::Dialog(question) => {
                bail!("a dialog is in the way: {question}")
            }
            _ => Ok(()),
        }
    }

    pub fn wait_working(&self) -> Result<()> {
        self.lab.wait("the screen to show a running turn", || (self.sight() == Sight::Working).then_some(()))
    }

    /// For a launch with its prompt in argv: waits until `turn` reaches the model or a dialog stops
    /// it, and returns the dialog's question if one did.
    pub fn dialog_before(&self, turn: &Turn) -> Result<Option<String>> {
        self.lab.wait("a dialog or a request", || match self.sight() {
            Sight::TrustPrompt(question) | Sight::Dialog(question) => Some(Some(question)),
            _ => (!turn.requests().is_empty()).then_some(None),
        })
    }

    pub fn press(&self, key: Key) -> Result<()> {
        self.send(key.bytes())
    }

    /// Pastes one short line, and waits for the composer to show it.
    pub fn paste(&self, text: &str) -> Result<()> {
        let shown = self.screen().matches(text).count();
        self.send(&keys::paste(text))?;
        self.lab.wait(&format!("the composer to show {text:?}"), || {
            (self.screen().matches(text).count() > shown).then_some(())
        })
    }

    /// Sends one short line as a message.
    pub fn submit(&self, text: &str) -> Result<()> {
        self.lab.stage.submit(self, text)
    }

    /// Plays one whole turn, and returns its last request once the CLI is ready for the next.
    pub fn turn(&self, prompt: &str, steps: impl IntoIterator<Item = Step>) -> Result<Arc<Request>> {
        let (turn, ended) = (self.lab.model.on(prompt, steps), self.lab.turn_ends().len());
        self.submit(prompt)?;
        let request = turn.answered()?;
        self.lab.wait_turn_end(ended)?;
        self.wait_ready()?;
        Ok(request)
    }

    /// Plays a turn that says `answer`, one short line, and waits for the screen to show that too.
    pub fn ask(&self, prompt: &str, answer: &str) -> Result<Arc<Request>> {
        let request = self.turn(prompt, [Step::say(answer)])?;
        self.wait_for(answer)?;
        self.wait_ready()?;
        Ok(request)
    }

    /// Sends a slash command, and returns the first answer that `look` then gives.
    pub fn run_command<T>(&self, command: &str, look: impl FnMut() -> Option<T>) -> Result<T> {
        self.submit(command)?;
        self.lab.wait(&format!("{command} to take effect"), look)
    }

    /// Whether the CLI has begun to quit.
    pub fn quitting(&self) -> bool {
        !self.takes_pastes() || self.exit_status().is_some()
    }

    /// Carries out a provider's recipe as a host would, and nothing more.
    pub fn play(&self, recipe: &Recipe) -> Result<()> {
        recipe.steps.iter().try_for_each(|step| match step {
            RecipeStep::Keys(keys) => self.send(keys),
            RecipeStep::UntilShown(text) => self.wait_for(text).map(drop),
            RecipeStep::UntilGone(text) => self.wait_until_gone(text),
            RecipeStep::PauseMs(pause) => {
                std::thread::sleep(Duration::from_millis(*pause).min(self.lab.waiter.deadline()));
                Ok(())
            }
        })
    }
}
