//! What each kind of content block adds to a chat.

use pinspike_claude_code::ClaudeCode;
use pinspike_contract::{Event, Provider, Transcript, TurnState};
use serde_json::{Value, json};

use crate::sandbox::Sandbox;

fn read(records: &[Value]) -> Transcript {
    let text: String = records.iter().map(|record| format!("{record}\n")).collect();
    let sandbox = Sandbox::with(&[("s.jsonl", &text)]);
    let cli = sandbox.cli();
    ClaudeCode.read(&cli.home().join("s.jsonl"), 0).unwrap()
}

fn user(content: Value) -> Value {
    json!({ "type": "user", "sessionId": "s", "cwd": "/w", "message": { "content": content } })
}

fn assistant(stop_reason: &str, block: Value) -> Value {
    json!({ "type": "assistant", "message": { "stop_reason": stop_reason, "content": [block] } })
}

#[test]
fn a_turn_ends_only_at_its_last_text_or_its_duration() {
    let text = || json!({ "type": "text", "text": "a" });
    for (last, state) in [
        (assistant("end_turn", text()), TurnState::Idle),
        (assistant("end_turn", json!({ "type": "thinking", "thinking": "a" })), TurnState::Working),
        (assistant("tool_use", text()), TurnState::Working),
        (json!({ "type": "system", "subtype": "api_error" }), TurnState::Working),
    ] {
        assert_eq!(read(&[user("hi".into()), last.clone()]).state, state, "{last}");
    }
}

#[test]
fn the_services_own_tools_are_paired_and_only_an_unknown_block_is_skipped() {
    let blocks = [
        json!({ "type": "redacted_thinking" }),
        json!({ "type": "server_tool_use", "id": "t", "name": "search", "input": {} }),
        json!({ "type": "web_search_tool_result", "tool_use_id": "t", "content": "found" }),
        json!({ "type": "from_the_future" }),
    ];
    let chat = read(&blocks.map(|block| assistant("tool_use", block)));
    let call = Event::Tool {
        text: "{}".into(),
        name: "search".into(),
        call_id: "t".into(),
        output: Some("found".into()),
    };
    assert_eq!((chat.events, chat.skipped), (vec![call], 1));
}

#[test]
fn a_picture_alone_is_a_prompt() {
    let chat = read(&[user(json!([{ "type": "image" }]))]);
    assert_eq!((chat.events, chat.state), (vec![Event::User { text: String::new() }], TurnState::Working));
}

#[test]
fn text_around_a_paste_is_kept_and_the_pastes_own_margins_are_not() {
    let paste = "<pasted_content id=\"1\">\npasted\n</pasted_content id=\"1\">";
    for (recorded, typed) in [(format!("\n\n{paste}\n"), "pasted"), (format!("a {paste} b"), "a pasted b")] {
        assert_eq!(read(&[user(recorded.into())]).events, [Event::User { text: typed.into() }]);
    }
}
