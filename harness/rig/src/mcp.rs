//! The stand-in for an MCP server: this executable behind a shim, with one tool, over stdio.

use std::ffi::OsString;
use std::io::{self, BufRead, Write};
use std::path::{Path, PathBuf};
use std::thread;
use std::time::Duration;

use anyhow::Result;
use clap::Parser;
use serde_json::{Value, json};

use crate::fake::write_shim;

/// The first argument of a run that is to be the server.
pub const ARGUMENT: &str = "__mcp";

/// The server's command, on a room's `PATH`.
pub const COMMAND: &str = "pinspike-mcp";

/// The revisions of the protocol that begin with `initialize`, newest first.
const REVISIONS: [&str; 4] = ["2025-11-25", "2025-06-18", "2025-03-26", "2024-11-05"];

/// A stand-in MCP server over stdio. Its tool `echo` answers with its argument `text`.
#[derive(Parser)]
#[command(name = COMMAND)]
struct Options {
    /// Answer nothing for this many milliseconds
    #[arg(long, value_name = "MS", default_value_t = 0)]
    start_delay: u64,
    /// Answer nothing until this file exists
    #[arg(long, value_name = "FILE")]
    start_after: Option<PathBuf>,
    /// Take this many milliseconds over each tool call
    #[arg(long, value_name = "MS", default_value_t = 0)]
    call_delay: u64,
    /// Answer no tool call until this file exists
    #[arg(long, value_name = "FILE")]
    call_after: Option<PathBuf>,
}

/// Puts the server's command in the folder `bin`.
pub fn install(bin: &Path) -> Result<()> {
    write_shim(&bin.join(COMMAND), &[&std::env::current_exe()?, Path::new(ARGUMENT)])
}

/// Serves until the end of stdin, and returns the exit status.
pub fn serve(arguments: impl Iterator<Item = OsString>) -> Result<i32> {
    let options = &Options::parse_from([COMMAND.into()].into_iter().chain(arguments));
    wait(options.start_delay, options.start_after.as_deref());
    thread::scope(|scope| {
        for line in io::stdin().lock().split(b'\n') {
            match serde_json::from_slice::<Value>(&line?) {
                Err(error) => send(&Value::Null, Err((-32700, error.to_string()))),
                // A notification, or an answer: neither is answered.
                Ok(message) if message["id"].is_null() || message["method"].is_null() => {}
                // A slow call does not hold up the requests behind it.
                Ok(message) if message["method"] == "tools/call" => drop(scope.spawn(move || {
                    wait(options.call_delay, options.call_after.as_deref());
                    send(&message["id"], answer(&message));
                })),
                Ok(message) => send(&message["id"], answer(&message)),
            }
        }
        Ok(0)
    })
}

fn wait(milliseconds: u64, file: Option<&Path>) {
    thread::sleep(Duration::from_millis(milliseconds));
    while file.is_some_and(|file| !file.exists()) {
        thread::sleep(Duration::from_millis(10));
    }
}

/// A result, or a JSON-RPC error's code and message.
type Answer = Result<Value, (i32, String)>;

fn answer(request: &Value) -> Answer {
    let params = &request["params"];
    match request["method"].as_str().unwrap_or_default() {
        "initialize" => {
            let agreed = REVISIONS.into_iter().find(|revision| params["protocolVersion"] == *revision);
            Ok(json!({
                "protocolVersion": agreed.unwrap_or(REVISIONS[0]),
                "capabilities": {"tools": {}},
                "serverInfo": {"name": COMMAND, "version": env!("CARGO_PKG_VERSION")},
            }))
        }
        "ping" => Ok(json!({})),
        "tools/list" => Ok(json!({"tools": [{
            "name": "echo",
            "description": "Answers with the text that it is given.",
            "inputSchema": {"type": "object", "properties": {"text": {"type": "string"}}, "required": ["text"]},
            "annotations": {"readOnlyHint": true},
        }]})),
        "tools/call" if params["name"] == "echo" => {
            let text = params["arguments"]["text"].as_str();
            let content = json!([{"type": "text", "text": text.unwrap_or("`text` must be a string")}]);
            Ok(json!({"content": content, "isError": text.is_none()}))
        }
        "tools/call" => Err((-32602, format!("no tool is named {}", params["name"]))),
        method => Err((-32601, format!("no method is named {method:?}"))),
    }
}

fn send(id: &Value, answer: Answer) {
    let message = match answer {
        Ok(result) => json!({"jsonrpc": "2.0", "id": id, "result": result}),
        Err((code, message)) => {
            json!({"jsonrpc": "2.0", "id": id, "error": {"code": code, "message": message}})
        }
    };
    // A client that has gone has closed stdin too, which ends the server.
    let _ = io::stdout().write_all(format!("{message}\n").as_bytes());
}
