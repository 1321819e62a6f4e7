//! Hook payloads, as Claude Code writes them.

use pinspike_contract::HookOperation::{Edit, None as NoTool, Other, Read, Shell};
use pinspike_contract::{Error, HookCall, Hooks, Result};
use pinspike_kit::hook::Payload;

use crate::ClaudeCode;

impl Hooks for ClaudeCode {
    fn parse(&self, payload: &[u8]) -> Result<HookCall> {
        let payload = Payload::parse(payload)?;
        match payload.tool() {
            Some("Write" | "Edit" | "MultiEdit") => edit(payload, "file_path"),
            Some("NotebookEdit") => edit(payload, "notebook_path"),
            Some("Read" | "Glob" | "Grep") => Ok(payload.touching(Read, Vec::new(), Vec::new())),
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
    if path.trim().is_empty() {
        return Err(Error::invalid("stdin", None, format!("`tool_input.{key}` names no file")));
    }
    Ok(payload.touching(Edit, vec![path.into()], Vec::new()))
}
