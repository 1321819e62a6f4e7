//! Reading, locating and metering transcripts that are written here, record by record.

use std::path::PathBuf;

use pinspike_claude_code::ClaudeCode;
use pinspike_contract::{Event, Meter, Provider, Tokens, Transcript, TurnState};
use proptest::prelude::*;
use serde_json::{Value, json};

use crate::sandbox::{Sandbox, seeded};

const FILE: &str = "home/projects/p/s.jsonl";

fn with(mut record: Value, more: Value) -> Value {
    record.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
    record
}

fn user(content: impl Into<Value>) -> Value {
    let message = json!({ "content": content.into() });
    json!({ "type": "user", "sessionId": "s", "cwd": "/w", "timestamp": "2030-01-01T00:00:00Z", "message": message })
}

fn block(id: &str, output: u64, block: Value) -> Value {
    let usage = json!({ "input_tokens": 1, "cache_creation_input_tokens": 10, "cache_read_input_tokens": 100, "output_tokens": output });
    json!({ "type": "assistant", "message": { "id": id, "model": "m", "usage": usage, "content": [block] } })
}

fn text(text: &str) -> Value {
    json!({ "type": "text", "text": text })
}

fn turn_end() -> Value {
    json!({ "type": "system", "subtype": "turn_duration" })
}

fn lines(records: &[Value]) -> String {
    let line = |(number, record): (usize, &Value)| {
        format!("{}\n", with(json!({ "uuid": format!("u{number}") }), record.clone()))
    };
    records.iter().enumerate().map(line).collect()
}

fn read(content: impl AsRef<[u8]>) -> pinspike_contract::Result<Transcript> {
    ClaudeCode.read(&Sandbox::new().write(FILE, content), 0)
}

fn session() -> String {
    let queued = |mode, prompt| json!({ "type": "attachment", "attachment": { "type": "queued_command", "commandMode": mode, "prompt": prompt } });
    lines(&[
        json!({ "type": "mode", "sessionId": "s" }),
        with(user("a caveat"), json!({ "isMeta": true })),
        user("<command-name>/clear</command-name>"),
        user(json!([text("<ide_opened_file>a</ide_opened_file>"), text("look é\u{2028}here")])),
        json!({ "type": "api-request-blob", "message": { "content": "look here" } }),
        block("m1", 2, json!({ "type": "thinking", "thinking": "a plan" })),
        block(
            "m1",
            30,
            json!({ "type": "tool_use", "id": "t1", "name": "Bash", "input": { "command": "ls" } }),
        ),
        with(block("m2", 7, text("from a subagent")), json!({ "isSidechain": true })),
        user(json!([{ "type": "tool_result", "tool_use_id": "t1", "content": [text("a"), text("b")] }])),
        queued("prompt", "<pasted_content id=\"1\">\nand <\\/pasted_content>\n</pasted_content id=\"1\">"),
        queued("task-notification", "a task ended"),
        block("m1", 9, text("begun")),
        user(json!([text("[Request interrupted by user]")])),
        json!({ "type": "from-the-future" }),
        with(user("a summary"), json!({ "isCompactSummary": true })),
        with(user("a report"), json!({ "origin": { "kind": "task-notification" } })),
        with(user("<bash-input> is a tag"), json!({ "promptSource": "typed" })),
        json!({ "type": "assistant", "message": { "id": "x", "model": "<synthetic>", "usage": {}, "content": "filler" } }),
        user(
            "<command-message>review</command-message>\n<command-name>/review</command-name>\n<command-args>a b</command-args>",
        ),
        block("m3", 500, text("done")),
        turn_end(),
    ])
}

#[test]
fn a_chat_has_what_was_said_and_nothing_that_was_injected() {
    let transcript = read(session()).unwrap();
    assert_eq!((transcript.state, transcript.skipped), (TurnState::Idle, 1));
    insta::assert_debug_snapshot!(transcript.events);
}

#[test]
fn a_subagents_own_file_reads_as_its_chat() {
    let (sandbox, records) = (Sandbox::new(), lines(&[with(user("task"), json!({ "isSidechain": true }))]));
    assert_eq!(ClaudeCode.read(&sandbox.write("agent-1.jsonl", &records), 0).unwrap().events.len(), 1);
    assert_eq!(read(records).unwrap().events, []);
}

