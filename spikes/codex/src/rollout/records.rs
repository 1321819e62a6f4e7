//! Rollouts as raw records, read without the provider.

use std::path::{Path, PathBuf};

use pinspike_lab::{JSON_LINES, SessionStore, TurnEnd};
use pinspike_spikes_common::resuming::Resumable;
use serde_json::Value;
use walkdir::WalkDir;

/// Scripts say less than this, and the vendor's prompts say more.
const LONGEST_KEPT: usize = 400;

pub static STORE: SessionStore =
    SessionStore { list: files, storage: JSON_LINES, turn_end, redact, respellings: |_| Vec::new() };

pub static RESUMABLE: Resumable = Resumable {
    options: |session| {
        Some(vec!["resume".into(), session.records.first()?["payload"]["id"].as_str()?.into()])
    },
    folder_variable: None,
};

fn files(home: &Path) -> Vec<PathBuf> {
    let entries = ["sessions", "archived_sessions"]
        .into_iter()
        .flat_map(|folder| WalkDir::new(home.join(folder)))
        .flatten();
    let is_rollout = |name: &str| {
        name.starts_with("rollout-") && (name.ends_with(".jsonl") || name.ends_with(".jsonl.zst"))
    };
    entries
        .filter(|entry| entry.file_name().to_str().is_some_and(is_rollout))
        .map(|entry| entry.into_path())
        .collect()
}

/// The payload of a record of this type, such as `turn_context`.
pub fn payload<'a>(record: &'a Value, kind: &str) -> Option<&'a Value> {
    (record["type"] == kind).then(|| &record["payload"])
}

/// The payload of an `event_msg` of this type, such as `task_complete`.
pub fn event<'a>(record: &'a Value, kind: &str) -> Option<&'a Value> {
    payload(record, "event_msg").filter(|event| event["type"] == kind)
}

/// A string field of a payload or a listing.
pub fn text<'a>(value: &'a Value, key: &str) -> &'a str {
    value[key].as_str().unwrap_or_default()
}

fn turn_end(record: &Value) -> Option<TurnEnd> {
    if let Some(aborted) = event(record, "turn_aborted") {
        let reason = aborted["reason"].as_str().unwrap_or("none");
        return Some(TurnEnd {
            interrupted: reason == "interrupted",
            excerpt: format!("turn_aborted, reason {reason}"),
        });
    }
    event(record, "task_complete").map(|_| TurnEnd { interrupted: false, excerpt: "task_complete".into() })
}

/// Takes out instructions to the model, and keeps the shape of every record.
fn redact(record: &mut Value) {
    redact_within(record, false);
}

fn redact_within(value: &mut Value, is_prompt: bool) {
    match value {
        Value::String(text) if is_prompt || text.len() > LONGEST_KEPT || text.starts_with('<') => {
            *text = placeholder(text)
        }
        Value::Array(items) => items.iter_mut().for_each(|item| redact_within(item, is_prompt)),
        Value::Object(fields) => {
            let from_vendor =
                is_prompt || fields.get("role").is_some_and(|role| role == "developer" || role == "system");
            for (key, field) in
                fields.iter_mut().filter(|(key, _)| !matches!(key.as_str(), "type" | "role" | "id"))
            {
                let is_text = matches!(key.as_str(), "content" | "text");
                redact_within(
                    field,
                    (from_vendor && is_text)
                        || ["instructions", "description", "definition"]
                            .iter()
                            .any(|ending| key.ends_with(ending)),
                );
            }
        }
        _ => {}
    }
}

/// Readers tell injected context by how it opens and closes, so an enclosing tag stays.
fn placeholder(text: &str) -> String {
    match text.strip_prefix('<').and_then(|rest| rest.split_once('>')).filter(|(tag, _)| tag.len() < 60) {
        Some((tag, _)) => format!("<{tag}>[TRIMMED]</{tag}>"),
        None => "[TRIMMED]".to_owned(),
    }
}
