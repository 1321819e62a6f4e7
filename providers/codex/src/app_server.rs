//! Puts questions to `codex app-server` in a scratch home.

use std::process::Command;

use pinspike_contract::{Error, Installation, Result};
use pinspike_kit::deploy::Scratch;
use pinspike_kit::edit::toml::inline;
use pinspike_kit::process::{Limits, Running};
use serde_json::{Value, json};

use crate::CONFIG;

/// The CLI, to run in `scratch` with this `config`, less all that would use the network.
pub(crate) fn command(cli: &Installation, scratch: &Scratch, mut config: Value) -> Result<Command> {
    for (table, key, off) in [
        ("features", "plugins", json!(false)),
        ("features", "apps", json!(false)),
        ("analytics", "enabled", json!(false)),
        ("skills", "bundled", json!({ "enabled": false })),
    ] {
        if config.get(table).is_none_or(Value::is_object) {
            config[table][key] = off;
        }
    }
    let line = |(key, value): (&String, &Value)| format!("{} = {}\n", json!(key), inline(value));
    scratch.write(CONFIG, &config.as_object().into_iter().flatten().map(line).collect::<String>())?;
    Ok(scratch.command(cli, &["OPENAI_", "CODEX_SQLITE"]))
}

/// The reply to each request, which is a method and its parameters.
pub(crate) fn ask<const N: usize>(
    cli: &Installation,
    scratch: &Scratch,
    config: Value,
    requests: [(&str, Value); N],
) -> Result<[Value; N]> {
    const FIRST_ID: usize = 2;
    let mut server = Running::start(command(cli, scratch, config)?.arg("app-server"), Limits::of(cli))?;
    let client = json!({ "name": "pinspike", "version": env!("CARGO_PKG_VERSION") });
    let opening = [
        json!({ "id": 1, "method": "initialize", "params": { "clientInfo": client } }),
        json!({ "method": "initialized" }),
    ];
    let requests = requests.iter().zip(FIRST_ID..);
    let requests =
        requests.map(|((method, params), id)| json!({ "id": id, "method": method, "params": params }));
    opening.into_iter().chain(requests).for_each(|message| server.write(format!("{message}\n").as_bytes()));

    let mut replies = [const { Value::Null }; N];
    while replies.contains(&Value::Null) {
        let line = server.next_line()?.ok_or_else(|| Error::program("codex app-server", "did not answer"))?;
        let reply: Value = serde_json::from_str(&line).unwrap_or_default();
        if let Some(index) = (0..N).find(|index| reply["id"] == FIRST_ID + index) {
            replies[index] = reply;
        }
    }
    Ok(replies)
}
