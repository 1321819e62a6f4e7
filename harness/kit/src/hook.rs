//! The hook payload and the denial that several CLIs have in common.

use std::collections::HashSet;
use std::path::{Component, Path, PathBuf};

use serde::Deserialize;
use serde_json::{Value, json};

use crate::edit::follow_links;
use crate::mistakes::json_error;
use crate::surrogates::from_json;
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
        let payload: Self = from_json(bytes).map_err(|error| json_error(SOURCE, &error))?;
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
        let (edits, deletes) = Default::default();
        HookCall { event: self.hook_event_name, operation, edits, deletes, gateable: false, cwd: self.cwd }
    }

    /// The call, when it changes these files and no others. Each is listed by its plain name, and
    /// then by its real one if a symlink leads elsewhere.
    pub fn touching(self, operation: HookOperation, edits: &[&str], deletes: &[&str]) -> Result<HookCall> {
        let list = |paths: &[&str], follow: bool| {
            let (mut listed, mut seen) = (Vec::new(), HashSet::new());
            for path in paths {
                let plain = plain(path)?;
                let real = self.cwd.as_deref().and_then(|cwd| behind_links(cwd, &plain, follow));
                listed.extend([plain].into_iter().chain(real).filter(|path| seen.insert(path.clone())));
            }
            Ok(listed)
        };
        let (edits, deletes) = (list(edits, true)?, list(deletes, false)?);
        Ok(HookCall { edits, deletes, gateable: true, ..self.opaque(operation) })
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

/// `path` without `.`, `..` and spare slashes. The CLIs work these out from the text alone, even
/// where a symlink comes before a `..`.
fn plain(path: &str) -> Result<PathBuf> {
    let mut plain = PathBuf::new();
    for part in Path::new(path).components() {
        match part {
            Component::CurDir => {}
            Component::ParentDir if plain.file_name().is_some() || plain.has_root() => _ = plain.pop(),
            other => plain.push(other),
        }
    }
    if plain.file_name().is_none() || path.contains('\0') {
        return Err(Error::invalid(SOURCE, None, format!("the path {path:?} names no file")));
    }
    Ok(plain)
}

/// Where `path` really is, if symlinks below `cwd` or beside it make that another place. A link
/// that is itself deleted is not followed.
fn behind_links(cwd: &Path, path: &Path, follow: bool) -> Option<PathBuf> {
    let real_cwd = cwd.canonicalize().ok()?;
    let named = plain(real_cwd.join(path.strip_prefix(cwd).unwrap_or(path)).to_str()?).ok()?;
    let last = if follow { follow_links(&named) } else { named.clone() };
    let real = |folder: &Path| Some(folder.canonicalize().ok()?.join(last.strip_prefix(folder).ok()?));
    last.ancestors().skip(1).find_map(real).filter(|real| *real != named)
}
