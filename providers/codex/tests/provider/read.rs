//! Made-up rollouts, for the shapes that are hard to provoke. Tier 1 reads recorded ones.

use pinspike_codex::Codex;
use pinspike_contract::{Event, Provider, Result, Transcript, TurnState};
use proptest::prelude::*;
use serde_json::{Value, json};

use crate::sandbox::{Sandbox, seeded, write};

fn line(kind: &str, payload: Value) -> String {
    format!("{}\n", json!({"timestamp": "2026-05-01T00:00:00Z", "type": kind, "payload": payload}))
}

fn meta(id: &str) -> String {
    line("session_meta", json!({"id": id, "cwd": "/work"}))
}

fn event(kind: &str) -> String {
    line("event_msg", json!({"type": kind, "reason": "interrupted"}))
}

fn item(payload: Value) -> String {
    line("response_item", payload)
}

/// A message as only the model sees it.
fn injected(text: &str) -> String {
    item(json!({"type": "message", "role": "user", "content": [{"type": "input_text", "text": text}]}))
}

/// A message, written twice as Codex does.
fn message(newer: bool, by_user: bool, text: &str) -> String {
    let (old, new) =
        if by_user { ("user_message", "UserMessage") } else { ("agent_message", "AgentMessage") };
    let payload = match newer {
        true => {
            json!({"type": "item_completed", "item": {"type": new, "content": [{"type": "image"}, {"text": text}]}})
        }
        false => json!({"type": old, "message": text}),
    };
    injected(text) + &line("event_msg", payload)
}

fn call(id: &str) -> String {
    item(json!({"type": "function_call", "name": "shell", "arguments": "{}", "call_id": id}))
}

fn output(id: &str, text: &str) -> String {
    item(json!({"type": "function_call_output", "call_id": id, "output": text}))
}

fn read(rollout: impl AsRef<[u8]>, offset: u64) -> Result<Transcript> {
    let sandbox = Sandbox::new();
    let path = sandbox.root.join("rollout.jsonl");
    write(&path, rollout);
    Codex.read(&path, offset)
}

fn busy_session(newer: bool) -> String {
    [
        meta("fork"),
        meta("parent"),
        event("task_started"),
        injected("<environment_context/>"),
        message(newer, true, "<again>\u{2028}"),
        item(json!({"type": "reasoning", "summary": [{"text": "Plan"}], "content": [{"text": "raw"}]})),
        call("a"),
        item(json!({"type": "custom_tool_call", "name": "exec", "input": "run()", "call_id": "b"})),
        item(json!({"type": "custom_tool_call_output", "call_id": "b", "output": [{"text": "1"}, {"text": "2"}]})),
        output("a", "first"),
        output("a", "more"),
        message(newer, true, "<again>\u{2028}"),
        item(json!({"type": "web_search_call", "status": "completed", "action": {"query": "q"}})),
        message(newer, false, "Done"),
        event("token_count"),
        event("task_complete"),
        event("task_started"),
        call("c"),
        injected("<turn_aborted/>"),
        event("turn_aborted"),
        event("from_the_future"),
    ]
    .concat()
}

