//! Keeping Claude Code's name out of commits and pull requests: at the source, and after the fact.

use serde_json::{Value, json};

/// The setting that holds the lines which the model is told to add.
pub(crate) const SETTING: &str = "attribution";

/// That setting's value for no lines, which also drops the instruction.
pub(crate) fn none() -> Value {
    json!({ "commit": "", "pr": "", "sessionUrl": false })
}

/// Claude is also a given name, so a co-author is known by the address and never by the name.
pub(crate) const PATTERNS: [&str; 6] = [
    r"^[[:space:]]*co-authored-by:.*[:<[:space:]]noreply@anthropic\.com[>[:space:]]*$",
    r"^[[:space:]]*co-authored-by:.*claude\[bot\]",
    "^[^[:alnum:]]*generated with[^[:alnum:]]*claude code[^[:alnum:]]",
    "^[^[:alnum:]]*generated with[^[:alnum:]]*claude code$",
    r"^[[:space:]]*claude-session:[[:space:]]*http",
    r"^[[:space:]]*https://claude\.ai/code/session_[[:alnum:]_]*[[:space:]]*$",
];
