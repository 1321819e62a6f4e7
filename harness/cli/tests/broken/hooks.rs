//! Flaws in hook payloads and denials.

use pinspike_contract::{HookCall, HookOperation};
use serde_json::json;

use crate::flawed::Flaw;

pub fn flaws() -> Vec<Flaw> {
    vec![
        Flaw {
            hook: |sound, payload| {
                let mut call = sound.parse(payload)?;
                call.edits.pop();
                Ok(call)
            },
            also: &[("hooks.paths-agree", "expected")],
            ..Flaw::of("hooks.paths", "misses-the-last-path", "expected")
        },
        Flaw {
            hook: |sound, payload| {
                let call = sound.parse(payload)?;
                Ok(HookCall { gateable: call.gateable || call.operation == HookOperation::Shell, ..call })
            },
            ..Flaw::of("hooks.paths", "takes-a-command-for-harmless", "reported as gateable")
        },
        Flaw {
            hook: |sound, payload| {
                let call = sound.parse(payload)?;
                Ok(HookCall { edits: call.edits.into_iter().take(1).collect(), ..call })
            },
            ..Flaw::of("hooks.spellings", "does-not-follow-links", "/real/")
        },
        Flaw {
            hook: |sound, payload| {
                let (mut call, text) = (sound.parse(payload)?, String::from_utf8_lossy(payload));
                if text.contains("/.env/") {
                    call.edits.iter_mut().for_each(|path| path.as_mut_os_string().push("/"));
                }
                Ok(call)
            },
            ..Flaw::of("hooks.spellings", "keeps-a-last-slash", "ABS/DIR/.env/")
        },
        Flaw {
            deny: |_, _, reason| Ok(json!({ "denied": reason })),
            ..Flaw::of("hooks.gate", "denies-in-its-own-form", "the denied edit was made")
        },
        Flaw {
            deny: |sound, _, reason| {
                sound.deny(br#"{"hook_event_name":"PreToolUse","tool_name":"Bash"}"#, reason)
            },
            ..Flaw::of("hooks.gate-events", "has-one-form-of-denial", "the user was asked")
        },
    ]
}
