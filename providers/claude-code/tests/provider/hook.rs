//! Hook payloads.

use pinspike_claude_code::ClaudeCode;
use pinspike_contract::{HookOperation, Hooks};
use serde_json::json;

#[test]
fn only_an_edit_or_a_read_is_gateable_and_an_edit_must_name_its_file() {
    let parse = |tool: &str, input| {
        let payload = json!({ "hook_event_name": "PreToolUse", "tool_name": tool, "tool_input": input });
        ClaudeCode
            .parse(payload.to_string().as_bytes())
            .map(|call| (call.operation, call.gateable, call.edits))
    };
    let file = || json!({ "file_path": "a" });
    assert_eq!(parse("MultiEdit", file()).unwrap(), (HookOperation::Edit, true, vec!["a".into()]));
    assert_eq!(parse("Read", file()).unwrap(), (HookOperation::Read, true, vec![]));
    assert_eq!(parse("Bash", file()).unwrap(), (HookOperation::Shell, false, vec![]));
    assert_eq!(parse("mcp__files__write", file()).unwrap(), (HookOperation::Other, false, vec![]));
    assert!(parse("NotebookEdit", file()).is_err());
    assert!(parse("Write", json!({ "file_path": "" })).is_err());
}

#[test]
fn a_path_is_given_plainly_or_refused() {
    let edits = |path: &str| {
        let payload = json!({ "hook_event_name": "PreToolUse", "tool_name": "Write", "tool_input": { "file_path": path } });
        ClaudeCode.parse(payload.to_string().as_bytes()).ok().map(|call| json!(call.edits))
    };
    for path in ["/w/.env/", "/w/.env/.", "//w/x/../.env", "/../w/./.env"] {
        assert_eq!(edits(path), Some(json!(["/w/.env"])), "{path:?}");
    }
    for path in ["/w/.env ", "/w/.env\u{feff}", " /w/.env", "~/.env", "/w/..", ""] {
        assert_eq!(edits(path), None, "{path:?}");
    }
    assert_eq!(edits("/w/.e\tnv"), Some(json!(["/w/.e\tnv"])));
}