#[test]
fn both_dialects_give_the_same_chat() {
    let (older, newer) = (read(busy_session(false), 0).unwrap(), read(busy_session(true), 0).unwrap());
    assert_eq!(older.events, newer.events);
    assert_eq!((newer.session.as_deref(), newer.state, newer.skipped), (Some("fork"), TurnState::Idle, 1));
    let events: Vec<_> =
        newer.events.iter().map(|event| json!(event).to_string().replace('\u{2028}', "␤")).collect();
    insta::assert_snapshot!(events.join("\n"), @r#"
    {"kind":"user","text":"<again>␤"}
    {"kind":"thinking","text":"Plan"}
    {"kind":"tool","text":"{}","name":"shell","call_id":"a","output":"first\nmore"}
    {"kind":"tool","text":"run()","name":"exec","call_id":"b","output":"1\n2"}
    {"kind":"user","text":"<again>␤"}
    {"kind":"tool","text":"{\"query\":\"q\"}","name":"web_search","call_id":"","output":"completed"}
    {"kind":"assistant","text":"Done"}
    {"kind":"tool","text":"{}","name":"shell","call_id":"c","output":null}
    {"kind":"interrupted","text":"interrupted"}
    "#);
}

#[test]
fn a_file_saved_another_way_reads_the_same() {
    let clean = busy_session(true);
    let resaved = format!("\u{feff}{}", clean.replace('\n', "\r\n\r\n").replace("\"type\":", "\"type\" : "));
    assert_eq!(read(resaved, 0).unwrap().events, read(clean, 0).unwrap().events);
}

#[test]
fn a_record_written_onto_a_torn_line_is_recovered() {
    let torn = &message(false, false, "lost")[..60];
    let chat = read([&meta("s"), torn, &event("task_started"), torn, "\n"].concat(), 0).unwrap();
    assert_eq!((chat.state, chat.skipped), (TurnState::Working, 2));
}

#[test]
fn turns_with_no_readable_message_are_an_error_only_if_one_was_lost() {
    let turn =
        |middle: String| read([meta("s"), event("task_started"), middle, event("task_complete")].concat(), 0);
    assert!(turn(event("message_v3")).unwrap_err().to_string().contains("no readable message"));
    assert!(turn(injected("<user_shell_command>ls")).unwrap().events.is_empty());
    let answered = line("event_msg", json!({"type": "task_complete", "last_agent_message": "Done"}));
    assert!(turn(answered).unwrap_err().to_string().contains("no readable message"));
    assert!(read("plain text\n", 0).unwrap_err().to_string().contains("not a Codex rollout"));
    assert_eq!(read("", 0).unwrap(), Transcript::default());
}

#[test]
fn a_follower_far_into_a_turn_still_knows_the_session_the_state_and_the_open_call() {
    let padding = injected(&"x".repeat(100_000));
    let start = [meta("s"), padding.repeat(20), event("task_started"), call("a"), padding.repeat(3)].concat();
    let news = read(start.clone() + &output("a", "late"), start.len() as u64).unwrap();
    assert_eq!((news.session.as_deref(), news.state, news.skipped), (Some("s"), TurnState::Working, 0));
    assert!(matches!(&news.events[..], [Event::Tool { output: Some(text), .. }] if text == "late"));
    assert!(read(&start, start.len() as u64 + 1).unwrap_err().to_string().contains("ends before offset"));
}

#[test]
fn only_a_heading_on_a_line_of_its_own_sets_an_editors_context_apart() {
    let mention = "what does ## My request for Codex: mean?";
    for (sent, own) in [("# Files\n## My request for Codex:\nsort it\n", "sort it"), (mention, mention)] {
        assert_eq!(read(message(true, true, sent), 0).unwrap().events, [Event::User { text: own.into() }]);
    }
}

#[test]
fn a_failure_is_given_once_with_its_message() {
    let error = line("event_msg", json!({"type": "error", "message": "no"}));
    let end = line("event_msg", json!({"type": "task_complete", "error": {"message": "no"}}));
    for records in [end.clone(), error + &end] {
        assert_eq!(
            read(message(false, true, "hi") + &records, 0).unwrap().events[1..],
            [Event::Failed { text: "no".into() }]
        );
    }
}

#[test]
fn an_open_turn_is_over_only_if_the_home_shows_that_nothing_writes_it() {
    let sandbox = Sandbox::new();
    let path = sandbox.home.join("sessions/2026/05/01/rollout-s.jsonl");
    write(&path, meta("s") + &event("task_started"));
    let state = || Codex.read(&path, 0).unwrap().state;
    assert_eq!(state(), TurnState::Working);

    let locked = |name: &str| {
        write(sandbox.home.join(name), "");
        let file = std::fs::File::open(sandbox.home.join(name)).unwrap();
        file.lock().map(|()| file).unwrap()
    };
    let (_process, rollout) = (locked("tmp/arg0/a/.lock"), std::fs::File::open(&path).unwrap());
    assert_eq!(state(), TurnState::Working);
    drop(rollout);
    assert_eq!(state(), TurnState::Idle);

    write(sandbox.home.join("thread-writer-locks/.coordination.lock"), "");
    let thread = locked("thread-writer-locks/s.lock");
    assert_eq!(state(), TurnState::Working);
    thread.unlock().unwrap();
    assert_eq!(state(), TurnState::Idle);
}

#[test]
fn a_compressed_file_that_is_cut_short_says_so() {
    let sandbox = Sandbox::new();
    let read = |bytes: &[u8]| {
        let path = sandbox.root.join("rollout.jsonl.zst");
        write(&path, bytes);
        Codex.read(&path, 0)
    };
    let pack = |text: String| zstd::encode_all(text.as_bytes(), 1).unwrap();
    let (start, piece) = (pack(meta("s")), pack(call("a")));
    assert_eq!(read(&[&start, &piece[..9]].concat()).unwrap().skipped, 1);
    assert!(read(&start[..9]).unwrap_err().to_string().contains("cut short"));
}

proptest! {
    #![proptest_config(seeded(64))]

    #[test]
    fn following_through_any_cuts_gives_what_one_read_does(newer: bool, cuts: [prop::sample::Index; 6]) {
        let rollout = busy_session(newer).into_bytes();
        let mut cuts = cuts.map(|cut| cut.index(rollout.len()));
        cuts.sort_unstable();
        let mut followed = Transcript::default();
        for cut in cuts.into_iter().chain([rollout.len()]) {
            let news = read(&rollout[..cut], followed.offset).unwrap();
            let mut events = followed.events;
            for event in &news.events {
                let same_call = |known: &Event| matches!((known, event), (Event::Tool { call_id: a, .. }, Event::Tool { call_id: b, .. }) if a == b);
                match events.iter().position(same_call) {
                    Some(index) => events[index] = event.clone(),
                    None => events.push(event.clone()),
                }
            }
            followed = Transcript { events, skipped: followed.skipped + news.skipped, ..news };
            prop_assert_eq!(&followed, &read(&rollout[..cut], 0).unwrap());
        }
    }

    #[test]
    fn any_text_comes_back_exactly(newer: bool, text in "(?s).*") {
        let chat = read(meta("s") + &message(newer, true, &text), 0).unwrap();
        prop_assert_eq!(chat.events, [Event::User { text }]);
    }

    #[test]
    fn one_damaged_byte_costs_at_most_two_events(newer: bool, at: prop::sample::Index, byte: u8) {
        let mut rollout = busy_session(newer).into_bytes();
        let at = at.index(rollout.len());
        rollout[at] = byte;
        prop_assert!(read(rollout, 0).unwrap().events.len() >= 7);
    }
}
