//! A terminal UI as one of a CLI's interfaces.

use std::process::Command;

use anyhow::Result;
use pinspike_lab::{Lab, ScreenState, TerminalUi, Tui};
use serde_json::Value;

use crate::interface::{Connection, Event};

/// How to follow a turn on the screen of the CLI's [`TerminalUi`].
#[derive(Clone, Copy)]
pub struct OnScreen {
    /// What a line below the prompt says.
    pub read_line: fn(&str) -> Option<Event>,
    /// Given the prompt of a turn that the screen shows as over, waits until more input is safe.
    pub settle: fn(&Lab, &str) -> Result<()>,
}

impl OnScreen {
    pub fn open<'lab>(self, lab: &'lab Lab<'lab>, mut cli: Command) -> Result<Box<dyn Connection + 'lab>> {
        let ui = lab.part::<TerminalUi>()?;
        cli.args(ui.arguments);
        Ok(Box::new(Terminal { tui: lab.open_with(cli)?, ui, reader: self, prompt: None }))
    }
}

struct Terminal<'lab> {
    tui: Tui<'lab>,
    ui: &'static TerminalUi,
    reader: OnScreen,
    prompt: Option<String>,
}

impl Connection for Terminal<'_> {
    fn submit(&mut self, prompt: &str) -> Result<()> {
        if let Some(earlier) = self.prompt.replace(prompt.to_owned()) {
            (self.reader.settle)(self.tui.lab(), &earlier)?;
        }
        self.tui.submit(prompt)
    }

    fn events(&self) -> Vec<Event> {
        let screen = self.tui.screen();
        let (_, below) =
            self.prompt.as_ref().and_then(|prompt| screen.rsplit_once(prompt)).unwrap_or_default();
        let mut events = Vec::from_iter(below.lines().map(str::trim_end).filter_map(self.reader.read_line));
        // The screen also looks ready just after Enter, before it shows anything of the turn.
        if matches!(events.last(), Some(Event::Answer(_) | Event::Error(_)))
            && (self.ui.state)(&screen) == ScreenState::Ready
        {
            events.push(Event::End("ready".into()));
        }
        events
    }

    fn messages(&self) -> Vec<Value> {
        Vec::new()
    }

    fn close(&mut self) -> Result<i32> {
        self.tui.allow_exit();
        self.submit("/exit")?;
        self.tui.lab().wait("the CLI to exit", || self.tui.exit_status())
    }
}
