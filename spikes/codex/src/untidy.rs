//! A long session on the app-server, which ends by being moved and killed.

use std::path::PathBuf;

use anyhow::Result;
use pinspike_contract::TurnState::{Idle, Working};
use pinspike_lab::Lab;
use pinspike_rig::model::{Fault, Step, ToolCall};
use pinspike_rig::pipe::Signal;
use pinspike_spikes_common::rollout::{PICTURE, Referee, Scripted, Topic, Untidy};
use serde_json::{Value, json};

use crate::app_server::Server;
use crate::hooks::setup;
use crate::rollout::event;

pub static UNTIDY: Untidy = Untidy { play };

const HOOK: &str = r#"
case $(cat) in
*'"Stop"'*) if rm "$0.block" 2>/dev/null; then echo 'run the linter' >&2; exit 2; fi ;;
*forbidden*) echo denied >&2; exit 2 ;;
esac"#;

const COMPACT_PROMPT: &str = "sum it all up";

struct Thread<'a> {
    lab: &'a Lab<'a>,
    server: &'a Server<'a>,
    id: String,
}

impl Thread<'_> {
    /// Calls a method that starts a turn, and returns the turn's id.
    fn begin(&self, method: &str, mut params: Value) -> Result<Value> {
        params["threadId"] = self.id.as_str().into();
        Ok(self.server.call(method, params)?["turn"]["id"].take())
    }

    /// Waits for the turn to end, and returns the rollout that says so.
    fn end(&self) -> Result<PathBuf> {
        let turn = self.server.turn_end(&self.id)?;
        let is_end =
            |record: &Value| event(record, "task_complete").is_some_and(|end| end["turn_id"] == turn);
        self.lab.wait("the rollout to end the turn", || {
            let mut own =
                self.lab.sessions().into_iter().filter(|file| file.path.to_string_lossy().contains(&self.id));
            own.find(|file| file.records.iter().any(is_end)).map(|file| file.path)
        })
    }

    fn turn(&self, prompt: &str, steps: impl IntoIterator<Item = Step>) -> Result<PathBuf> {
        self.lab.model().on(prompt, steps);
        self.server.submit(&self.id, prompt)?;
        self.end()
    }

    fn compact(&self) -> Result<PathBuf> {
        self.lab.model().reply(COMPACT_PROMPT, "A summary.");
        self.begin("thread/compact/start", json!({}))?;
        self.end()
    }
}

fn text(text: &str) -> Value {
    json!({ "type": "text", "text": text })
}

fn play(lab: &Lab, referee: &mut Referee) -> Result<()> {
    lab.own_setup()?;
    let hook = lab.root().join("hook");
    lab.write(&hook, HOOK)?;
    let hooks = [setup::group(&format!("sh '{}'", hook.display()))];
    setup::declare(lab, json!({ "UserPromptSubmit": hooks, "Stop": hooks }))?;
    let mut codex = lab.command();
    codex.args(["-c", &format!("compact_prompt={COMPACT_PROMPT}")]);
    for retries in ["request", "stream"] {
        codex.args(["-c", &format!("model_providers.standin.{retries}_max_retries=0")]);
    }
    let server = Server::start_from(lab, codex)?;
    setup::approve(lab, &server)?;
    let id =
        server.thread("thread/start", json!({ "approvalPolicy": "on-request", "sandbox": "read-only" }))?;
    let thread = Thread { lab, server: &server, id };

    conversation(&thread, referee)?;
    let id = server.thread("thread/fork", json!({ "threadId": thread.id }))?;
    referee.takes("a fork that was compacted at once", &Thread { id, ..thread }.compact()?)?;
    revisions(&thread, referee)?;
    referee.meters("hooks, errors, a subagent, a fork, compactions, a review and a rewind")?;

    let elsewhere = lab.repository("elsewhere")?;
    let last = lab.model().hold("go on over there");
    thread.begin("turn/start", json!({ "cwd": elsewhere, "input": [text("go on over there")] }))?;
    last.held()?;
    let file = lab.session_with("go on over there")?.path;
    referee.locates("after a turn in another folder", &[lab.workspace(), &elsewhere], &file)?;
    referee.is(Topic::Killed, "before the signal", &file, Working)?;
    server.pipe().signal(Signal::KILL);
    server.pipe().finish()?;
    referee.is(Topic::Killed, "after SIGKILL", &file, Idle)
}