#[test]
fn an_answer_that_was_written_before_its_prompt_waits_for_it_unless_that_is_lost() {
    let answer = with(
        block("m", 1, text("answer")),
        json!({ "uuid": "a", "parentUuid": "p", "timestamp": "2030-01-01T00:00:01Z" }),
    );
    let header = json!({ "type": "mode" });
    let sandbox = Sandbox::new();
    let ahead_of_header =
        format!("{}{header}\n{}", lines(std::slice::from_ref(&answer)), lines(&[user("prompt")]));
    let events = ClaudeCode.read(&sandbox.write(FILE, ahead_of_header), 0).unwrap().events;
    assert_eq!(Vec::from_iter(events.iter().map(Event::text)), ["prompt", "answer"]);

    let start = format!("{header}\n{}", lines(&[answer]));
    let early = ClaudeCode.read(&sandbox.write(FILE, &start), 0).unwrap();
    assert_eq!((early.events.len(), early.state), (0, TurnState::Working));

    let later_prompt =
        json!({ "parentUuid": "u0", "promptSource": "typed", "timestamp": "2030-01-01T00:00:02Z" });
    for (prompt, expected) in [(json!({}), ["prompt", "answer"]), (later_prompt, ["answer", "prompt"])] {
        let path = sandbox.write(FILE, start.clone() + &lines(&[with(user("prompt"), prompt)]));
        for offset in [0, early.offset] {
            let events = ClaudeCode.read(&path, offset).unwrap().events;
            assert_eq!(Vec::from_iter(events.iter().map(Event::text)), expected);
        }
    }
}

#[test]
fn half_an_emoji_and_a_torn_line_cost_no_message() {
    let torn = r#"{"type":"user","mess{"parentUuid":null,"type":"user","message":{"content":"cut \ud83d"}}"#;
    let transcript = read(format!("\u{feff}{}\r\n{torn}\r\n", user("first"))).unwrap();
    let texts: Vec<_> = transcript.events.iter().map(Event::text).collect();
    assert_eq!((texts, transcript.skipped), (vec!["first", "cut \u{fffd}"], 1));
}

#[test]
fn a_foreign_file_and_an_unknown_dialect_are_errors_and_not_empty_chats() {
    assert!(
        read("{\"type\":\"session_meta\"}\nprose\n").unwrap_err().to_string().contains("not a Claude Code")
    );
    let renamed = lines(&[with(user("hi"), json!({ "type": "human" })), turn_end()]);
    assert!(read(renamed).unwrap_err().to_string().contains("no message"));
    assert_eq!(read("").unwrap(), Transcript::default());
}

#[test]
fn an_unanswered_prompt_is_over_only_if_its_session_went_idle_after_it_or_is_gone() {
    let sandbox = Sandbox::new();
    let (path, asked) = (sandbox.write(FILE, lines(&[user("hi")])), 1_893_456_000_000_i64);
    for (session, status, at, state) in [
        ("s", "idle", asked + 1, TurnState::Idle),
        ("s", "idle", asked - 1, TurnState::Working),
        ("s", "busy", asked + 1, TurnState::Working),
        ("other", "busy", asked + 1, TurnState::Idle),
    ] {
        sandbox.write(
            "home/sessions/1.json",
            json!({ "sessionId": session, "status": status, "statusUpdatedAt": at }).to_string(),
        );
        assert_eq!(ClaudeCode.read(&path, 0).unwrap().state, state);
    }
}

#[test]
fn each_response_counts_once_at_its_highest_over_blocks_and_files() {
    let sandbox = Sandbox::new();
    sandbox.write(FILE, session());
    sandbox.write("home/projects/p/s/subagents/agent-copy.jsonl", session());
    let usage = ClaudeCode.usage(&sandbox.path("home"), None).unwrap();
    assert_eq!(
        usage.tokens,
        Tokens { responses: 3, input: 333, cached_input: 300, cache_write_input: 30, output: 537 }
    );
    assert_eq!((usage.messages, usage.tool_calls, usage.models.len()), (7, 1, 1));
}

