//! Hook payloads, as Codex writes them.

mod patch;

use pinspike_contract::{HookCall, HookOperation, Hooks, Result};
use pinspike_kit::hook::Payload;

use crate::Codex;

impl Hooks for Codex {
    fn parse(&self, payload: &[u8]) -> Result<HookCall> {
        let payload = Payload::parse(payload)?;
        Ok(match payload.tool() {
            Some("apply_patch") => {
                let touched = patch::touched(payload.input("command")?)?;
                payload.touching(HookOperation::Edit, touched.edits, touched.deletes)
            }
            Some("Bash") => payload.opaque(HookOperation::Shell),
            Some(_) => payload.opaque(HookOperation::Other),
            None => payload.opaque(HookOperation::None),
        })
    }

    fn deny(&self, payload: &[u8], reason: &str) -> Result<serde_json::Value> {
        Payload::parse(payload)?.denial(reason)
    }
}
