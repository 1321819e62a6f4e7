//! A script's steps, played to every pin of the real CLIs.

use std::path::Path;

use serde_json::{Value, json};

use crate::scratch::{Outcome, Scratch, TARGET};

const SCRIPT: &str = r#"
[[turn]]
when = "delegate"
steps = [{ subagent = "run the errand" }, { say = "Delegated." }]

[[turn]]
when = "run the errand"
pace = 50
steps = [{ say = "All fetched." }]

[[turn]]
when = "use the server"
steps = [{ mcp = { server = "my-server", tool = "echo", input = { text = "Echoed." } } }, { say = "Used." }]

[[turn]]
when = "name it"
steps = [{ output = { title = "Mine" } }]

[[turn]]
when = "choose"
steps = [{ ask = { question = "Which colour?", options = ["red", "blue"] } }, { say = "Chosen." }]

[[turn]]
when = "stumble"
steps = [{ say = "First." }, "drop", { say = "Second." }]

[[turn]]
when = "recover"
steps = [{ fail = "server-error", times = 1 }, { say = "Recovered." }]

[[turn]]
when = "overflow"
steps = [{ fail = "context-overflow" }]
"#;

const SCHEMA: &str = r#"{"type":"object","properties":{"title":{"type":"string"}},"required":["title"]}"#;

/// Bash that writes what the model was sent to `requests.json`.
pub const SAVE_REQUESTS: &str = r#"exec 3<> "/dev/tcp/127.0.0.1/${PINSPIKE_MODEL_URL##*:}"
    printf 'GET /pinspike/requests HTTP/1.0\r\n\r\n' >&3; tail -n 1 <&3 > requests.json"#;

/// What a command printed, and what the model was sent.
struct Played {
    target: String,
    stdout: String,
    requests: Vec<Value>,
}

impl Played {
    #[track_caller]
    fn prints(&self, words: &str) -> &Self {
        assert!(self.stdout.contains(words), "{}: no {words:?} in:\n{}", self.target, self.stdout);
        self
    }

    #[track_caller]
    fn tells_the_model(&self, words: &str) -> &Self {
        let items = self.requests.last().unwrap()["items"].to_string();
        assert!(items.contains(words), "{}: the last request has no {words:?}", self.target);
        self
    }
}

/// Runs the shell command on each pin of the CLI.
fn on_every_pin(cli: &str, command: &str) -> Vec<Played> {
    let pins = Path::new(env!("CARGO_MANIFEST_DIR")).join("records").join(cli).join("pins.toml");
    let pins: toml_edit::DocumentMut = std::fs::read_to_string(pins).unwrap().parse().unwrap();
    let play = |(release, _)| {
        let (scratch, target) = (Scratch::new(), format!("{cli}@{release}"));
        scratch.write("model.toml", SCRIPT);
        scratch.write("schema.json", SCHEMA);
        scratch.write("test.sh", format!("{command}\n{SAVE_REQUESTS}"));
        let stdout =
            scratch.run(&format!("exec {target} --script model.toml -- bash test.sh")).exits(0).stdout;
        Played { target, stdout, requests: serde_json::from_str(&scratch.read("requests.json")).unwrap() }
    };
    pins["pins"].as_table().unwrap().iter().map(play).collect()
}

fn codex(arguments: &str) -> Vec<Played> {
    on_every_pin("codex", &format!("codex exec --json --skip-git-repo-check {arguments}"))
}

fn claude(arguments: &str) -> Vec<Played> {
    on_every_pin(
        "claude-code",
        &format!("claude --print --output-format json --permission-mode default {arguments}"),
    )
}

fn both(prompt: &str) -> impl Iterator<Item = Played> {
    codex(prompt).into_iter().chain(claude(prompt))
}

#[test]
fn a_turn_waits_for_its_subagent_whose_prompt_is_scripted_too() {
    for played in both("delegate") {
        played.prints("Delegated.").tells_the_model("All fetched.");
    }
}