#[test]
fn a_busy_session_is_working_unless_its_process_is_seen_to_be_gone() {
    let sandbox = Sandbox::new();
    let path = sandbox.write(FILE, lines(&[user("hi")]));
    let stat = std::fs::read_to_string("/proc/self/stat").unwrap();
    let start = stat.rsplit_once(") ").unwrap().1.split(' ').nth(19).unwrap();
    for (process, state) in [
        (json!({ "procStart": start }), TurnState::Working),
        (json!({ "procStart": "1" }), TurnState::Idle),
        (json!({ "procStart": "1", "pidDomain": "linux:another-machine:pid:[1]" }), TurnState::Working),
        (json!({}), TurnState::Working),
    ] {
        let report = json!({ "sessionId": "s", "status": "busy", "pid": std::process::id() });
        sandbox.write("home/sessions/1.json", with(report, process.clone()).to_string());
        assert_eq!(ClaudeCode.read(&path, 0).unwrap().state, state, "{process}");
    }
}

#[test]
fn a_follower_is_not_given_the_copy_of_a_message_from_long_ago() {
    let prompt = |id: &str, minute: u8, text: &str| {
        with(
            user(text),
            json!({ "uuid": id, "parentUuid": "p", "timestamp": format!("2030-01-01T00:0{minute}:00Z") }),
        )
    };
    let start = lines(&[prompt("a", 1, "old"), prompt("b", 2, &"x".repeat(200_000)), prompt("c", 3, "last")]);
    let sandbox = Sandbox::new();
    let path = sandbox.write(FILE, start.clone() + &lines(&[prompt("a", 1, "old"), prompt("d", 4, "new")]));
    assert_eq!(
        ClaudeCode.read(&path, start.len() as u64).unwrap().events,
        [Event::User { text: "new".into() }]
    );
}

#[test]
fn locate_gives_the_session_with_the_last_message_in_that_very_folder() {
    let sandbox = Sandbox::new();
    for (name, suffix) in [("a.b🙂".to_owned(), ""), ("x".repeat(220), "-hash")] {
        let workspace = sandbox.write(&format!("{name}/file"), "").with_file_name("");
        let cwd = sandbox.path(&name);
        let mut slug = cwd
            .to_str()
            .unwrap()
            .replace('🙂', "--")
            .replace(|other: char| !other.is_ascii_alphanumeric(), "-");
        slug.truncate(200);
        let add = |file: &str, minute: u8, more: Value| -> PathBuf {
            let at = |minute| {
                with(
                    with(
                        user("hi"),
                        json!({ "cwd": cwd, "timestamp": format!("2030-01-01T00:0{minute}:00Z") }),
                    ),
                    more.clone(),
                )
            };
            let padding = json!({ "type": "mode", "mode": "x".repeat(40_000) });
            sandbox.write(
                &format!("home/projects/{slug}{suffix}/{file}.jsonl"),
                lines(&[at(0), at(minute), padding]),
            )
        };
        let locate = || ClaudeCode.locate(&sandbox.path("home"), &workspace).unwrap();
        assert_eq!(locate(), None);
        let latest = add("b", 2, json!({}));
        add("c", 1, json!({}));
        add("namesake", 3, json!({ "cwd": sandbox.path("a-b--") }));
        add("agent-1", 4, json!({ "isSidechain": true }));
        assert_eq!(locate(), Some(latest));
    }
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn following_from_any_byte_gives_each_message_once(cut in 0..session().len()) {
        let (sandbox, whole) = (Sandbox::new(), session());
        let first = ClaudeCode.read(&sandbox.write(FILE, &whole.as_bytes()[..cut]), 0).unwrap();
        let rest = ClaudeCode.read(&sandbox.write(FILE, &whole), first.offset).unwrap();
        let finished = |event: &Event| !matches!(event, Event::Tool { output: None, .. });
        let followed: Vec<_> = first.events.into_iter().chain(rest.events).filter(finished).collect();
        prop_assert_eq!((followed, rest.state), (read(whole).unwrap().events, TurnState::Idle));
    }

    #[test]
    fn any_typed_text_comes_back_as_it_was(typed in "(<command-name>|\\[Request interrupted by user\\]|\n|\\PC){1,12}") {
        let transcript = read(lines(&[with(user(&*typed), json!({ "promptSource": "typed" }))])).unwrap();
        prop_assert_eq!(transcript.events, [Event::User { text: typed }]);
    }
}

#[test]
fn only_transcripts_are_metered() {
    let response = r#"{"type":"assistant","message":{"id":"m","usage":{"output_tokens":7}}}"#;
    let sandbox = Sandbox::with(&[("projects/p/tool-results/a.txt", response), ("projects/p.jsonl/b", "")]);
    let cli = sandbox.cli();
    assert_eq!(ClaudeCode.usage(cli.home(), None).unwrap().tokens.responses, 0);
}
