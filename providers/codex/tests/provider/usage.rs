//! Metering, on rollouts built line by line in the shapes that the releases write.

use std::fs::{self, File};
use std::path::PathBuf;
use std::time::{Duration, SystemTime};

use pinspike_codex::Codex;
use pinspike_contract::{Meter, Tokens, Usage};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::{Value, json};
use tempfile::TempDir;

#[derive(Clone, Default)]
struct Rollout {
    id: String,
    lines: Vec<Value>,
    total: u64,
    last: u64,
}

/// A response of size `n` uses `10n` tokens of input, `4n` of them read from the cache and `2n` written to it, and `n` of output.
fn counts(size: u64) -> Value {
    json!({ "input_tokens": 10 * size, "cached_input_tokens": 4 * size, "cache_write_input_tokens": 2 * size, "output_tokens": size, "reasoning_output_tokens": size / 2 })
}

fn tokens(responses: u64, size: u64) -> Tokens {
    Tokens { responses, input: 10 * size, cached_input: 4 * size, cache_write_input: 2 * size, output: size }
}

impl Rollout {
    fn new(id: &str) -> Self {
        Self { id: id.into(), ..Self::default() }.line("session_meta", json!({ "id": id }))
    }

    fn line(mut self, kind: &str, payload: Value) -> Self {
        self.lines.push(json!({ "timestamp": "2026-01-02T03:04:05.006Z", "type": kind, "payload": payload }));
        self
    }

    fn event(self, payload: Value) -> Self {
        self.line("event_msg", payload)
    }

    fn turn(self, model: &str) -> Self {
        let turn = format!("{}-{}", self.id, self.lines.len());
        self.event(json!({ "type": "task_started", "turn_id": turn }))
            .line(
                "response_item",
                json!({ "type": "message", "role": "user", "content": "<environment_context>" }),
            )
            .line("turn_context", json!({ "turn_id": turn, "model": model }))
            .line("response_item", json!({ "type": "message", "role": "user", "content": "hello" }))
            .event(json!({ "type": "user_message", "message": "hello" }))
    }

    /// The running total as it stands, which is also what a retry writes.
    fn row(self) -> Self {
        let info = json!({ "total_token_usage": counts(self.total), "last_token_usage": counts(self.last) });
        self.event(json!({ "type": "token_count", "info": info }))
    }

    fn response(self, size: u64, recorded: bool) -> Self {
        let id = format!("resp-{}-{}", self.id, self.lines.len());
        let mut next = Self { total: self.total + size, last: size, ..self }
            .event(json!({ "type": "agent_message", "message": "hi" }))
            .line("response_item", json!({ "type": "function_call", "call_id": "same" }));
        if recorded {
            next = next.line("token_usage_record", json!({ "response_id": id, "usage": counts(size) }));
        }
        next.line("response_item", json!({ "type": "function_call_output", "output": "a\u{2028}b" })).row()
    }

    fn compacted(self) -> Self {
        Self { last: 0, ..self }.line("compacted", json!({ "message": "summary" })).row()
    }

    fn copying_fork(&self, id: &str) -> Self {
        let mut fork = Self { id: id.into(), lines: vec![], ..*self }
            .line("session_meta", json!({ "id": id, "forked_from_id": self.id }));
        fork.lines.extend(self.lines.iter().cloned());
        fork
    }

    fn subagent(&self, id: &str) -> Self {
        let mut child = self.copying_fork(id);
        child.lines.retain(|line| line["type"] != "token_usage_record" && line["type"] != "turn_context");
        child
    }

    fn referring_fork(&self, id: &str) -> Self {
        Self { id: id.into(), lines: vec![], ..*self }
            .line("session_meta", json!({ "id": id, "forked_from_id": self.id, "history_base": {} }))
    }

    fn text(&self) -> String {
        self.lines.iter().map(|line| format!("{line}\n")).collect()
    }
}

struct Home(TempDir);

impl Home {
    fn with(rollouts: &[Rollout]) -> Self {
        let home = Self(tempfile::tempdir().unwrap());
        for rollout in rollouts {
            home.write(&format!("sessions/2026/01/02/rollout-{}.jsonl", rollout.id), rollout.text());
        }
        home
    }

    fn write(&self, name: &str, content: impl AsRef<[u8]>) -> PathBuf {
        let path = self.0.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, content).unwrap();
        path
    }

    fn usage(&self) -> Usage {
        Codex.usage(self.0.path(), None).unwrap()
    }
}

#[test]
fn an_upgraded_session_is_metered_from_both_kinds_of_row_by_model() {
    let session =
        Rollout::new("a").turn("old").response(1, false).turn("new").response(20, true).response(300, true);
    let usage = Home::with(&[session]).usage();
    let models: Vec<_> = usage.models.iter().map(|used| (used.model.as_str(), used.tokens)).collect();
    assert_eq!(models, [("new", tokens(2, 320)), ("old", tokens(1, 1))]);
    assert_eq!((usage.tokens, usage.messages, usage.tool_calls, usage.cost), (tokens(3, 321), 5, 3, None));
}

