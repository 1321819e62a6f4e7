//! Carrying out a file's steps in a lab.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use anyhow::{Context, Result, anyhow, ensure};
use pinspike_kit::keys;
use pinspike_kit::text::clip;
use pinspike_rig::pipe::{Pipe, Stream};
use serde_json::Value;

use super::action::{Action, Condition};
use super::file::{GIVEN, SpikeFile};
use super::pattern::{Captures, TextPattern};
use super::sections::in_home;
use super::syntax::Line;
use super::variables::Variables;
use crate::{Lab, Observation, ScreenState, Spike, Tui};

/// The values of a file with no `value` line.
pub const PASSES: &str = "passes";
pub const FAILS: &str = "fails";

/// The time that a person leaves before a key, and after Esc. CLIs drop a key that comes as a dialog
/// appears, and read one that follows Esc at once as part of it. No value rests on it.
const BETWEEN_KEYS: Duration = Duration::from_millis(300);

/// Where a condition was seen to hold, and the words that showed it.
type Sign = (&'static str, String);

impl SpikeFile {
    /// The run for a control, or the main one. `report` hears of each step as it begins.
    pub fn spike(self, control: Option<usize>, project: PathBuf, report: impl Fn(&str) + 'static) -> Spike {
        Spike::fact(self.check.clone(), move |lab| {
            let mut player = Player::new(lab, &project);
            Ok(player.play(&self, control, &report).unwrap_or_else(|(line, error)| {
                player.with_last_output(Observation::unmeasured(format!(
                    "{}:{line}: {error:#}",
                    self.path.display()
                )))
            }))
        })
    }
}

/// The command that `exit`, `stdout` and `stderr` are about: the last one that a step named or spoke to.
#[derive(Clone, Copy, PartialEq)]
enum Current {
    Pipe(usize),
    Terminal,
}

/// How conditions are looked at.
#[derive(Clone, Copy, PartialEq)]
enum Look {
    /// A `wait`, which takes the JSON line that it finds.
    Step,
    UntilValue,
    Once,
}

struct Player<'lab> {
    lab: &'lab Lab<'lab>,
    variables: Variables,
    environment: Vec<(String, String)>,
    folder: PathBuf,
    pipes: Vec<Pipe>,
    last_run: Option<usize>,
    last_started: Option<usize>,
    tui: Option<Tui<'lab>>,
    current: Current,
    /// What a `signal` goes to: the last command that was started or opened.
    running: Current,
    needs_gap: bool,
    turns_ended: usize,
}

impl<'lab> Player<'lab> {
    fn new(lab: &'lab Lab<'lab>, project: &Path) -> Self {
        let (mut variables, home) = (Variables::default(), lab.room.home());
        let paths = [project, &home, lab.workspace(), Path::new(lab.model().url())];
        GIVEN.iter().zip(paths).for_each(|(name, path)| variables.capture(name, path.to_string_lossy()));
        Self {
            lab,
            variables,
            environment: Vec::new(),
            folder: lab.workspace().to_owned(),
            pipes: Vec::new(),
            last_run: None,
            last_started: None,
            tui: None,
            current: Current::Terminal,
            running: Current::Terminal,
            needs_gap: false,
            turns_ended: 0,
        }
    }

    /// A failure comes with its line.
    fn play(
        &mut self,
        file: &SpikeFile,
        control: Option<usize>,
        report: &dyn Fn(&str),
    ) -> Result<Observation, (usize, anyhow::Error)> {
        let lines = file.lines(control);
        self.lab.trust(&self.folder).map_err(|error| (1, error))?;
        for (number, placed) in
            file.sections(&lines, &self.variables).map_err(|(number, mistake)| (number, anyhow!(mistake)))?
        {
            placed.put_in(self.lab).map_err(|error| (number, error))?;
        }
        let (steps, values) = lines.split_at(lines.iter().take_while(|line| line.verb != "value").count());
        let announce = |line: &Line| report(&format!("{:>3}  {}", line.number, clip(&line.to_string(), 150)));
        for line in steps {
            announce(line);
            self.step(line).map_err(|error| {
                (line.number, error.context(format!("`{}`", clip(&line.to_string(), 300))))
            })?;
        }
        values.iter().for_each(announce);
        match values.first() {
            Some(first) => self.value(values).map_err(|error| (first.number, error)),
            None => Ok(self.passes_or_fails()),
        }
    }

