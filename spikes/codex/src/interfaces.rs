//! The ways to drive Codex, and its words on each for how a turn goes.

use std::process::Command;

use anyhow::{Context, Result};
use pinspike_lab::{Lab, Spike};
use pinspike_rig::model::Client;
use pinspike_rig::pipe::Pipe;
use pinspike_spikes_common::interface::{
    Cli, Connection, Event, Interface, Interfaces, Mark, close_pipe, opening_words,
};
use pinspike_spikes_common::on_screen::OnScreen;
use pinspike_spikes_common::{faults, seen};
use serde_json::{Value, json};

use crate::app_server::Server;
use crate::client::CodexClient;
use crate::rollout::{self, text};
use crate::seen::SEEN;

pub static INTERFACES: Interfaces = Interfaces {
    all: &[
        Interface {
            id: "terminal",
            title: "the terminal UI",
            sends_json: false,
            open: |lab, cli| OnScreen { read_line, settle: wait_stored }.open(lab, cli()),
            open_attended: None,
        },
        Interface {
            id: "exec",
            title: "`exec --json`",
            sends_json: true,
            open: |lab, cli| Ok(Box::new(Exec { lab, cli, runs: Vec::new() })),
            open_attended: None,
        },
        Interface {
            id: "app-server",
            title: "`app-server`",
            sends_json: true,
            open: |lab, cli| AppServer::open(lab, cli, json!({})),
            open_attended: Some(|lab, cli| {
                AppServer::open(lab, cli, json!({ "approvalPolicy": "on-request", "sandbox": "read-only" }))
            }),
        },
    ],
    recorded,
    turn_off_retries: |cli| {
        set_for_service(cli, "request_max_retries=0");
        set_for_service(cli, "stream_max_retries=0");
    },
    use_service: |cli, url| set_for_service(cli, &format!("base_url=\"{url}/v1\"")),
};

/// On the screen and in `exec --json`, only this tells a retry from an error.
const RETRYING: &str = "Reconnecting...";

fn set_for_service(cli: &mut Command, setting: &str) {
    cli.args(["-c", &format!("model_providers.standin.{setting}")]);
}

/// The checks that are asked of each interface.
pub fn spikes() -> Vec<Spike> {
    faults::spikes(&INTERFACES).into_iter().chain(seen::spikes(&INTERFACES, &SEEN)).collect()
}

/// Waits until the rollout ends the turn. The screen shows an error and `Ready` before then, and a
/// prompt that comes in between joins the failed turn and is never answered.
fn wait_stored(lab: &Lab, prompt: &str) -> Result<()> {
    lab.wait("the rollout to end the turn", || {
        INTERFACES
            .recorded_after(lab, prompt)?
            .iter()
            .any(|event| matches!(event, Event::End(_)))
            .then_some(())
    })
}

fn read_line(line: &str) -> Option<Event> {
    // Some releases show an overload as a warning. Other warnings are not about the turn.
    if line.starts_with("■ ") || line.starts_with("⚠ Selected model") {
        return Some(Event::Error(opening_words(line)));
    }
    if let Some(start) = line.find(RETRYING) {
        return Some(Event::Retry(format!("\"{}\"", line[start..].split(" (").next()?)));
    }
    line.strip_prefix("• ").map(|answer| Event::Answer(answer.into()))
}

/// Each turn is a run of its own, in a new thread.
struct Exec<'lab> {
    lab: &'lab Lab<'lab>,
    cli: Cli<'lab>,
    runs: Vec<Pipe>,
}

impl Connection for Exec<'_> {
    fn submit(&mut self, prompt: &str) -> Result<()> {
        let run = self.lab.start((self.cli)().args(["exec", "--json", prompt]))?;
        run.close();
        self.runs.push(run);
        Ok(())
    }

    fn events(&self) -> Vec<Event> {
        let Some(run) = self.runs.last() else { return Vec::new() };
        // Asked first, so that no message from before the exit is missed.
        let exit = run.exit_status().map(|status| Event::End(format!("exit {status}")));
        Mark::default().messages(run).iter().filter_map(from_exec).chain(exit).collect()
    }

    fn messages(&self) -> Vec<Value> {
        self.runs.iter().flat_map(|run| Mark::default().messages(run)).collect()
    }

    fn close(&mut self) -> Result<i32> {
        close_pipe(self.runs.last().context("no turn was run")?)
    }
}