#[test]
fn a_fork_without_its_parent_counts_what_it_holds_and_not_what_it_refers_to() {
    let parent = Rollout::new("a").turn("m").response(1, false);
    let retried = |fork: Rollout| fork.turn("m").row().response(20, false);
    assert_eq!(Home::with(&[retried(parent.copying_fork("b"))]).usage().tokens, tokens(2, 21));
    assert_eq!(Home::with(&[retried(parent.referring_fork("b"))]).usage().tokens, tokens(1, 20));
}

#[test]
fn a_message_in_both_dialects_is_one_message() {
    let item = |kind| json!({ "type": "item_completed", "turn_id": "t", "item": { "type": kind } });
    let session = Rollout::new("a")
        .turn("m")
        .event(item("UserMessage"))
        .event(item("AgentMessage"))
        .event(item("UserMessage"))
        .event(item("Reasoning"));
    assert_eq!(Home::with(&[session]).usage().messages, 3);
}

#[test]
fn archived_compressed_torn_and_resaved_files_give_the_same_totals() {
    let session = Rollout::new("a").turn("m").response(1, false).turn("m").response(20, true);
    let (expected, text) = (Home::with(std::slice::from_ref(&session)).usage(), session.text());
    let mut sorted = session.clone();
    sorted.lines.iter_mut().for_each(Value::sort_all_objects);
    let torn =
        "{\"type\":\"token_usage_record\",\"payload\":{\"response_id\":\"x\",\"usage\":{\"input_tokens\":7";
    for (name, content) in [
        ("archived_sessions/rollout-a.jsonl.zst", zstd::encode_all(text.as_bytes(), 1).unwrap()),
        ("sessions/rollout-a.jsonl", format!("{}{torn}", text.replace('\n', &format!("\n{torn}\n"))).into()),
        ("sessions/rollout-a.jsonl", format!("\u{feff}{}", text.replace('\n', "\r\n")).into()),
        ("sessions/rollout-a.jsonl", text.replace("\":", "\": ").into()),
        ("sessions/rollout-a.jsonl", sorted.text().into()),
    ] {
        let home = Home::with(&[]);
        home.write(name, content);
        assert_eq!(home.usage(), expected);
    }
}

#[test]
fn since_goes_by_when_a_response_was_first_recorded() {
    let (home, since) = (Home::with(&[]), SystemTime::now() - Duration::from_secs(86_400));
    let dated = |text: &str, year: &str| text.replace("2026-01-02", &format!("{year}-01-02"));
    let begun = Rollout::new("a").turn("m").response(1, true);
    let added = begun.clone().turn("m").response(20, true).text().split_off(begun.text().len());
    home.write("sessions/rollout-2001-a.jsonl", dated(&begun.text(), "2001") + &dated(&added, "2999"));

    // A fork gives its copies its own time, and its parent's file has not changed since.
    let parent = Rollout::new("b-1").turn("m").response(300, false);
    let stale = home.write("sessions/rollout-2001-b-1.jsonl", dated(&parent.text(), "2001"));
    File::open(stale).unwrap().set_modified(since - Duration::from_secs(60)).unwrap();
    let fork = parent.copying_fork("c").turn("m").response(4000, false);
    home.write("sessions/rollout-2999-c.jsonl", dated(&fork.text(), "2999"));

    let usage = Codex.usage(home.0.path(), Some(since)).unwrap();
    assert_eq!((usage.tokens, usage.messages, usage.tool_calls), (tokens(2, 4020), 4, 2));
}

#[test]
fn a_compressed_file_that_was_cut_is_a_lower_bound() {
    let home = Home::with(&[]);
    let packed =
        zstd::encode_all(Rollout::new("a").turn("m").response(1, true).text().as_bytes(), 1).unwrap();
    home.write("sessions/rollout-a.jsonl.zst", [&packed, &packed[..20]].concat());
    let usage = home.usage();
    assert_eq!(usage.tokens, tokens(1, 1));
    assert!(usage.lower_bound[0].contains("rollout-a.jsonl.zst"), "{usage:?}");
}

#[test]
fn a_compaction_by_the_service_is_a_lower_bound_unless_it_has_counts() {
    let asked = Rollout::new("a").turn("m").response(1, true);
    let counted = asked.clone().line("token_usage_record", json!({ "response_id": "r", "usage": counts(2) }));
    for (before, reasons) in [(asked, 1), (counted, 0)] {
        let compacted = before.line("compacted", json!({ "message": "" }));
        assert_eq!(Home::with(&[compacted]).usage().lower_bound.len(), reasons);
    }
}

#[test]
fn a_service_tier_with_its_own_prices_is_a_model_of_its_own() {
    let tier =
        |tier| json!({ "type": "thread_settings_applied", "thread_settings": { "service_tier": tier } });
    let fast = Rollout::new("a").turn("m").event(tier("priority")).response(1, true);
    let usage = Home::with(&[fast.turn("m").event(tier("default")).response(20, true)]).usage();
    let models: Vec<_> = usage.models.iter().map(|used| (used.model.as_str(), used.tokens)).collect();
    assert_eq!(models, [("m", tokens(1, 20)), ("m:priority", tokens(1, 1))]);
}

