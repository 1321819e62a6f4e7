//! Hook payloads, as Codex writes them.

mod patch;

use std::path::Path;

use pinspike_contract::{Error, HookCall, HookOperation, Hooks, Result};
use pinspike_kit::hook::Payload;
use regex::Regex;

use crate::Codex;

impl Hooks for Codex {
    fn parse(&self, payload: &[u8]) -> Result<HookCall> {
        let payload = Payload::parse(payload)?;
        match payload.tool() {
            Some("apply_patch") => {
                let patch = payload.input("command")?.to_owned();
                let (edits, deletes) = patch::touched(&patch)?;
                payload.touching(HookOperation::Edit, &edits, &deletes)
            }
            Some("Bash") => shell(payload),
            Some(_) => Ok(payload.opaque(HookOperation::Other)),
            None => Ok(payload.opaque(HookOperation::None)),
        }
    }

    fn deny(&self, payload: &[u8], reason: &str) -> Result<serde_json::Value> {
        Payload::parse(payload)?.denial(reason)
    }
}

/// `apply_patch` with a heredoc and nothing after it, alone or after a `cd` to a plain name.
const PATCH_COMMAND: &str = r#"(?sx) \A \s* (?: cd \ + (?<folder> [\w./][\w./-]* ) \ * && \ * )?
    apply_?patch \ * << \ * (?<quote> ['"]? ) \w+ ['"]? \ * \n (?<patch> .* ) \n \w+ \s* \z"#;

/// Codex applies a patch in a shell command too, so its paths are listed. The call is still not
/// gateable: the payload leaves out the folder in which the command runs.
fn shell(payload: Payload) -> Result<HookCall> {
    let command = payload.input("command").unwrap_or_default().to_owned();
    if !(["apply_patch", "applypatch"].iter().any(|name| command.contains(name)) && patch::is_in(&command)) {
        return Ok(payload.opaque(HookOperation::Shell));
    }
    let unclear =
        || Error::invalid("stdin", None, "the shell may change this patch's paths; use the apply_patch tool");
    let parts = Regex::new(PATCH_COMMAND).expect("valid").captures(&command).ok_or_else(unclear)?;
    let (edits, deletes) = patch::touched(&parts["patch"])?;
    let is_expanded = |path: &&str| path.contains(['$', '`', '\\']);
    if parts["quote"].is_empty() && edits.iter().chain(&deletes).any(is_expanded) {
        return Err(unclear());
    }
    let folder = Path::new(parts.name("folder").map_or("", |folder| folder.as_str()));
    let whole = [edits, deletes].map(|paths| Vec::from_iter(paths.iter().map(|path| folder.join(path))));
    let [edits, deletes] =
        whole.each_ref().map(|paths| Vec::from_iter(paths.iter().filter_map(|path| path.to_str())));
    Ok(HookCall { gateable: false, ..payload.touching(HookOperation::Shell, &edits, &deletes)? })
}
