//! Claude Code's transcripts as raw records.

use std::path::{Path, PathBuf};

use pinspike_lab::{JSON_LINES, SessionStore, TurnEnd};
use pinspike_spikes_common::resuming::Resumable;
use serde_json::{Value, json};
use walkdir::WalkDir;

const REDACTED: &str = "[redacted]";

pub static STORE: SessionStore = SessionStore {
    list: files,
    storage: JSON_LINES,
    turn_end,
    redact,
    respellings: |folder| {
        vec![folder.to_string_lossy().replace(|other: char| !other.is_ascii_alphanumeric(), "-")]
    },
};

pub static RESUMABLE: Resumable = Resumable {
    options: |session| Some(vec![format!("--resume={}", session.path.file_stem()?.to_str()?)]),
    folder_variable: Some("CLAUDE_CODE_PROJECT_DIR_NAME"),
};

fn files(home: &Path) -> Vec<PathBuf> {
    let paths = WalkDir::new(home.join("projects")).into_iter().flatten().map(|entry| entry.into_path());
    paths.filter(|path| path.extension().is_some_and(|ending| ending == "jsonl")).collect()
}

fn turn_end(record: &Value) -> Option<TurnEnd> {
    if record["subtype"] == "turn_duration" {
        return Some(TurnEnd { interrupted: false, excerpt: "turn_duration".into() });
    }
    let text = record["message"]["content"][0]["text"].as_str().filter(|_| record["type"] == "user")?;
    text.starts_with("[Request interrupted").then(|| TurnEnd { interrupted: true, excerpt: text.into() })
}

/// Keeps what is known to be free of the vendor's words, so that a new kind of record loses them too.
fn redact(record: &mut Value) {
    let Some(fields) = record.as_object_mut() else { return };
    match fields["type"].as_str().unwrap_or_default() {
        "assistant" | "user" => {
            let by_subagent =
                fields.get("toolUseResult").is_some_and(|result| result.get("agentId").is_some());
            let injected =
                ["isMeta", "isCompactSummary"].iter().any(|flag| fields.get(*flag) == Some(&json!(true)))
                    || fields.get("origin").is_some_and(|origin| origin["kind"] != "human");
            if injected {
                fields["message"]["content"] = REDACTED.into();
            } else if by_subagent {
                fields["message"]["content"][0]["content"] = REDACTED.into();
            } else if fields.contains_key("toolDenialKind") {
                // The user's words end the result, and the few before them say so.
                let result = &mut fields["message"]["content"][0]["content"];
                let kept = result.as_str().and_then(|text| text.get(text.find("the user said:")?..));
                *result = format!("{REDACTED} {}", kept.unwrap_or_default()).into();
            }
            fields.retain(|key, _| !matches!(key.as_str(), "toolUseResult" | "rendered" | "hookTextLead"));
        }
        "attachment" => {
            fields.retain(|key, value| key == "attachment" || is_label(value));
            if fields["attachment"]["commandMode"] != "prompt" {
                fields["attachment"] = json!({ "type": fields["attachment"]["type"] });
            }
        }
        _ => {
            // The copy of a request's message stays one, since a reader must not take it for the chat.
            let role = fields.get("message").map(|message| message["role"].clone());
            fields.retain(|key, value| key == "cwd" || is_label(value));
            fields.extend(role.map(|role| ("message".into(), json!({ "role": role, "content": REDACTED }))));
        }
    }
}

/// Whether a value is a number, a flag or one word, such as an id or a path.
fn is_label(value: &Value) -> bool {
    value.as_str().map_or(!value.is_object() && !value.is_array(), |text| !text.contains(' '))
}
