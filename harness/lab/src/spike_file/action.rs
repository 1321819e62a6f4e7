//! What a line means, given the values so far. Reading a file and playing it both come here.

use pinspike_kit::mistakes::did_you_mean;
use pinspike_rig::pipe::{Signal, Stream};

use super::pattern::{JsonPattern, TextPattern};
use super::syntax::{Line, first_word};
use super::variables::{Bound, Variables, is_name, whole_name};

const VERBS: [&str; 16] = [
    "run", "start", "open", "send", "submit", "paste", "key", "signal", "close", "release", "let", "env",
    "cd", "wait", "value", "control",
];
const CONDITIONS: [&str; 13] = [
    "screen", "title", "stdout", "stderr", "request", "json", "each", "exit", "file", "ready", "working",
    "held", "turn-end",
];
const KEYS: [(&str, &str); 15] = [
    ("enter", "\r"),
    ("esc", "\x1b"),
    ("tab", "\t"),
    ("shift-tab", "\x1b[Z"),
    ("space", " "),
    ("backspace", "\x7f"),
    ("delete", "\x1b[3~"),
    ("up", "\x1b[A"),
    ("down", "\x1b[B"),
    ("right", "\x1b[C"),
    ("left", "\x1b[D"),
    ("home", "\x1b[H"),
    ("end", "\x1b[F"),
    ("page-up", "\x1b[5~"),
    ("page-down", "\x1b[6~"),
];
const SIGNALS: [(&str, Signal); 7] = [
    ("INT", Signal::INT),
    ("TERM", Signal::TERM),
    ("HUP", Signal::HUP),
    ("QUIT", Signal::QUIT),
    ("KILL", Signal::KILL),
    ("USR1", Signal::USR1),
    ("USR2", Signal::USR2),
];

#[derive(Debug)]
pub enum Action {
    Run(Vec<String>),
    Start(Vec<String>),
    Open(Vec<String>),
    Send(String),
    Submit(String),
    Paste(String),
    Key(String),
    Signal(Signal),
    Close,
    Release,
    Let(String, Bound),
    Env(String, String),
    Cd(String),
    Wait(Condition),
    /// The word is not filled in yet, since the condition may capture. With none, it is `otherwise`.
    Value(String, Option<Condition>),
}

#[derive(Debug)]
pub enum Condition {
    Screen(TextPattern),
    Title(TextPattern),
    Printed(Stream, TextPattern),
    Request(TextPattern),
    Json(JsonPattern),
    Each(JsonPattern),
    /// As a JSON pattern, it can be a number or capture one.
    Exit(JsonPattern),
    File(String),
    Ready,
    Working,
    Held,
    TurnEnd,
}

/// `control WORD with NAME=TEXT`.
#[derive(Debug, Clone)]
pub struct Control {
    pub line: usize,
    pub word: String,
    pub name: String,
    pub text: String,
}

impl Control {
    pub fn parse(line: &Line) -> Result<Self, String> {
        let form = "control WORD with NAME=TEXT";
        let (word, setting) = line.rest.split_once(" with ").ok_or_else(|| write_it(form))?;
        let (name, text) = setting_in(setting.trim_start(), form)?;
        Ok(Self { line: line.number, word: word.trim_end().to_owned(), name, text: text.to_owned() })
    }
}

fn write_it(form: &str) -> String {
    format!("write it as `{form}`")
}

fn unknown(what: &str, word: &str, known: &[&str]) -> String {
    format!("there is no {what} `{word}`; there are: {}{}", known.join(", "), did_you_mean(word, known))
}

fn setting_in<'a>(text: &'a str, form: &str) -> Result<(String, &'a str), String> {
    let setting = text.split_once('=').map(|(name, text)| (name.trim_end().to_owned(), text.trim_start()));
    setting
        .filter(|(name, _)| is_name(name))
        .ok_or_else(|| write_it(form) + ", with a name of letters, digits and `_`")
}

/// What follows a word that takes `argument`, or takes nothing if that is empty.
fn argument_of<'a>(word: &str, rest: &'a str, argument: &str) -> Result<&'a str, String> {
    if rest.is_empty() == argument.is_empty() {
        Ok(rest)
    } else {
        Err(write_it(format!("{word} {argument}").trim_end()))
    }
}

