//! Driving a CLI's interactive screen.

use std::ops::Deref;
use std::process::Command;
use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::{Result, bail};
use pinspike_contract::{Recipe, RecipeStep};
use pinspike_kit::keys;

use crate::{Lab, Part};

/// A character that no CLI shows by itself.
const PROBE: &str = "¤";
const BACKSPACE: &str = "\x7f";
const FIRST_GAP: Duration = Duration::from_millis(100);

/// The CLI has an interactive screen, with a composer in which the user writes.
pub struct TerminalUi {
    /// Arguments that every interactive launch needs.
    pub arguments: &'static [&'static str],
    /// More arguments, for a session whose tools run with no approval and no sandbox.
    pub unconfined: &'static [&'static str],
    /// What a whole frame of the screen shows.
    pub state: fn(&str) -> ScreenState,
    /// Whether the terminal's title shows a running turn, which the screen may not.
    pub title_is_busy: fn(&str) -> bool,
    /// The part of a frame that holds the composer's draft.
    pub composer: fn(&str) -> &str,
    /// One form for a reply and for the model's copy of it: it takes out just the differences that
    /// facts put on record.
    pub comparable: fn(&str) -> String,
}

impl Part for TerminalUi {
    const NAME: &str = "terminal UI";
}

/// What a screen shows.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum ScreenState {
    /// Nothing that can be acted on yet.
    Starting,
    /// The composer takes input, and no turn is running.
    Ready,
    /// A turn is running.
    Working,
    /// The trust prompt, with its question.
    TrustPrompt(String),
    /// Some other dialog, with its question.
    Dialog(String),
}

impl Lab<'_> {
    /// The CLI with the arguments that every interactive launch needs.
    pub fn session_command(&self) -> Result<Command> {
        let mut command = self.command();
        command.args(self.part::<TerminalUi>()?.arguments);
        Ok(command)
    }

    /// Starts a command in a terminal, and waits for nothing.
    pub fn launch(&self, command: Command) -> Result<Tui<'_>> {
        self.terminals.set(self.terminals.get() + 1);
        let evidence = self.evidence().join(format!("terminal-{}", self.terminals.get()));
        Ok(Tui { lab: self, terminal: Terminal::spawn(command, &evidence, &self.waiter)? })
    }

    /// Starts a session in the workspace, trusted, and waits until it takes input.
    pub fn open(&self) -> Result<Tui<'_>> {
        self.open_with(self.session_command()?)
    }

    /// The same, for a session whose tools run with no approval and no sandbox.
    pub fn open_unconfined(&self) -> Result<Tui<'_>> {
        let mut command = self.session_command()?;
        command.args(self.part::<TerminalUi>()?.unconfined);
        self.open_with(command)
    }

    /// The same, with another command.
    pub fn open_with(&self, command: Command) -> Result<Tui<'_>> {
        self.trust(self.workspace())?;
        let tui = self.launch(command)?;
        tui.wait_ready()?;
        Ok(tui)
    }
}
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
    pub fn lab(&self) -> &'lab Lab<'lab> {
        self.lab
    }

    pub fn state(&self) -> ScreenState {
        let Ok(ui) = self.lab.part::<TerminalUi>() else { return ScreenState::Starting };
        match (ui.state)(&self.screen()) {
            ScreenState::Ready if (ui.title_is_busy)(&self.title()) => ScreenState::Working,
            state => state,
        }
    }

    /// Whether the composer holds `text`.
    pub fn drafts(&self, text: &str) -> bool {
        self.lab.part::<TerminalUi>().is_ok_and(|ui| (ui.composer)(&self.screen()).contains(text))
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
        let settled = || {
            Some(self.state()).filter(|state| !matches!(state, ScreenState::Starting | ScreenState::Working))
        };
        match self.lab.wait("the composer", settled)? {
            ScreenState::TrustPrompt(question) | ScreenState::Dialog(question) => {
                bail!("a dialog is in the way: {question}")
            }
            _ => Ok(()),
        }
    }

    pub fn wait_working(&self) -> Result<()> {
        self.lab.wait("the screen to show a running turn", || {
            (self.state() == ScreenState::Working).then_some(())
        })
    }

    /// For a launch with its prompt in argv: waits until `turn` reaches the model or a dialog stops
    /// it, and returns the dialog's question if one did.
    pub fn dialog_before(&self, turn: &Turn) -> Result<Option<String>> {
        self.lab.wait("a dialog or a request", || match self.state() {
            ScreenState::TrustPrompt(question) | ScreenState::Dialog(question) => Some(Some(question)),
            _ => (!turn.requests().is_empty()).then_some(None),
        })
    }

    pub fn press(&self, key: Key) -> Result<()> {
        self.send(key.bytes())
    }

    /// Presses `key` again and again until `look` gives an answer, for a dialog that drops a key
    /// which comes just as it appears. The gaps grow, since some also drop keys that come in a run.
    pub fn press_until<T>(&self, key: Key, what: &str, mut look: impl FnMut() -> Option<T>) -> Result<T> {
        let (mut due, mut gap) = (Instant::now(), FIRST_GAP);
        self.lab.wait(what, || {
            let found = look();
            if found.is_none() && Instant::now() >= due && self.press(key).is_ok() {
                (due, gap) = (Instant::now() + gap, gap * 2);
            }
            found
        })
    }

    /// Sends `keys`, and returns the first answer that `look` gives for a frame. `None` means that
    /// they did nothing, which is shown and not timed: input is handled in order, so a character that
    /// is pasted after them can only reach the screen after their effect. It is then deleted.
    pub fn reaction_to<T>(&self, keys: &str, mut look: impl FnMut(&str) -> Option<T>) -> Result<Option<T>> {
        self.take_frames(true);
        self.send(keys)?;
        let (sent, mut probed) = (Instant::now(), false);
        let reaction = self.lab.wait(&format!("{keys:?} to act, or later input to show"), || {
            // Not at once: it would run into an Esc, and change what a key does to an empty composer.
            if !probed && sent.elapsed() > self.lab.deadline() / 8 {
                probed = self.send(&keys::paste(PROBE)).is_ok();
            }
            let judge =
                |frame: &Arc<str>| look(frame).map(Some).or_else(|| frame.contains(PROBE).then_some(None));
            self.take_frames(true).iter().find_map(judge)
        })?;
        self.take_frames(false);
        if probed && !self.quitting() {
            self.send(BACKSPACE)?;
        }
        Ok(reaction)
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
        self.paste(text)?;
        self.press(Key::Enter)
    }

    /// Plays one whole turn, and returns its last request once the CLI is ready for the next.
    pub fn turn(&self, prompt: &str, steps: impl IntoIterator<Item = Step>) -> Result<Arc<Request>> {
        let (turn, ended) = (self.lab.model().on(prompt, steps), self.lab.turn_ends().len());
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
                std::thread::sleep(Duration::from_millis(*pause).min(self.lab.deadline()));
                Ok(())
            }
        })
    }
}