#[test]
fn an_empty_home_is_zero_and_a_missing_one_is_an_error() {
    let home = Home::with(&[]);
    assert_eq!(home.usage(), Usage::default());
    assert!(Codex.usage(&home.0.path().join("typo"), None).unwrap_err().to_string().contains("typo"));
}

#[test]
fn a_record_counts_by_itself_unless_it_has_no_id() {
    let record = |id, size| json!({ "response_id": id, "model": "reviewer", "usage": counts(size) });
    let session = Rollout::new("a")
        .turn("m")
        .line("token_usage_record", record("", 20))
        .response(20, false)
        .line("token_usage_record", record("with no row", 1))
        .line("token_usage_record", record("with no row", 1));
    let usage = Home::with(&[session]).usage();
    let models: Vec<_> = usage.models.iter().map(|used| (used.model.as_str(), used.tokens)).collect();
    assert_eq!(models, [("m", tokens(1, 20)), ("reviewer", tokens(1, 1))]);
}

#[test]
fn a_reply_with_no_tool_call_ends_an_inherited_total() {
    let fork = Rollout::new("a").turn("m").response(1, false).referring_fork("b").turn("m");
    let answered = Rollout { total: 21, last: 20, ..fork }.event(json!({ "type": "agent_message" })).row();
    assert_eq!(Home::with(&[answered]).usage().tokens, tokens(1, 20));
}

#[test]
fn files_that_lost_their_first_line_are_not_taken_for_copies() {
    let mut headless = Rollout::new("a").turn("m").response(1, false);
    headless.lines.remove(0);
    let twin = Rollout { id: "b".into(), ..headless.clone() };
    assert_eq!(Home::with(&[headless, twin]).usage().tokens, tokens(2, 2));
}

#[test]
fn a_header_that_is_written_again_later_changes_nothing() {
    let fork = Rollout::new("a").referring_fork("b").turn("m").response(1, false);
    let header = fork.lines[0]["payload"].clone();
    let fork = Rollout { total: 21, last: 20, ..fork }.line("session_meta", header).row();
    assert_eq!(Home::with(&[fork]).usage().tokens, tokens(2, 21));
}

#[test]
fn a_folder_that_cannot_be_listed_is_an_error_and_not_zero() {
    let home = Home::with(&[]);
    std::os::unix::fs::symlink("sessions", home.0.path().join("sessions")).unwrap();
    assert!(Codex.usage(home.0.path(), None).unwrap_err().to_string().contains("sessions"));
}

#[test]
fn counts_in_an_unknown_form_are_an_error_and_not_zero() {
    let usage = |text: String| {
        let home = Home::with(&[]);
        home.write("sessions/rollout-a.jsonl", text);
        Codex.usage(home.0.path(), None).map(|usage| usage.tokens).map_err(|error| error.to_string())
    };
    let start = || Rollout::new("a").turn("m");
    let record = start().line("token_usage_record", json!({ "response_id": "r", "usage": counts(1) }));
    let other_damage = start().event(json!({ "type": "user_message", "id": 1 })).text();
    assert_eq!(usage(other_damage + r#"{"type":"token_usage_record","payl"#), Ok(Tokens::default()));
    for text in [start().response(1, false).text(), record.text()] {
        for changed in [text.replace(":10,", ":\"10\","), text.replace("output_tokens", "output")] {
            assert!(
                usage(changed.clone())
                    .unwrap_err()
                    .contains("rollout-a.jsonl: its token counts cannot be read")
            );
            assert_eq!(usage(changed + &text), Ok(tokens(1, 1)));
        }
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 128, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    /// Sizes are few, so that unrelated threads often reach equal totals.
    #[test]
    fn any_history_totals_what_was_served(
        steps in prop::collection::vec((0..8, any::<prop::sample::Index>(), 1..3u64, any::<bool>()), 1..30),
    ) {
        let mut threads = vec![Rollout::new("first")];
        let mut served = Tokens::default();
        for (step, (action, which, size, recorded)) in steps.into_iter().enumerate() {
            let (index, id) = (which.index(threads.len()), format!("{}", 99 - step));
            let thread = threads[index].clone();
            match action {
                0 => threads.push(Rollout::new(&id)),
                1 => threads.push(thread.copying_fork(&id)),
                2 => threads.push(thread.referring_fork(&id)),
                3 => threads.push(thread.subagent(&id)),
                4 => threads[index] = thread.compacted(),
                _ => {
                    let asked = thread.turn("m");
                    threads[index] = if action == 5 { asked.row() } else { asked }.response(size, recorded);
                    served += tokens(1, size);
                }
            }
        }
        let usage = Home::with(&threads).usage();
        prop_assert_eq!((usage.tokens, usage.messages, usage.tool_calls), (served, 2 * served.responses, served.responses));
        prop_assert!(usage.models.iter().all(|used| used.model == "m"));
    }
}
