//! The ways to drive Claude Code, and its words on each for how a turn goes.

use anyhow::Result;
use pinspike_lab::{Lab, Spike};
use pinspike_rig::pipe::Pipe;
use pinspike_spikes_common::interface::{
    Cli, Connection, Event, Interface, Interfaces, Mark, close_pipe, opening_words,
};
use pinspike_spikes_common::on_screen::OnScreen;
use pinspike_spikes_common::{faults, seen};
use serde_json::{Value, json};

use crate::screen::{ALLOW_TOOLS, ASK};
use crate::seen::SEEN;

pub static INTERFACES: Interfaces = Interfaces {
    all: &[
        Interface {
            id: "terminal",
            title: "the terminal UI",
            sends_json: false,
            open: |lab, cli| OnScreen { read_line, settle: |_, _| Ok(()) }.open(lab, cli()),
            open_attended: None,
        },
        Interface {
            id: "stream-json",
            title: "stream-json",
            sends_json: true,
            open: |lab, cli| StreamJson::open(lab, cli, &[ALLOW_TOOLS]),
            open_attended: Some(|lab, cli| {
                StreamJson::open(lab, cli, &["--permission-prompt-tool=stdio", "--include-partial-messages"])
            }),
        },
    ],
    recorded,
    turn_off_retries: |cli| {
        cli.env("CLAUDE_CODE_MAX_RETRIES", "0");
    },
    use_service: |cli, url| {
        cli.env("ANTHROPIC_BASE_URL", url);
    },
};

/// The checks that are asked of each interface.
pub fn spikes() -> Vec<Spike> {
    faults::spikes(&INTERFACES).into_iter().chain(seen::spikes(&INTERFACES, &SEEN)).collect()
}

/// Earlier releases mark an error as they do an answer, or hang it under the prompt.
fn read_line(line: &str) -> Option<Event> {
    if line.contains("Retrying") {
        return Some(Event::Retry("\"Retrying\"".into()));
    }
    let said = line.strip_prefix(['●', '⏺', '∷']).or_else(|| line.strip_prefix("  ⎿"))?.trim();
    let is_error = line.starts_with('∷')
        || ["API Error", "Context limit", "too long"].iter().any(|sign| said.contains(sign));
    Some(if is_error { Event::Error(opening_words(said)) } else { Event::Answer(said.into()) })
}

/// All turns are in one session.
struct StreamJson {
    pipe: Pipe,
    turn_start: Mark,
}

impl StreamJson {
    fn open<'lab>(
        lab: &'lab Lab<'lab>,
        cli: Cli<'lab>,
        options: &[&str],
    ) -> Result<Box<dyn Connection + 'lab>> {
        let formats = ["--print", "--verbose", "--input-format=stream-json", "--output-format=stream-json"];
        let pipe = lab.start(cli().args(formats).arg(ASK).args(options))?;
        Ok(Box::new(Self { pipe, turn_start: Mark::default() }))
    }
}

impl Connection for StreamJson {
    fn submit(&mut self, prompt: &str) -> Result<()> {
        self.turn_start = Mark::now(&self.pipe);
        self.pipe
            .send(&json!({ "type": "user", "message": { "role": "user", "content": prompt } }).to_string());
        Ok(())
    }

    fn events(&self) -> Vec<Event> {
        self.turn_start.messages(&self.pipe).iter().filter_map(from_stream).collect()
    }

    fn messages(&self) -> Vec<Value> {
        Mark::default().messages(&self.pipe)
    }

    fn grant(&self) {
        let asks =
            |message: &Value| (message["request"]["subtype"] == "can_use_tool").then(|| message.clone());
        while let Some(mut asked) = self.pipe.take_json(asks) {
            let mut input = asked["request"]["input"].take();
            if let Some(question) = input["questions"].get(0).cloned() {
                input["answers"][question["question"].as_str().unwrap_or_default()] =
                    question["options"][0]["label"].clone();
            }
            let allow = json!({ "behavior": "allow", "updatedInput": input });
            let response =
                json!({ "subtype": "success", "request_id": asked["request_id"], "response": allow });
            self.pipe.send(&json!({ "type": "control_response", "response": response }).to_string());
        }
    }

    fn close(&mut self) -> Result<i32> {
        close_pipe(&self.pipe)
    }
}

fn from_stream(message: &Value) -> Option<Event> {
    Some(match (message["type"].as_str()?, message["subtype"].as_str().unwrap_or_default()) {
        ("assistant", _) => from_assistant(message, &["error"]),
        ("system", "api_retry") => Event::Retry(format!("api_retry{}", fields(message, &["max_retries"]))),
        ("system", compacted @ "compact_boundary") => Event::Retry(compacted.into()),
        ("result", subtype) => Event::End(format!(
            "result {subtype}{}",
            fields(message, &["is_error", "api_error_status", "terminal_reason"])
        )),
        _ => return None,
    })
}

fn recorded(record: &Value) -> Option<Event> {
    Some(match (record["type"].as_str()?, record["subtype"].as_str().unwrap_or_default()) {
        ("user", _) if record["isCompactSummary"] != true && record["isMeta"] != true => {
            Event::Prompt(record["message"]["content"].as_str()?.into())
        }
        ("assistant", _) => from_assistant(record, &["isApiErrorMessage", "error"]),
        ("system", retry @ "api_error") => Event::Retry(retry.into()),
        ("system", end @ "turn_duration") => Event::End(end.into()),
        _ => return None,
    })
}

/// An error comes as an assistant's message too. `signs` are the keys that may give it away.
fn from_assistant(entry: &Value, signs: &[&str]) -> Event {
    let message = &entry["message"];
    match message["model"].as_str() {
        Some(model @ "<synthetic>") => Event::Error(format!("assistant {model}{}", fields(entry, signs))),
        _ => Event::Answer(message["content"][0]["text"].as_str().unwrap_or_default().into()),
    }
}

/// Those of `keys` that are set, to follow other words. A flag is given by its name alone.
fn fields(message: &Value, keys: &[&str]) -> String {
    let set = Vec::from_iter(keys.iter().filter_map(|key| match &message[key] {
        Value::Null | Value::Bool(false) => None,
        Value::Bool(true) => Some((*key).to_owned()),
        Value::String(word) => Some(format!("{key}={word}")),
        other => Some(format!("{key}={other}")),
    }));
    if set.is_empty() { String::new() } else { format!(" ({})", set.join(" ")) }
}
