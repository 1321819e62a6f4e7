//! Metering transcripts that are untidy or damaged.

use std::time::{Duration, SystemTime};

use pinspike_claude_code::ClaudeCode;
use pinspike_contract::{Meter, Result, Usage};
use serde_json::{Value, json};

use crate::sandbox::Sandbox;

fn response(uuid: &str, id: &str, input: u64, output: u64) -> Value {
    let usage = json!({ "input_tokens": input, "output_tokens": output });
    let content = [json!({ "type": "text", "text": "hi" })];
    let message =
        json!({ "id": id, "model": "m", "content": content, "stop_reason": "end_turn", "usage": usage });
    json!({ "parentUuid": null, "message": message, "type": "assistant", "uuid": uuid, "timestamp": "2999-01-01T00:00:00Z" })
}

/// `record` with `value` under these keys.
fn with(mut record: Value, keys: &[&str], value: impl Into<Value>) -> Value {
    *keys.iter().fold(&mut record, |inner, key| &mut inner[*key]) = value.into();
    record
}

fn metered(files: &[(&str, &[Value])], since: Option<SystemTime>) -> Result<Usage> {
    let sandbox = Sandbox::new();
    for (name, records) in files {
        let lines = records.iter().map(|record| record.as_str().map_or(format!("{record}\n"), str::to_owned));
        sandbox.write(&format!("home/projects/p/{name}"), lines.collect::<String>());
    }
    ClaudeCode.usage(&sandbox.path("home"), since)
}

/// The responses, the output, and how many reasons make that a lower bound.
fn summary(files: &[(&str, &[Value])]) -> (u64, u64, usize) {
    let usage = metered(files, None).unwrap();
    (usage.tokens.responses, usage.tokens.output, usage.lower_bound.len())
}

#[test]
fn copies_that_disagree_count_at_the_fullest_in_either_order() {
    let full = [response("u", "m1", 10, 90)];
    for other in [response("u", "m1", 10, 2), response("v", "m1", 10, 2), response("u", "m1", 0, 0)] {
        let other = [other];
        assert_eq!(summary(&[("a.jsonl", &full), ("b.jsonl", &other)]), (1, 90, 0));
        assert_eq!(summary(&[("a.jsonl", &other), ("b.jsonl", &full)]), (1, 90, 0));
    }
}

#[test]
fn responses_with_one_id_are_told_apart_by_their_input_or_their_request() {
    let asked = |uuid, request| with(response(uuid, "same", 30, 100), &["requestId"], request);
    let records =
        [response("a", "same", 10, 1), response("b", "same", 20, 10), asked("c", "r1"), asked("d", "r2")];
    assert_eq!(summary(&[("a.jsonl", &records), ("fork.jsonl", &records)]), (4, 211, 0));
}

#[test]
fn since_goes_by_each_records_own_time() {
    let old = with(response("a", "m1", 10, 1_000_000), &["timestamp"], "2001-01-01T00:00:00Z");
    let since = SystemTime::now() - Duration::from_secs(60);
    let usage = metered(&[("a.jsonl", &[old, response("b", "m2", 20, 10)])], Some(since)).unwrap();
    assert_eq!((usage.tokens.output, usage.messages), (10, 1));
}

#[test]
fn an_unfinished_response_is_a_lower_bound_unless_its_parent_has_the_count() {
    let begun = with(response("a", "m1", 10, 1), &["message", "stop_reason"], Value::Null);
    let subagent = ("s/subagents/agent-x.jsonl", &[with(begun, &["agentId"], "x")][..]);
    for (agent, expected) in [("x", (1, 64, 0)), ("other", (1, 1, 1))] {
        let report = json!({ "agentId": agent, "usage": { "input_tokens": 10, "output_tokens": 64 } });
        assert_eq!(
            summary(&[subagent, ("s.jsonl", &[json!({ "type": "user", "toolUseResult": report })])]),
            expected
        );
    }
}

#[test]
fn a_compaction_is_counted_where_it_is_recorded_and_else_is_a_lower_bound() {
    let boundary = [
        json!({ "type": "system", "subtype": "compact_boundary", "uuid": "b", "timestamp": "2030-01-01T00:00:09Z" }),
    ];
    let call = |key: &str, value: Value| {
        let record = json!({ "type": "attachment", "uuid": key, "timestamp": "2030-01-01T00:00:00Z" });
        with(record, &["attachment"], json!({ "type": "model_call", "source": "compact", key: value }))
    };
    let calls = [
        call("sent", json!({ "model": "m" })),
        call("came", json!({ "usage": { "input_tokens": 10, "output_tokens": 7 } })),
    ];
    let files = [
        ("s.jsonl", &boundary[..]),
        ("fork.jsonl", &boundary),
        ("s/subagents/model-calls/calls.jsonl.record", &calls),
    ];
    assert_eq!((summary(&files), summary(&files[..2])), ((1, 7, 0), (0, 0, 1)));
}

#[test]
fn counts_that_cannot_be_read_are_never_a_silent_zero() {
    let sound = response("a", "m1", 10, 5);
    for usage in
        [json!({ "prompt_tokens": 9 }), json!({ "input_tokens": "9", "output_tokens": 1 }), Value::Null]
    {
        let odd = [with(response("b", "m2", 0, 0), &["message", "usage"], usage), sound.clone()];
        let error = metered(&[("a.jsonl", &odd[..1])], None).unwrap_err().to_string();
        assert!(error.contains("a.jsonl: its token counts cannot be read"), "{error}");
        assert_eq!(summary(&[("a.jsonl", &odd)]), (1, 5, 1));
    }
    assert_eq!(summary(&[("a.jsonl", &[response("a", "m1", 0, 0)])]), (1, 0, 1));
}

#[test]
fn a_torn_response_is_a_lower_bound_and_what_was_written_after_it_counts() {
    let whole = response("a", "m1", 10, 5).to_string();
    let (torn, next) = (&whole[..whole.len() - 9], response("b", "m2", 20, 70));
    assert_eq!(summary(&[("a.jsonl", &[format!("{torn}\n").into(), next.clone()])]), (1, 70, 1));
    assert_eq!(summary(&[("a.jsonl", &[r#"{"type":"mode","#.into(), next])]), (1, 70, 0));
}

#[test]
fn what_has_a_price_of_its_own_is_kept_apart() {
    let usage = json!({
        "input_tokens": 1, "cache_creation_input_tokens": 30, "output_tokens": 2, "speed": "fast",
        "cache_creation": { "ephemeral_1h_input_tokens": 20 }, "server_tool_use": { "web_search_requests": 3 },
        "iterations": [
            { "type": "message", "input_tokens": 1, "output_tokens": 2 },
            { "type": "compaction", "input_tokens": 500, "output_tokens": 40 },
            { "type": "advisor_message", "model": "wise", "input_tokens": 7000, "output_tokens": 600 },
        ],
    });
    let records = [with(response("a", "m1", 0, 0), &["message", "usage"], usage)];
    let models = metered(&[("a.jsonl", &records)], None).unwrap().models;
    let rows = models
        .iter()
        .map(|used| (&*used.model, used.tokens.input, used.cache_write_1h_input, used.web_searches));
    assert_eq!(Vec::from_iter(rows), [("m:fast", 531, 20, 3), ("wise", 7000, 0, 0)]);
}