#[test]
fn an_mcp_call_reaches_a_slow_stand_in_server() {
    let arguments = r#"["--start-delay","200","--call-delay","200"]"#;
    let codex = codex(&format!(
        r#"-c 'mcp_servers.my-server={{command="pinspike-mcp",args={arguments},required=true}}' 'use the server'"#
    ));
    let claude = claude(&format!(
        r#"'use the server' --allowedTools mcp__my-server__echo --mcp-config '{{"mcpServers":{{"my-server":{{"command":"pinspike-mcp","args":{arguments}}}}}}}'"#
    ));
    for played in codex.into_iter().chain(claude) {
        played.prints("Used.").tells_the_model("Echoed.");
    }
}

#[test]
fn structured_output_arrives_as_each_cli_delivers_it() {
    for played in codex("--output-schema schema.json 'name it'") {
        played.prints(r#""text":"{\"title\":\"Mine\"}""#);
    }
    for played in claude(r#"--json-schema "$(cat schema.json)" 'name it'"#) {
        played.prints(r#""structured_output":{"title":"Mine"}"#);
    }
}

#[test]
fn a_question_is_put_with_a_tool_that_the_release_offers() {
    for played in codex("--enable default_mode_request_user_input choose") {
        let answer =
            &played.prints("Chosen.").requests[1]["items"].as_array().unwrap().last().unwrap()["text"];
        assert!(
            answer == r#"{"answers":{}}"# || answer == r#"{"accepted":true}"#,
            "{}: {answer}",
            played.target
        );
    }
    // Stdin stays open until the question is out, since its end would refuse it.
    let host = r#"{ echo '{"type":"user","message":{"role":"user","content":"choose"}}'
        until grep -qs -e can_use_tool -e '"type":"result"' out; do sleep 0.02; done; } |
        claude --print --input-format stream-json --output-format stream-json --verbose \
          --permission-mode default --permission-prompt-tool stdio > out; grep can_use_tool out"#;
    for played in on_every_pin("claude-code", host) {
        played.prints("AskUserQuestion").prints("Which colour?");
    }
    for played in claude("choose") {
        played.prints("offers no `AskUserQuestion` tool here");
    }
}

#[test]
fn codex_gets_each_message_once_around_a_dropped_stream() {
    for played in codex("stumble") {
        assert_eq!(
            ["First.", "Second."].map(|text| played.stdout.matches(text).count()),
            [1, 1],
            "{}",
            played.stdout
        );
    }
}

#[test]
fn a_counted_fault_is_retried_and_an_overflow_is_understood() {
    for played in both("recover") {
        assert_eq!(played.prints("Recovered.").requests.len(), 2, "{}", played.target);
    }
    for played in codex("overflow") {
        played.prints("turn.failed").prints("ran out of room");
    }
    for played in claude("overflow") {
        played.prints(r#""is_error":true"#).prints("Prompt is too long");
    }
}

#[test]
fn a_conversation_without_tools_is_not_taken_for_a_side_request() {
    for played in claude("'run the errand' --tools ''") {
        played.prints("All fetched.");
    }
}

#[test]
fn the_mcp_server_answers_other_requests_while_a_call_is_held() {
    let scratch = Scratch::new();
    let requests = [
        json!({"id": 1, "method": "tools/call", "params": {"name": "echo", "arguments": {"text": "late"}}}),
        json!({"method": "notifications/initialized"}),
        json!({"id": 2, "method": "no/such"}),
    ];
    scratch.write("in", requests.map(|request| format!("{request}\n")).concat());
    scratch.write("test.sh", "pinspike-mcp --call-after go < in | { head -n 1; touch go; cat; }");
    let Outcome { stdout, .. } = scratch.run(&format!("exec {TARGET} -- bash test.sh")).exits(0);
    let answers: Vec<Value> = stdout.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    assert_eq!(answers.len(), 2);
    assert_eq!(answers[0]["error"]["code"], -32601);
    assert_eq!(answers[1]["result"]["content"][0]["text"], "late");
}
