//! The signs by which a host tells idle from busy: the composer, the lines around it, and the title.

use std::collections::BTreeSet;
use std::process::Command;
use std::sync::LazyLock;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use pinspike_lab::{Check, Inventory, ItemKind, Lab, Observation, Part, Spike, TerminalUi, Tui};
use pinspike_rig::model::{Step, Turn};
use pinspike_rig::terminal::as_under_tmux;
use regex::Regex;

/// A spinner has shown all its frames once it has shown no new one for this long.
const CYCLE: Duration = Duration::from_secs(3);
/// An idle screen is whole once its words have stayed for this long.
const SETTLED: Duration = Duration::from_secs(1);
/// Text that is indented further is a passing notice on the right.
const MAX_INDENT: usize = 4;

const ANSWER: &str = "That was all.";
/// The stand-in's answer to a CLI that asks it to name the session.
const SESSION_TITLE: &str = "Scripted";

static SEPARATOR: LazyLock<Regex> = LazyLock::new(|| Regex::new(r" [·•|] |[()]").expect("it is valid"));

/// What the check on screens must know of a terminal UI.
pub struct Screens {
    /// Brings back what the stage turns off, such as animations and the title.
    pub as_shipped: fn(&Lab, &mut Command) -> Result<()>,
    /// Phrases of which some releases show one at random.
    pub suggestions: &'static [&'static str],
    /// Phrases that come and go by themselves, and so are left out.
    pub passing: &'static [&'static str],
}

impl Part for Screens {
    const NAME: &str = "idle and busy screens";
}

pub fn spike() -> Spike {
    let question = "What do the screen and the title show when idle and when busy, bare and under tmux?";
    let check = Check::fact("surface.screens", question)
        .why("A host that drives a terminal tells idle from busy by these words and signs.")
        .inventory();
    Spike::fact(check, screens).needs::<Screens>().needs::<TerminalUi>()
}

fn screens(lab: &Lab) -> Result<Observation> {
    lab.own_setup()?;
    let mut sessions = [Session::open(lab, "")?, Session::open(lab, " under tmux")?];
    sessions.iter().try_for_each(Session::start_turn)?;
    until_steady(lab, "the spinners to go round", CYCLE, || {
        Some(sessions.each_mut().map(|session| (session.spinner_frames(), session.title_words())))
    })?;
    let mut seen = Vec::new();
    for session in &sessions {
        let (status, below) = session.busy_lines().context("the busy screen has no line under the prompt")?;
        let phrases = phrases(&status).into_iter().skip(1).chain(below).chain(session.frames[0].clone());
        seen.push((format!("busy screen{}", session.place), Vec::from_iter(phrases)));
        let title = title_phrases(lab, &session.tui.title()).into_iter();
        seen.push((format!("busy title{}", session.place), title.chain(session.frames[1].clone()).collect()));
        session.turn.release();
    }
    for session in &sessions {
        session.tui.wait_for(ANSWER)?;
        session.tui.wait_ready()?;
    }
    let idle = until_steady(lab, "the idle screens to settle", SETTLED, || {
        Some([sessions[0].idle_phrases()?, sessions[1].idle_phrases()?])
    })?;
    for (session, [screen, title]) in sessions.iter().zip(idle) {
        seen.push((format!("idle screen{}", session.place), screen));
        seen.push((format!("idle title{}", session.place), title));
    }
    let screen = sessions[0].tui.screen();
    let placeholder = (lab.part::<TerminalUi>()?.composer)(&screen).lines().next().unwrap_or_default();
    listing(lab, &seen, placeholder.trim())
}

/// A suggestion that was seen stands for all those that the binary has.
fn listing(lab: &Lab, seen: &[(String, Vec<String>)], placeholder: &str) -> Result<Observation> {
    let Screens { suggestions, passing, .. } = lab.part::<Screens>()?;
    let is_suggestion = |phrase: &String| suggestions.contains(&&**phrase);
    let mut in_binary = String::new();
    if seen.iter().flat_map(|(_, phrases)| phrases).any(is_suggestion) {
        let mut grep = Command::new("grep");
        grep.env("LC_ALL", "C").args(["-aoF", &suggestions.join("\n")]).arg(lab.command().get_program());
        in_binary = lab.run_ok(&mut grep)?;
    }
    let mut inventory = Inventory::default();
    for (owner, phrases) in seen {
        let others = in_binary.lines().filter(|_| phrases.iter().any(is_suggestion));
        for phrase in
            phrases.iter().map(String::as_str).chain(others).filter(|phrase| !passing.contains(phrase))
        {
            inventory.add(owner, ItemKind::Text, phrase);
        }
    }
    ensure!(inventory.has_owner("idle screen") && inventory.has_owner("busy screen"), "no phrase was read");
    let placeholder = match placeholder {
        "" => "none",
        one if suggestions.contains(&one) => "one of several",
        fixed => fixed,
    };
    inventory.add_with("composer", ItemKind::Default, "placeholder", placeholder);
    Ok(Observation::listing(inventory))
}

/// Waits until `look` has given the same answer for `span`.
fn until_steady<T: PartialEq>(
    lab: &Lab,
    what: &str,
    span: Duration,
    mut look: impl FnMut() -> Option<T>,
) -> Result<T> {
    let (mut last, mut since) = (None, Instant::now());
    lab.wait(what, || {
        let now = look();
        if now != last {
            (last, since) = (now, Instant::now());
        }
        last.take_if(|_| since.elapsed() >= span)
    })
}