    fn action(&self, line: &Line) -> Result<Action> {
        Action::parse(line, &self.variables).map_err(|mistake| anyhow!(mistake))
    }

    fn step(&mut self, line: &Line) -> Result<()> {
        match self.action(line)? {
            Action::Run(words) => {
                let index = self.start(&words)?;
                self.last_run = Some(index);
                self.pipes[index].finish()?;
            }
            Action::Start(words) => {
                self.last_started = Some(self.start(&words)?);
                self.running = self.current;
            }
            Action::Open(words) => {
                self.tui = None;
                self.tui = Some(self.lab.launch(self.command(&words))?);
                (self.current, self.running) = (Current::Terminal, Current::Terminal);
            }
            Action::Send(text) => self.started()?.send(&text),
            Action::Close => self.started()?.close(),
            Action::Submit(text) => {
                let (lab, tui) = (self.lab, self.terminal()?);
                lab.wait("the composer", || {
                    matches!(tui.state(), ScreenState::Ready | ScreenState::Working).then_some(())
                })?;
                tui.submit(&text)?;
            }
            Action::Paste(text) => self.terminal()?.send(&keys::paste(&text))?,
            Action::Key(bytes) => {
                self.needs_gap |= self.tui.as_ref().is_none_or(|tui| tui.state() != ScreenState::Ready);
                self.terminal()?.send(&bytes)?;
                self.needs_gap = bytes == keys::ESC;
            }
            Action::Signal(signal) => {
                self.current = self.running;
                match self.running {
                    Current::Pipe(index) => self.pipes[index].signal(signal),
                    Current::Terminal => self.terminal()?.signal(signal),
                }
            }
            Action::Release => self.lab.model().release_all(),
            Action::Let(name, value) => drop(self.variables.0.insert(name, value)),
            Action::Env(name, text) => {
                self.variables.capture(&name, text.as_str());
                self.environment.push((name, text));
            }
            Action::Cd(folder) => {
                self.folder = self.path(&folder).canonicalize().context("there is no such folder")?;
                self.lab.trust(&self.folder)?;
            }
            Action::Wait(condition) => drop(self.first_to_hold(&[condition], Look::Step)?),
            Action::Value(..) => unreachable!("`value` lines are not steps"),
        }
        Ok(())
    }

    fn value(&mut self, lines: &[Line]) -> Result<Observation> {
        let (mut words, mut conditions) = (Vec::new(), Vec::new());
        for line in lines {
            if let Action::Value(word, condition) = self.action(line)? {
                words.push(word);
                conditions.extend(condition);
            }
        }
        let has_otherwise = conditions.len() < words.len();
        let listed = || {
            Vec::from_iter(lines.iter().map(|line| format!("`{}`", clip(&line.to_string(), 200)))).join(", ")
        };
        let look = if has_otherwise { Look::Once } else { Look::UntilValue };
        let (index, sign) = self.first_to_hold(&conditions, look).with_context(listed)?.unzip();
        let word = self
            .variables
            .text(&words[index.unwrap_or(conditions.len())])
            .map_err(|mistake| anyhow!(mistake))?;
        let (label, text) = sign.unwrap_or_else(|| {
            (
                "not seen",
                Vec::from_iter(lines.iter().filter_map(|line| Some(line.rest.split_once(" if ")?.1)))
                    .join("; "),
            )
        });
        Ok(Observation::seen(clip(word.trim(), 1000)).citing(label, text))
    }

    fn passes_or_fails(&mut self) -> Observation {
        let index = self.last_run.expect("reading the file made sure of a `run`");
        self.current = Current::Pipe(index);
        match self.pipes[index].exit_status() {
            Some(0) => Observation::seen(PASSES).citing("exit", 0),
            status => {
                self.with_last_output(Observation::seen(FAILS).citing("exit", status.unwrap_or_default()))
            }
        }
    }

