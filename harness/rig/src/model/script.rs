//! A script as users write it, in TOML.

use std::fmt;
use std::path::Path;

use pinspike_contract::Error;
use pinspike_kit::text::line_at;
use serde::de::value::MapAccessDeserializer;
use serde::de::{self, IntoDeserializer, MapAccess, Visitor};
use serde::{Deserialize, Deserializer};
use serde_json::{Map, Value};

use super::step::{Action, Fault, Step, ToolCall};

#[derive(Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Script {
    /// Milliseconds before each delta, for the turns that set none.
    pub pace: Option<Milliseconds>,
    #[serde(default, rename = "turn")]
    pub turns: Vec<ScriptedTurn>,
}

#[derive(Debug, PartialEq, Eq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ScriptedTurn {
    /// Text that the prompt must contain. Left out, any prompt will do.
    #[serde(default)]
    pub when: String,
    pub pace: Option<Milliseconds>,
    pub steps: Vec<Step>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(try_from = "Value")]
pub struct Milliseconds(pub u64);

impl TryFrom<Value> for Milliseconds {
    type Error = &'static str;

    fn try_from(value: Value) -> Result<Self, Self::Error> {
        value.as_u64().map(Self).ok_or("expected a whole number of milliseconds, such as 50")
    }
}

impl Script {
    /// `source` names the text in an error.
    pub fn parse(text: &str, source: &Path) -> Result<Self, Error> {
        toml_edit::de::from_str(text).map_err(|error| {
            Error::invalid(source, error.span().map(|span| line_at(text, span.start)), error.message())
        })
    }
}

/// A step is a word, or a table with one key that names it. Some take an option beside that key.
impl<'de> Deserialize<'de> for Step {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(StepVisitor)
    }
}

struct StepVisitor;

impl<'de> Visitor<'de> for StepVisitor {
    type Value = Step;

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(r#"a step, such as "hold" or { say = "…" }"#)
    }

    fn visit_str<E: de::Error>(self, word: &str) -> Result<Step, E> {
        Spelling::deserialize(word.into_deserializer()).map(Step::from)
    }

    fn visit_map<A: MapAccess<'de>>(self, table: A) -> Result<Step, A::Error> {
        read_step(Map::deserialize(MapAccessDeserializer::new(table))?).map_err(de::Error::custom)
    }
}

fn read_step(mut table: Map<String, Value>) -> serde_json::Result<Step> {
    let mistake = |message: &str| Err(de::Error::custom(message));
    let (times, background) = (table.remove("times"), table.remove("background"));
    if table.len() != 1 {
        return mistake("a step does one thing: give it one key, such as `say` or `fail`");
    }
    // An empty table is another spelling of a step that is one word.
    for word in ["hold", "drop"] {
        if let Some(value) = table.get_mut(word).filter(|value| value.as_object().is_some_and(Map::is_empty))
        {
            *value = Value::Null;
        }
    }
    let mut step = Step::from(Spelling::deserialize(Value::Object(table))?);
    match (&mut step, times, background) {
        (Step::Do(Action::Ask { options, .. }), ..) if !(2..=4).contains(&options.len()) => {
            return mistake("a question has 2 to 4 options");
        }
        (_, None, None) => {}
        (Step::Fail(_, times), Some(given), None) => *times = Some(serde_json::from_value(given)?),
        (Step::Do(Action::Subagent { background, .. }), None, Some(given)) => {
            *background = serde_json::from_value(given)?;
        }
        _ => return mistake("`times` goes only with `fail`, and `background` only with `subagent`"),
    }
    Ok(step)
}

#[derive(Deserialize)]
#[serde(rename_all = "lowercase", deny_unknown_fields)]
enum Spelling {
    Say(String),
    Think(String),
    Shell(String),
    Patch(String),
    Write {
        path: String,
        content: String,
    },
    Subagent(String),
    Ask {
        question: String,
        options: Vec<String>,
    },
    Mcp {
        server: String,
        tool: String,
        #[serde(default)]
        input: Map<String, Value>,
    },
    Call(ToolCall),
    Output(Map<String, Value>),
    Hold,
    Drop,
    Fail(Fault),
}

impl From<Spelling> for Step {
    fn from(spelling: Spelling) -> Self {
        match spelling {
            Spelling::Say(text) => Self::Say(text),
            Spelling::Think(summary) => Self::Think(summary),
            Spelling::Shell(command) => Self::shell(command),
            Spelling::Patch(patch) => Self::patch(patch),
            Spelling::Write { path, content } => Self::write(path, content),
            Spelling::Subagent(prompt) => Self::subagent(prompt),
            Spelling::Ask { question, options } => Self::ask(question, options),
            Spelling::Mcp { server, tool, input } => Self::mcp(server, tool, input.into()),
            Spelling::Call(call) => Self::call(call),
            Spelling::Output(fields) => Self::Output(fields.into()),
            Spelling::Hold => Self::Hold,
            Spelling::Drop => Self::Drop,
            Spelling::Fail(fault) => Self::fail(fault),
        }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn steps(text: &str) -> Result<Vec<Step>, String> {
        let script = Script::parse(text, Path::new("s.toml")).map_err(|error| error.to_string())?;
        Ok(script.turns.into_iter().flat_map(|turn| turn.steps).collect())
    }

    #[test]
    fn reads_steps_however_the_file_was_saved() {
        let expected = Ok(vec![Step::shell("ls"), Step::Hold, Step::fail_times(Fault::RateLimit, 2)]);
        let inline = "\u{feff}[[turn]] # mine\r\nsteps = [{ shell = 'ls' }, 'hold', { fail = 'rate-limit', times = 2 }]\r\n";
        let tables = "[[turn]]\n[[turn.steps]]\nshell = 'ls'\n[[turn.steps]]\nhold = {}\n[[turn.steps]]\ntimes = 2\nfail = 'rate-limit'";
        assert_eq!(steps(inline), expected);
        assert_eq!(steps(tables), expected);
    }

    #[test]
    fn reads_the_steps_that_hide_a_raw_call() {
        let text = "[[turn]]\nsteps = [{ subagent = 'go', background = true }, { mcp = { server = 's', tool = 't' } },
            { ask = { question = 'Which?', options = ['a', 'b'] } }, { output = { n = 1 } }]";
        let expected = vec![
            Step::Do(Action::Subagent { prompt: "go".into(), background: true }),
            Step::mcp("s", "t", json!({})),
            Step::ask("Which?", ["a", "b"]),
            Step::Output(json!({"n": 1})),
        ];
        assert_eq!(steps(text), Ok(expected));
    }

    #[test]
    fn a_mistake_names_its_line() {
        for (step, message) in [
            ("{ shel = 'ls' }", "unknown variant `shel`"),
            ("'wait'", "unknown variant `wait`"),
            ("{ fail = 'slow' }", "unknown variant `slow`, expected one of `rate-limit`"),
            ("{ fail = 'overloaded', times = 0 }", "invalid value: integer `0`"),
            ("{ say = 'a', times = 2 }", "`times` goes only with `fail`"),
            ("{ say = 'a', shell = 'b' }", "a step does one thing"),
            ("{ ask = { question = 'a', options = ['b'] } }", "a question has 2 to 4 options"),
        ] {
            let error = steps(&format!("[[turn]]\nsteps = [\n  {{ say = 'a' }},\n  {step},\n]")).unwrap_err();
            assert!(error.starts_with(&format!("s.toml:4: {message}")), "{error}");
        }
        assert!(
            steps("\npace = '1s'").unwrap_err().starts_with("s.toml:2: expected a whole number of milli")
        );
    }
}