impl Action {
    pub fn parse(Line { verb, rest, .. }: &Line, variables: &Variables) -> Result<Self, String> {
        let argument = |name| argument_of(verb, rest, name);
        let text = |name| variables.text(argument(name)?);
        let command = || {
            Some(variables.words(rest)?)
                .filter(|words| !words.is_empty())
                .ok_or_else(|| write_it(&format!("{verb} COMMAND")))
        };
        Ok(match verb.as_str() {
            "run" => Self::Run(command()?),
            "start" => Self::Start(command()?),
            "open" => Self::Open(command()?),
            "send" if rest.starts_with(['{', '[']) => Self::Send(variables.json(rest, false)?),
            "send" => Self::Send(variables.text(rest)?),
            "submit" => Self::Submit(text("TEXT")?),
            "paste" => Self::Paste(text("TEXT")?),
            "key" => Self::Key(key(&text("NAME")?)?),
            "signal" => Self::Signal(signal(&text("NAME")?)?),
            "close" => argument("").map(|_| Self::Close)?,
            "release" => argument("").map(|_| Self::Release)?,
            "let" => setting_in(rest, "let NAME=TEXT")
                .and_then(|(name, text)| Ok(Self::Let(name, variables.bind(text)?)))?,
            "env" => setting_in(rest, "env NAME=TEXT")
                .and_then(|(name, text)| Ok(Self::Env(name, variables.text(text)?)))?,
            "cd" => Self::Cd(text("FOLDER")?),
            "wait" => Self::Wait(Condition::parse(argument("CONDITION")?, variables)?),
            "value" => match (rest.split_once(" if "), rest.strip_suffix(" otherwise")) {
                (Some((word, condition)), _) => Self::Value(
                    word.trim_end().to_owned(),
                    Some(Condition::parse(condition.trim_start(), variables)?),
                ),
                (_, Some(word)) => Self::Value(word.trim_end().to_owned(), None),
                _ => return Err(write_it("value WORD if CONDITION") + " or `value WORD otherwise`"),
            },
            "sleep" | "pause" => {
                return Err("there is no sleep; `wait` for the thing that the time is for".into());
            }
            _ if verb.starts_with("--") => {
                return Err("start a section with `-- NAME --`, at the left margin".into());
            }
            _ => return Err(unknown("step", verb, &VERBS)),
        })
    }
}

fn key(name: &str) -> Result<String, String> {
    let lower = name.to_ascii_lowercase();
    match (KEYS.iter().find(|(known, _)| *known == lower), lower.strip_prefix("ctrl-").map(str::as_bytes)) {
        _ if name.chars().count() == 1 => Ok(name.to_owned()),
        (Some((_, bytes)), _) => Ok((*bytes).to_owned()),
        (_, Some(&[letter @ b'a'..=b'z'])) => Ok(char::from(letter - b'a' + 1).into()),
        _ => Err(unknown(
            "key",
            name,
            &[&["any one character", "ctrl-a to ctrl-z"][..], &KEYS.map(|(name, _)| name)].concat(),
        )),
    }
}

fn signal(name: &str) -> Result<Signal, String> {
    let upper = name.to_ascii_uppercase();
    let found = SIGNALS.iter().find(|(known, _)| *known == upper.trim_start_matches("SIG"));
    found.map(|(_, signal)| *signal).ok_or_else(|| unknown("signal", name, &SIGNALS.map(|(name, _)| name)))
}

impl Condition {
    fn parse(text: &str, variables: &Variables) -> Result<Self, String> {
        let (word, rest) = first_word(text);
        let argument = |name| argument_of(word, rest, name);
        let pattern = || TextPattern::parse(argument("TEXT")?, variables);
        let bare = |condition| argument("").map(|_| condition);
        match word {
            "screen" => pattern().map(Self::Screen),
            "title" => pattern().map(Self::Title),
            "stdout" => Ok(Self::Printed(Stream::Stdout, pattern()?)),
            "stderr" => Ok(Self::Printed(Stream::Stderr, pattern()?)),
            "request" => pattern().map(Self::Request),
            "json" => JsonPattern::parse(argument("PATTERN")?, variables).map(Self::Json),
            "each" => JsonPattern::parse(argument("PATTERN")?, variables).map(Self::Each),
            "exit" if whole_name(rest).is_some() => {
                JsonPattern::parse(&format!("\"{rest}\""), variables).map(Self::Exit)
            }
            "exit" => match rest.parse::<u8>() {
                Ok(status) => Ok(Self::Exit(JsonPattern::Equal(Bound::Captured(status.into())))),
                Err(_) => {
                    Err(write_it("exit N") + ", with a status from 0 to 255, or `exit $name` to capture it")
                }
            },
            "file" => variables.text(argument("PATH")?).map(Self::File),
            "ready" => bare(Self::Ready),
            "working" => bare(Self::Working),
            "held" => bare(Self::Held),
            "turn-end" => bare(Self::TurnEnd),
            _ => Err(unknown("condition", word, &CONDITIONS)),
        }
    }

    /// The names that it sets when it holds.
    pub fn names(&self) -> Vec<String> {
        match self {
            Self::Screen(text) | Self::Title(text) | Self::Printed(_, text) | Self::Request(text) => {
                text.names.clone()
            }
            Self::Json(shape) | Self::Each(shape) | Self::Exit(shape) => shape.names(),
            _ => Vec::new(),
        }
    }
}