fn conversation(thread: &Thread, referee: &mut Referee) -> Result<()> {
    let (lab, user, assistant) = (thread.lab, Scripted::user, Scripted::assistant);
    thread.server.submit(&thread.id, "forbidden words")?;
    let file = thread.end()?;
    referee.takes("a first prompt that a hook denied", &file)?;
    referee.is(Topic::State, "a hook ended the turn at its prompt", &file, Idle)?;

    // The stand-in takes the tags around a picture for later prompts, so the words come last.
    lab.model().reply("what is this", "A dot.");
    let picture = json!({ "type": "image", "url": format!("data:image/png;base64,{PICTURE}") });
    thread.begin("turn/start", json!({ "input": [picture, text("what is this")] }))?;
    referee.adds(Topic::Words, "a picture", &thread.end()?, &[user("what is this"), assistant("A dot.")])?;

    let from_editor =
        "# Context from my IDE setup:\n\n## Active file: a.txt\n\n## My request for Codex:\nsort it";
    thread.turn(from_editor, [Step::say("Sorted.")])?;
    referee.adds(Topic::Words, "an editor's context", &file, &[user("sort it"), assistant("Sorted.")])?;

    lab.write(lab.root().join("hook.block"), "")?;
    lab.model().reply("tidy up", "Tidied.");
    let sent_back = lab.model().on("run the linter", [Step::Hold, Step::say("Linted.")]);
    thread.server.submit(&thread.id, "tidy up")?;
    sent_back.held()?;
    referee.is(Topic::State, "a Stop hook sent the model back", &file, Working)?;
    sent_back.release();
    referee.adds(
        Topic::Words,
        "a hook's own words",
        &thread.end()?,
        &[user("tidy up"), assistant("Tidied."), assistant("Linted.")],
    )?;

    let escalated =
        json!({ "cmd": "touch one", "sandbox_permissions": "require_escalated", "justification": "to see" });
    thread.turn(
        "make one",
        [Step::call(ToolCall::new("exec_command", escalated)), Step::fail(Fault::ServerError)],
    )?;
    let failed = [user("make one"), Scripted::tool("touch one", ""), Scripted::Failed];
    referee.adds(Topic::Failed, "a server error after a refused approval", &file, &failed)?;
    thread.turn("try your luck", [Step::fail(Fault::UsageLimit)])?;
    referee.adds(Topic::Failed, "a usage limit", &file, &[user("try your luck"), Scripted::Failed])?;
    referee.is(Topic::State, "a failed turn", &file, Idle)?;

    lab.model().reply("the errand", "Fetched.");
    thread.turn("delegate it", [Step::subagent("the errand"), Step::say("Delegated.")])?;
    let delegated = [
        user("delegate it"),
        Scripted::tool("the errand", ""),
        Scripted::tool("", ""),
        assistant("Delegated."),
    ];
    referee.adds(Topic::Once, "a subagent", &file, &delegated)
}

fn revisions(thread: &Thread, referee: &mut Referee) -> Result<()> {
    let (lab, user, assistant) = (thread.lab, Scripted::user, Scripted::assistant);
    referee.adds(Topic::Once, "a compaction", &thread.compact()?, &[])?;

    lab.model().reply("look it over", "Looks fine.");
    thread
        .begin("review/start", json!({ "target": { "type": "custom", "instructions": "look it over" } }))?;
    referee.adds(
        Topic::Once,
        "a review",
        &thread.end()?,
        &[user("look it over"), assistant("Looks fine.")],
    )?;

    lab.model().reply("a bad idea", "Regretted.");
    let turn = thread.begin("turn/start", json!({ "input": [text("a bad idea")] }))?;
    referee.adds(Topic::Once, "a rewind", &thread.end()?, &[user("a bad idea"), assistant("Regretted.")])?;
    referee.keep(lab.session_with("Regretted.")?)?;
    // A release has one method or the other. After the second, the thread goes on in a new rollout.
    thread
        .begin("thread/rollback", json!({ "numTurns": 1 }))
        .or_else(|_| thread.begin("thread/revert", json!({ "beforeTurnId": turn })))?;
    let file = thread.turn("a better idea", [Step::say("Second thoughts.")])?;
    referee.adds(Topic::Once, "a rewind", &file, &[user("a better idea"), assistant("Second thoughts.")])
}