fn from_exec(message: &Value) -> Option<Event> {
    Some(match text(message, "type") {
        "item.completed" if message["item"]["type"] == "agent_message" => {
            Event::Answer(text(&message["item"], "text").into())
        }
        "error" if text(message, "message").starts_with(RETRYING) => {
            Event::Retry(format!("error \"{}\"", text(message, "message").split(" (").next()?))
        }
        "error" => Event::Error("error".into()),
        "turn.failed" => {
            Event::Error(format!("turn.failed {}", opening_words(text(&message["error"], "message"))))
        }
        "turn.completed" => Event::Note("turn.completed".into()),
        _ => return None,
    })
}

/// All turns are in one thread.
struct AppServer<'lab> {
    lab: &'lab Lab<'lab>,
    server: Server<'lab>,
    thread: String,
    prompt: Option<String>,
    turn_start: Mark,
}

impl AppServer<'_> {
    fn open<'lab>(
        lab: &'lab Lab<'lab>,
        cli: Cli<'lab>,
        settings: Value,
    ) -> Result<Box<dyn Connection + 'lab>> {
        let server = Server::start_from(lab, cli())?;
        let thread = server.thread("thread/start", settings)?;
        Ok(Box::new(AppServer { lab, server, thread, prompt: None, turn_start: Mark::default() }))
    }
}

impl Connection for AppServer<'_> {
    fn submit(&mut self, prompt: &str) -> Result<()> {
        (self.prompt, self.turn_start) = (Some(prompt.to_owned()), Mark::now(self.server.pipe()));
        self.server.submit(&self.thread, prompt)
    }

    fn events(&self) -> Vec<Event> {
        // A subagent's turns are reported too, in its own thread.
        let is_own = |message: &&Value| message["params"]["threadId"] == self.thread;
        self.turn_start
            .messages(self.server.pipe())
            .iter()
            .filter(is_own)
            .filter_map(from_app_server)
            .collect()
    }

    fn messages(&self) -> Vec<Value> {
        Mark::default().messages(self.server.pipe())
    }

    fn grant(&self) {
        let reply = |message: &Value| {
            let result = match message["method"].as_str()?.rsplit('/').next()? {
                "requestApproval" => json!({ "decision": "accept" }),
                "requestUserInput" => {
                    let question = &message["params"]["questions"][0];
                    json!({ "answers": { text(question, "id"): { "answers": [question["options"][0]["label"]] } } })
                }
                _ => return None,
            };
            Some(json!({ "id": message["id"], "result": result }))
        };
        while let Some(reply) = self.server.pipe().take_json(reply) {
            self.server.pipe().send(&reply.to_string());
        }
    }

    fn close(&mut self) -> Result<i32> {
        // It exits at the end of stdin, even if the rollout is behind.
        self.prompt.iter().try_for_each(|prompt| wait_stored(self.lab, prompt))?;
        close_pipe(self.server.pipe())
    }
}

fn from_app_server(message: &Value) -> Option<Event> {
    let params = &message["params"];
    Some(match text(message, "method") {
        "item/completed" if params["item"]["type"] == "agentMessage" => {
            Event::Answer(text(&params["item"], "text").into())
        }
        "error" if params["willRetry"] == true => Event::Retry("error with willRetry".into()),
        "error" => Event::Error("error".into()),
        "turn/completed" => {
            let turn = &params["turn"];
            Event::End(format!(
                "turn/completed {}{}",
                text(turn, "status"),
                code(&turn["error"]["codexErrorInfo"])
            ))
        }
        _ => return None,
    })
}

fn recorded(record: &Value) -> Option<Event> {
    if let Some(item) = rollout::payload(record, "response_item") {
        let said = text(&item["content"][0], "text").to_owned();
        return match text(item, "role") {
            "user" if !CodexClient.is_injected(&said) => Some(Event::Prompt(said)),
            "assistant" => Some(Event::Answer(said)),
            _ => None,
        };
    }
    let event = rollout::payload(record, "event_msg")?;
    Some(match text(event, "type") {
        "error" => Event::Error(format!("error{}", code(&event["codex_error_info"]))),
        end @ ("task_complete" | "turn_aborted") => Event::End(match &event["error"] {
            Value::Null => format!("{end} with no error"),
            error => format!("{end} with error{}", code(&error["codex_error_info"])),
        }),
        _ => return None,
    })
}

/// An error's code, to follow other words. It is a name, or an object whose one key is the name and
/// whose value holds an HTTP status.
fn code(info: &Value) -> String {
    match info.as_object().and_then(|info| info.iter().next()) {
        Some((name, details)) => {
            let status = details.as_object().and_then(|details| details.values().find_map(Value::as_u64));
            status.map_or(format!(" ({name})"), |status| format!(" ({name} {status})"))
        }
        None => info.as_str().map(|name| format!(" ({name})")).unwrap_or_default(),
    }
}
