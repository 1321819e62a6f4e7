//! A `.spike` file, read and found sound before anything is launched.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use pinspike_contract::Error;
use pinspike_kit::mistakes::did_you_mean;
use sha2::{Digest, Sha256};

use super::action::{Action, Condition, Control};
use super::sections::Placed;
use super::syntax::{Line, Syntax, split};
use super::variables::{Bound, Variables};
use crate::{Check, CheckId, Observation, Outcome, Part, SessionStore, TerminalUi};

pub const EXTENSION: &str = "spike";
pub const MAX_BYTES: usize = 256 << 10;
const MAX_STEPS: usize = 500;
const MAX_CONTROLS: usize = 8;

/// The names that are set before the first line.
pub(super) const GIVEN: [&str; 4] = ["PROJECT", "HOME", "PINSPIKE_WORKSPACE", "PINSPIKE_MODEL_URL"];

/// A line's number, and what is wrong there.
pub(super) type Mistake = (usize, String);

/// A fact, written as text.
#[derive(Debug, Clone)]
pub struct SpikeFile {
    pub check: Check,
    pub path: PathBuf,
    pub text: String,
    pub(super) syntax: Syntax,
    pub(super) controls: Vec<Control>,
}

impl SpikeFile {
    /// The check's id is the name of `path`, less a leading `_`.
    pub fn parse(path: &Path, text: String) -> Result<Self, Error> {
        if text.len() > MAX_BYTES {
            return Err(Error::invalid(path, None, format!("it is over {} KiB", MAX_BYTES >> 10)));
        }
        let name = path.file_stem().unwrap_or_default().to_string_lossy();
        let id: CheckId = name
            .trim_start_matches('_')
            .parse()
            .map_err(|mistake| Error::invalid(path, None, format!("rename it: {mistake}")))?;
        Self::read(&id, path, text).map_err(|(line, mistake)| Error::invalid(path, Some(line), mistake))
    }

    fn read(id: &str, path: &Path, text: String) -> Result<Self, Mistake> {
        if !text.contains('\n') && text.trim_end().contains('\r') {
            return Err((1, "its lines end in a bare CR; save it with LF or CRLF".to_owned()));
        }
        let mut syntax = split(&text);
        let check = check_of(id, &syntax.header)
            .ok_or((1, "start the file with its question, like `# Does it start?`".to_owned()))?;
        let parse = |line: Line| Control::parse(&line).map_err(|mistake| (line.number, mistake));
        let controls: Vec<_> = syntax
            .lines
            .extract_if(.., |line| line.verb == "control")
            .map(parse)
            .collect::<Result<_, _>>()?;
        if let Some(line) = syntax
            .lines
            .get(MAX_STEPS)
            .map(|line| line.number)
            .or(controls.get(MAX_CONTROLS).map(|one| one.line))
        {
            return Err((
                line,
                format!("a file may have {MAX_STEPS} steps and {MAX_CONTROLS} controls; split it"),
            ));
        }
        let mut file = Self { check, path: path.to_owned(), text, syntax, controls };
        file.rehearse(None)?;
        for (index, Control { line, name, text, .. }) in file.controls.clone().into_iter().enumerate() {
            let lets = Vec::from_iter(file.syntax.lines.iter().filter_map(let_name));
            if !lets.contains(&name.as_str()) {
                return Err((
                    line,
                    format!("there is no `let {name}=…` for it to replace{}", did_you_mean(&name, lets)),
                ));
            }
            file.rehearse(Some(index))
                .map_err(|(number, mistake)| (number, format!("with {name}={text}, {mistake}")))?;
        }
        Ok(file)
    }

    /// The lines of the run for a control, or of the main one.
    pub(super) fn lines(&self, control: Option<usize>) -> Vec<Line> {
        let mut lines = self.syntax.lines.clone();
        if let Some(Control { name, text, .. }) = control.map(|index| &self.controls[index]) {
            lines
                .iter_mut()
                .filter(|line| let_name(line) == Some(name))
                .for_each(|line| line.rest = format!("{name}={text}"));
        }
        lines
    }

    /// The sections, filled in with each `let` that needs nothing captured.
    pub(super) fn sections(
        &self,
        lines: &[Line],
        given: &Variables,
    ) -> Result<Vec<(usize, Placed)>, Mistake> {
        let mut variables = given.clone();
        for line in lines.iter().filter(|line| line.verb == "let") {
            if let Ok(Action::Let(name, value)) = Action::parse(line, &variables) {
                variables.0.entry(name).or_insert(value);
            }
        }
        self.syntax
            .sections
            .iter()
            .map(|section| Ok((section.number, Placed::of(section, &variables)?)))
            .collect()
    }

    /// Goes through one run with made-up captures, and so finds each mistake that the real one could.
    fn rehearse(&mut self, control: Option<usize>) -> Result<(), Mistake> {
        let (lines, mut variables) = (self.lines(control), Variables::default());
        GIVEN.iter().for_each(|name| variables.capture(name, format!("/{name}")));
        let mut places = BTreeSet::new();
        for (number, placed) in self.sections(&lines, &variables)? {
            let place =
                if let Placed::File { in_home, path, .. } = placed { Some((in_home, path)) } else { None };
            if !places.insert(place) {
                return Err((number, "an earlier section has this name".into()));
            }
        }
        let mut verbs = BTreeSet::new();
        for (index, line) in lines.iter().enumerate() {
            let is_last = index + 1 == lines.len();
            self.rehearse_line(line, is_last, &verbs, &mut variables)
                .map_err(|mistake| (line.number, mistake))?;
            verbs.insert(line.verb.as_str());
        }
        let ending =
            "end the file with `value WORD if CONDITION`, or with a `run` whose exit status is the result";
        (verbs.contains("value") || verbs.contains("run"))
            .then_some(())
            .ok_or((lines.last().map_or(1, |line| line.number), ending.into()))
    }

