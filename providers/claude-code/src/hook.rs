//! Hook payloads, as Claude Code writes them.

use pinspike_contract::HookOperation::{Edit, None as NoTool, Other, Read, Shell};
use pinspike_contract::{Error, HookCall, Hooks, Result};
use pinspike_kit::hook::Payload;

use crate::{ClaudeCode, prompt};

impl Hooks for ClaudeCode {
    fn parse(&self, payload: &[u8]) -> Result<HookCall> {
        let payload = Payload::parse(payload)?;
        match payload.tool() {
            Some("Write" | "Edit" | "MultiEdit") => edit(payload, "file_path"),
            Some("NotebookEdit") => edit(payload, "notebook_path"),
            Some("Read" | "Glob" | "Grep") => payload.touching(Read, &[], &[]),
            Some("Bash" | "PowerShell" | "Monitor") => Ok(payload.opaque(Shell)),
            Some(_) => Ok(payload.opaque(Other)),
            None => Ok(payload.opaque(NoTool)),
        }
    }

    fn deny(&self, payload: &[u8], reason: &str) -> Result<serde_json::Value> {
        Payload::parse(payload)?.denial(reason)
    }
}

/// Each editing tool changes one file, and none can delete.
fn edit(payload: Payload, key: &str) -> Result<HookCall> {
    let path = payload.input(key)?.to_owned();
    // Claude Code trims a path and expands `~` before it asks a hook. One that still needs either
    // may or may not get it again.
    if path.trim_matches(prompt::is_space) != path || path.split('/').next() == Some("~") {
        let cause =
            format!("`tool_input.{key}` starts with `~` or has white space at an end; write it without");
        return Err(Error::invalid("stdin", None, cause));
    }
    payload.touching(Edit, &[&path], &[])
}