    /// The first of `conditions` that holds.
    fn first_to_hold(&mut self, conditions: &[Condition], how: Look) -> Result<Option<(usize, Sign)>> {
        let (mut captures, wait) = (Captures::new(), how != Look::Once);
        let mut look = || -> Result<Option<(usize, Sign)>> {
            // Asked first, so that the conditions see all that it printed.
            let has_ended = self.exit_status().is_some();
            let sign_of = |index| self.sign_of(&conditions[index], how, &mut captures);
            if let Some(found) = earliest(conditions.len(), sign_of)? {
                return Ok(Some(found));
            }
            let is_settled = |condition: &Condition| match condition {
                Condition::Json(_) => {
                    self.last_started.is_none_or(|index| self.current == Current::Pipe(index))
                }
                other => matches!(other, Condition::Exit(_) | Condition::Printed(..) | Condition::Each(_)),
            };
            ensure!(
                !(wait && has_ended && conditions.iter().all(is_settled)),
                "the command has exited {}",
                self.exit_status().unwrap_or_default()
            );
            Ok(None)
        };
        let found = if wait { Some(self.lab.wait("it", || look().transpose())??) } else { look()? };
        match found.as_ref().map(|(index, _)| &conditions[*index]) {
            Some(Condition::TurnEnd) => self.turns_ended += 1,
            Some(Condition::Exit(_)) => self.allow_exit(),
            _ => {}
        }
        captures.into_iter().for_each(|(name, value)| self.variables.capture(&name, value));
        Ok(found)
    }

    fn sign_of(&self, condition: &Condition, how: Look, captures: &mut Captures) -> Result<Option<Sign>> {
        let (tui, model) = (|| self.tui.as_ref().context("no terminal is open"), self.lab.model());
        let state = |wanted: ScreenState, words: &str| {
            anyhow::Ok((tui()?.state() == wanted).then(|| ("screen", words.to_owned())))
        };
        match condition {
            Condition::Screen(pattern) => line_in("screen", pattern, tui()?.screen().as_bytes(), captures),
            Condition::Title(pattern) => line_in("title", pattern, tui()?.title().as_bytes(), captures),
            Condition::Printed(stream, pattern) => {
                let label = if *stream == Stream::Stdout { "stdout" } else { "stderr" };
                self.pipe()?.look_at(*stream, |bytes| line_in(label, pattern, bytes, captures))
            }
            Condition::Request(pattern) => {
                for request in model.all_requests() {
                    // The raw body too, for a pattern that names a key. Only the match is cited: the rest is the vendor's.
                    let mut texts = vec![&request.raw[..]];
                    strings_in(&request.body, &mut texts);
                    for text in texts.into_iter().rev() {
                        if let Some(found) =
                            pattern.find(text, captures).map_err(|mistake| anyhow!(mistake))?
                        {
                            return Ok(Some(("request", clip(&String::from_utf8_lossy(&text[found]), 100))));
                        }
                    }
                }
                Ok(None)
            }
            Condition::Json(pattern) => {
                let still_running = self
                    .last_started
                    .map(|index| &self.pipes[index])
                    .filter(|pipe| pipe.exit_status().is_none());
                let mut pipes = self.pipe().ok().into_iter().chain(still_running);
                let mut found = None;
                pipes.find_map(|pipe| {
                    pipe.take_json(|line| {
                        found = found.take().or_else(|| pattern.find(line, captures));
                        found.as_ref().filter(|_| how == Look::Step).map(drop)
                    })
                });
                Ok(found.map(|part| ("json", part.to_string())))
            }
            Condition::Each(pattern) => {
                let count = self.pipe()?.look_at(Stream::Stdout, |bytes| {
                    let lines = bytes.split(|byte| *byte == b'\n');
                    pattern.list(lines.filter_map(|line| serde_json::from_slice(line).ok()), captures)
                });
                Ok((count > 0).then(|| ("matching lines", count.to_string())))
            }
            Condition::Exit(pattern) => Ok(self
                .exit_status()
                .and_then(|status| pattern.find(&status.into(), captures))
                .map(|status| ("exit", status.to_string()))),
            Condition::File(path) => Ok(self.path(path).exists().then(|| ("file", path.clone()))),
            Condition::Ready => state(ScreenState::Ready, "the composer"),
            Condition::Working => state(ScreenState::Working, "a running turn"),
            Condition::Held => Ok(model.is_holding().then(|| ("stand-in", "a response is held".to_owned()))),
            Condition::TurnEnd => Ok(self
                .lab
                .turn_ends()
                .into_iter()
                .nth(self.turns_ended)
                .map(|end| ("transcript", end.excerpt))),
        }
    }