    fn rehearse_line(
        &mut self,
        line: &Line,
        is_last: bool,
        earlier: &BTreeSet<&str>,
        variables: &mut Variables,
    ) -> Result<(), String> {
        let action = Action::parse(line, variables)?;
        if earlier.contains("value") && line.verb != "value" {
            return Err("`value` lines end the steps; move this one above them".into());
        }
        let wanted = verbs_before(&action);
        if !wanted.is_empty() && !wanted.iter().any(|verb| earlier.contains(verb)) {
            return Err(format!(
                "this needs a command above it: `{} COMMAND`",
                wanted.join(" COMMAND` or `")
            ));
        }
        let parts = &mut self.check.parts;
        parts.extend(
            part_for(&action).filter(|part| !parts.iter().any(|known| known == part)).map(str::to_owned),
        );
        match action {
            Action::Let(name, value) => drop(variables.0.insert(name, value)),
            Action::Env(name, text) => variables.capture(&name, text),
            Action::Wait(condition) => condition.names().iter().for_each(|name| variables.capture(name, "0")),
            Action::Value(_, None) if !is_last || !earlier.contains("value") => {
                return Err(
                    "`otherwise` is the last line, after at least one `value WORD if CONDITION`".into()
                );
            }
            Action::Value(_, None) if self.controls.is_empty() => {
                return Err("`otherwise` says that something did not happen, so show that it can: add `control WORD with NAME=TEXT`".into());
            }
            Action::Value(word, condition) => {
                let mut own = variables.clone();
                own.0.extend(
                    condition
                        .iter()
                        .flat_map(Condition::names)
                        .map(|name| (name, Bound::Written(String::new()))),
                );
                own.text(&word)?;
            }
            _ => {}
        }
        Ok(())
    }

    /// Changes when a step or a section does, and not with comments, layout or line ends.
    pub fn fingerprint(&self) -> String {
        let controls =
            self.controls.iter().map(|Control { word, name, text, .. }| format!("{word} {name}={text}"));
        let sections =
            self.syntax.sections.iter().flat_map(|section| [section.name.clone(), section.content.clone()]);
        let parts =
            Vec::from_iter(self.syntax.lines.iter().map(Line::to_string).chain(controls).chain(sections));
        Sha256::digest(serde_json::json!(parts).to_string())[..8]
            .iter()
            .map(|byte| format!("{byte:02x}"))
            .collect()
    }

    /// Whether it names the folder in which pinspike was run.
    pub fn uses_project(&self) -> bool {
        let sections = self.syntax.sections.iter().map(|section| &section.content);
        let texts =
            self.syntax.lines.iter().map(|line| &line.rest).chain(self.controls.iter().map(|one| &one.text));
        texts.chain(sections).any(|text| text.contains("$PROJECT") || text.contains("${PROJECT}"))
    }

    pub fn control_count(&self) -> usize {
        self.controls.len()
    }

    /// What the main run saw, given what the run for a control did.
    pub fn controlled(&self, seen: Observation, index: usize, control: Observation) -> Observation {
        let Control { word, name, text, .. } = &self.controls[index];
        let case = format!("with {name}={text}");
        match control.outcome {
            Outcome::Value(measured) => seen.control(&case, word, &measured),
            _ => Observation { outcome: Outcome::Unmeasured, notes: control.notes, inventory: None }
                .citing("control", format!("this was the run {case}")),
        }
    }
}

/// The first line is the question. The rest say why, but for `relied on: PATH` and `believed WORD: CLAIM`.
fn check_of(id: &str, header: &[String]) -> Option<Check> {
    let (question, rest) = header.split_first()?;
    let (mut check, mut why) = (Check::fact(id, question), Vec::new());
    for line in rest {
        match (
            line.strip_prefix("relied on: "),
            line.strip_prefix("believed ").and_then(|rest| rest.split_once(": ")),
        ) {
            (Some(source), _) => check = check.relied_on(source),
            (_, Some((value, claim))) => check = check.believed(value, claim),
            _ => why.push(line.as_str()),
        }
    }
    Some(check.why(&why.join(" ")))
}

fn let_name(line: &Line) -> Option<&str> {
    Some(line.rest.split_once('=')?.0.trim_end()).filter(|_| line.verb == "let")
}

fn condition_of(action: &Action) -> Option<&Condition> {
    match action {
        Action::Wait(condition) | Action::Value(_, Some(condition)) => Some(condition),
        _ => None,
    }
}

/// The steps of which one must have come earlier.
fn verbs_before(action: &Action) -> &'static [&'static str] {
    match (action, condition_of(action)) {
        (Action::Send(_) | Action::Close, _) => &["start"],
        (Action::Signal(_), _) => &["start", "open"],
        (Action::Submit(_) | Action::Paste(_) | Action::Key(_), _)
        | (_, Some(Condition::Screen(_) | Condition::Title(_) | Condition::Ready | Condition::Working)) => {
            &["open"]
        }
        (_, Some(Condition::Printed(..) | Condition::Json(_) | Condition::Each(_))) => &["run", "start"],
        (_, Some(_)) => &["run", "start", "open"],
        _ => &[],
    }
}

fn part_for(action: &Action) -> Option<&'static str> {
    match (action, condition_of(action)) {
        (Action::Submit(_), _) | (_, Some(Condition::Ready | Condition::Working)) => Some(TerminalUi::NAME),
        (_, Some(Condition::TurnEnd)) => Some(SessionStore::NAME),
        _ => None,
    }
}