struct Session<'lab> {
    tui: Tui<'lab>,
    /// The end of its owners' names.
    place: &'static str,
    prompt: String,
    turn: Turn,
    /// The first signs of the line under the prompt, and of the title, during the turn.
    frames: [BTreeSet<String>; 2],
}

impl<'lab> Session<'lab> {
    fn open(lab: &'lab Lab<'lab>, place: &'static str) -> Result<Self> {
        let mut command = lab.session_command()?;
        (lab.part::<Screens>()?.as_shipped)(lab, &mut command)?;
        if !place.is_empty() {
            as_under_tmux(&mut command, &lab.root().join("no-tmux"));
        }
        // A shorter prompt may get the session no title.
        let prompt = format!("keep the terminal{place} busy");
        let turn = lab.model().on(&prompt, [Step::Hold, Step::say(ANSWER)]);
        Ok(Self { tui: lab.open_with(command)?, place, prompt, turn, frames: Default::default() })
    }

    fn start_turn(&self) -> Result<()> {
        self.tui.submit(&self.prompt)?;
        self.turn.held()?;
        self.tui.wait_working()?;
        self.tui.lab().wait("a line under the prompt", || self.busy_lines())?;
        self.tui.take_titles();
        Ok(())
    }

    fn spinner_frames(&mut self) -> [BTreeSet<String>; 2] {
        let sign = |line: &str| phrases(line).into_iter().next().filter(|first| is_sign(first));
        self.frames[0].extend(self.busy_lines().and_then(|(status, _)| sign(&status)));
        // The first was seen last time or, at the start, may still be the idle one.
        self.frames[1].extend(self.tui.take_titles().iter().skip(1).filter_map(|title| sign(title)));
        self.frames.clone()
    }

    fn title_words(&self) -> String {
        self.tui.title().trim_start_matches(|sign: char| !sign.is_alphanumeric()).to_owned()
    }

    /// The lines between the prompt's echo and the composer, and the phrases from the composer down.
    fn parts(&self) -> Option<(Vec<String>, Vec<String>)> {
        let screen = self.tui.screen();
        let lines = screen.lines().filter(|line| {
            (0..=MAX_INDENT).any(|at| line.chars().nth(at).is_some_and(|letter| letter != ' '))
        });
        let lines = Vec::from_iter(lines.skip_while(|line| !line.trim_end().ends_with(&self.prompt)));
        // The composer has the same arrow as the echo.
        let arrow = lines.first()?.trim_start().chars().next()?;
        let composer =
            lines.iter().rposition(|line| line.trim_start().starts_with(arrow)).filter(|at| *at > 0)?;
        let top = composer - usize::from(lines[composer - 1].starts_with('─'));
        let between = lines[1..top].iter().map(|line| (*line).to_owned());
        Some((between.collect(), lines[top..].iter().flat_map(|line| phrases(line)).collect()))
    }

    fn busy_lines(&self) -> Option<(String, Vec<String>)> {
        let (between, below) = self.parts()?;
        Some((between.into_iter().next()?, below))
    }

    /// Those of the screen and of the title, once the title's spinner has stopped.
    fn idle_phrases(&self) -> Option<[Vec<String>; 2]> {
        let title = title_phrases(self.tui.lab(), &self.tui.title());
        let spins =
            self.frames[1].len() > 1 && title.first().is_some_and(|sign| self.frames[1].contains(sign));
        (!spins).then_some([self.parts()?.1, title])
    }
}

fn is_sign(phrase: &str) -> bool {
    phrase.chars().count() == 1 && !phrase.starts_with(char::is_alphanumeric)
}

fn title_phrases(lab: &Lab, title: &str) -> Vec<String> {
    let folder = lab.workspace().file_name().unwrap_or_default();
    phrases(title)
        .into_iter()
        .map(|phrase| if *phrase == *folder { "FOLDER".into() } else { phrase })
        .collect()
}

/// The steady phrases on the left of a line, with a sign in its first column as one of its own.
fn phrases(line: &str) -> Vec<String> {
    let line = line.replace('\u{a0}', " ");
    let left = line.trim().split("   ").next().unwrap_or_default();
    if left.starts_with("──") {
        return vec!["───".to_owned()];
    }
    let (sign, rest) = left
        .split_once(' ')
        .filter(|(first, _)| line.starts_with(first) && is_sign(first))
        .unwrap_or(("", left));
    let parts = [sign].into_iter().chain(SEPARATOR.split(rest)).map(str::trim);
    // Timers, counts, versions and models have digits.
    let steady = parts
        .filter(|part| !part.is_empty() && !part.starts_with(['/', '~']) && !part.contains(char::is_numeric));
    let named = steady.map(|part| match part {
        SESSION_TITLE => "SESSION TITLE",
        verb if verb.ends_with('…') && !verb.contains(' ') => "…",
        other => other,
    });
    named.map(str::to_owned).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_what_is_steady_is_a_phrase() {
        assert_eq!(phrases("• Working (12s • esc to interrupt)"), ["•", "Working", "esc to interrupt"]);
        assert_eq!(phrases("* Pondering… (3s · ↓ 9 tokens)"), ["*", "…"]);
        assert_eq!(phrases("  model-5.5 high · /a/folder · ? for help      a notice"), ["? for help"]);
    }
}