    fn command(&self, words: &[String]) -> Command {
        let program = if words[0].contains('/') { self.path(&words[0]) } else { words[0].as_str().into() };
        let mut command = self.lab.user_command(program, &self.folder);
        command.args(&words[1..]).envs(self.environment.iter().cloned());
        command
    }

    fn start(&mut self, words: &[String]) -> Result<usize> {
        self.pipes.push(self.lab.start(&mut self.command(words))?);
        self.current = Current::Pipe(self.pipes.len() - 1);
        Ok(self.pipes.len() - 1)
    }

    fn path(&self, path: &str) -> PathBuf {
        path.strip_prefix("~/")
            .map_or_else(|| self.folder.join(path), |path| in_home(self.lab, Path::new(path)))
    }

    fn started(&mut self) -> Result<&Pipe> {
        self.current = Current::Pipe(self.last_started.context("nothing was started")?);
        self.pipe()
    }

    fn terminal(&mut self) -> Result<&Tui<'lab>> {
        self.current = Current::Terminal;
        if std::mem::take(&mut self.needs_gap) {
            std::thread::sleep(BETWEEN_KEYS);
        }
        self.tui.as_ref().context("no terminal is open")
    }

    /// The current command or, if that is in the terminal, the last one on pipes.
    fn pipe(&self) -> Result<&Pipe> {
        let index =
            if let Current::Pipe(index) = self.current { index } else { self.pipes.len().wrapping_sub(1) };
        self.pipes.get(index).context("no command has run")
    }

    fn exit_status(&self) -> Option<i32> {
        match self.current {
            Current::Pipe(index) => self.pipes[index].exit_status(),
            Current::Terminal => self.tui.as_ref()?.exit_status(),
        }
    }

    fn allow_exit(&self) {
        match self.current {
            Current::Pipe(index) => self.pipes[index].allow_exit(),
            Current::Terminal => self.tui.iter().for_each(|tui| tui.allow_exit()),
        }
    }

    /// Adds the end of the screen, or the last lines that passed.
    fn with_last_output(&self, seen: Observation) -> Observation {
        let (label, mut lines) = match (self.current, &self.tui) {
            (Current::Pipe(index), _) => ("last lines", self.pipes[index].last_lines(12, 160)),
            (_, Some(tui)) => (
                "screen",
                tui.screen()
                    .lines()
                    .map(|line| line.trim_end().to_owned())
                    .filter(|line| !line.is_empty())
                    .collect(),
            ),
            _ => return seen,
        };
        while lines.iter().map(|line| line.chars().count() + 1).sum::<usize>() > 2000 {
            lines.remove(0);
        }
        seen.citing(label, if lines.is_empty() { "nothing".to_owned() } else { lines.join("\n") })
    }
}

/// The first of `count` conditions that holds. They are asked from last to first, since output may come
/// meanwhile: what came before a later one's sign is then sure to be seen.
pub(super) fn earliest<T>(
    count: usize,
    mut sign_of: impl FnMut(usize) -> Result<Option<T>>,
) -> Result<Option<(usize, T)>> {
    (0..count).rev().try_fold(None, |later, index| Ok(sign_of(index)?.map(|sign| (index, sign)).or(later)))
}

/// The line on which `pattern` first matches.
fn line_in(
    label: &'static str,
    pattern: &TextPattern,
    text: &[u8],
    captures: &mut Captures,
) -> Result<Option<Sign>> {
    let Some(found) = pattern.find(text, captures).map_err(|mistake| anyhow!(mistake))? else {
        return Ok(None);
    };
    let start = text[..found.start].iter().rposition(|byte| *byte == b'\n').map_or(0, |end| end + 1);
    let line = text[start..].split(|byte| *byte == b'\n').next().unwrap_or_default();
    Ok(Some((label, clip(String::from_utf8_lossy(line).trim(), 300))))
}

fn strings_in<'a>(value: &'a Value, found: &mut Vec<&'a [u8]>) {
    match value {
        Value::String(text) => found.push(text.as_bytes()),
        Value::Array(items) => items.iter().for_each(|item| strings_in(item, found)),
        Value::Object(fields) => fields.values().for_each(|field| strings_in(field, found)),
        _ => {}
    }
}
