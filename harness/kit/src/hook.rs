//! The hook payload and the denial that several CLIs have in common.

use std::path::PathBuf;

use serde::Deserialize;
use serde_json::{Value, json};

use crate::mistakes::json_error;
use crate::surrogates::mended;
use pinspike_contract::{Error, HookCall, HookOperation, Refusal, Result};

const SOURCE: &str = "stdin";

/// A denial with a blank reason is taken for a faulty hook, and the call goes ahead.
const DEFAULT_REASON: &str = "Denied by a hook.";

/// What a CLI writes to a hook's stdin.
#[derive(Debug, Deserialize)]
#[serde(expecting = "a hook's payload")]
pub struct Payload {
    hook_event_name: String,
    cwd: Option<PathBuf>,
    tool_name: Option<String>,
    #[serde(default)]
    tool_input: Value,
}

impl Payload {
    /// Reads a payload. One that has a tool's input must name the tool.
    pub fn parse(bytes: &[u8]) -> Result<Self> {
        let bytes = bytes.strip_prefix(crate::edit::block::BOM.as_bytes()).unwrap_or(bytes);
        let payload: Self =
            serde_json::from_slice(&mended(bytes)).map_err(|error| json_error(SOURCE, &error))?;
        let about_a_tool = payload.hook_event_name.contains("ToolUse") || !payload.tool_input.is_null();
        if about_a_tool && payload.tool_name.is_none() {
            return Err(Error::invalid(SOURCE, None, "missing field `tool_name`"));
        }
        Ok(payload)
    }

    /// The tool that the event is about.
    pub fn tool(&self) -> Option<&str> {
        self.tool_name.as_deref()
    }

    /// The string under `key` in the tool's input.
    pub fn input(&self, key: &str) -> Result<&str> {
        let missing = || Error::invalid(SOURCE, None, format!("`tool_input.{key}` must be a string"));
        self.tool_input[key].as_str().ok_or_else(missing)
    }

    /// The call, when the files that it changes cannot be told from the payload.
    pub fn opaque(self, operation: HookOperation) -> HookCall {
        HookCall { gateable: false, ..self.touching(operation, Vec::new(), Vec::new()) }
    }

    /// The call, when it changes these files and no others.
    pub fn touching(self, operation: HookOperation, edits: Vec<PathBuf>, deletes: Vec<PathBuf>) -> HookCall {
        HookCall { event: self.hook_event_name, operation, edits, deletes, gateable: true, cwd: self.cwd }
    }

    /// What a hook prints to stop the call. Each event has its own form and ignores the others.
    pub fn denial(&self, reason: &str) -> Result<Value> {
        let reason = if reason.trim().is_empty() { DEFAULT_REASON } else { reason };
        match self.hook_event_name.as_str() {
            event @ "PreToolUse" => Ok(json!({ "hookSpecificOutput": {
                "hookEventName": event,
                "permissionDecision": "deny",
                "permissionDecisionReason": reason,
            }})),
            event @ "PermissionRequest" => Ok(json!({ "hookSpecificOutput": {
                "hookEventName": event,
                "decision": { "behavior": "deny", "message": reason },
            }})),
            "UserPromptSubmit" => Ok(json!({ "decision": "block", "reason": reason })),
            event => Err(Error::refused(
                Refusal::Unsupported,
                format!(
                    "a {event:?} hook has nothing to stop; deny at PreToolUse, PermissionRequest or UserPromptSubmit"
                ),
            )),
        }
    }
}
