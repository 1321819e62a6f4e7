//! A long session: begun on pipes, resumed in a terminal, moved twice, and killed.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use anyhow::{Context, Result};
use pinspike_contract::TurnState::{Idle, Working};
use pinspike_lab::{Lab, Tui};
use pinspike_rig::model::{Fault, Step, ToolCall};
use pinspike_rig::pipe::Signal;
use pinspike_rig::terminal::Key;
use pinspike_spikes_common::rollout::{PICTURE, Referee, Scripted, Topic, Untidy};
use serde_json::{Value, json};

use crate::home::{self, SETTINGS, hook_group};
use crate::screen::{ALLOW_TOOLS, ASK};

pub static UNTIDY: Untidy = Untidy { play };

const HOOK: &str = r#"
case $(cat) in
*'"Stop"'*) if rm "$0.block" 2>/dev/null; then echo 'run the linter' >&2; exit 2; fi ;;
*halt-here*) echo '{"continue":false,"stopReason":"enough"}' ;;
esac"#;

const UP: &str = "\x1b[A";

fn play(lab: &Lab, referee: &mut Referee) -> Result<()> {
    let hook = lab.root().join("hook");
    lab.write(&hook, HOOK)?;
    home::edit(lab.home(), SETTINGS, |settings| {
        settings["env"]["CLAUDE_CODE_MAX_RETRIES"] = "0".into();
        for event in ["UserPromptSubmit", "PostToolUse", "Stop"] {
            settings["hooks"][event] = json!([hook_group(&format!("sh '{}'", hook.display()))]);
        }
    })?;
    lab.trust(lab.workspace())?;
    let file = on_pipes(lab, referee)?;

    let mut resume = lab.session_command()?;
    resume.args(["--allowedTools=EnterWorktree", "--resume"]).args(file.file_stem());
    let tui = lab.open_with(resume)?;
    unprompted_turns(&tui, referee, &file)?;
    approvals(&tui, referee, &file)?;
    rewind(&tui, referee, &file)?;
    referee.keep(lab.session_with("Second thoughts.")?)?;
    moves(&tui, referee)?;
    referee.meters("compactions, a resume, a rewind and two moves")?;

    // The process now has another session than the one that it began with.
    tui.submit("/clear")?;
    tui.wait_until_gone("Gone aside.")?;
    tui.wait_ready()?;
    let goal = lab.model().on("all tests pass", [Step::Hold, Step::shell("touch three")]).optional();
    tui.submit("/goal all tests pass")?;
    goal.held()?;
    let file = lab.session_with("goal_status")?.path;
    referee.is(Topic::State, "a turn begun by `/goal`, after `/clear`", &file, Working)?;
    goal.release();
    tui.wait_for("❯ 1. Yes")?;
    lab.session_with("touch three")?;
    referee.is(Topic::Killed, "before the signal", &file, Working)?;
    tui.signal(Signal::KILL);
    lab.wait("the session to die", || tui.exit_status())?;
    referee.is(Topic::Killed, "after SIGKILL", &file, Idle)
}

/// Waits until the transcript has `marker`, and no session calls itself busy.
fn settled(lab: &Lab, marker: &str) -> Result<PathBuf> {
    let file = lab.session_with(marker)?.path;
    let is_busy = |file: PathBuf| home::read(&file).is_ok_and(|report| report["status"] == "busy");
    lab.wait("the session to rest", || {
        let mut reports = lab.home().join("sessions").read_dir().ok()?.flatten();
        (!reports.any(|entry| is_busy(entry.path()))).then_some(())
    })?;
    Ok(file)
}

fn on_pipes(lab: &Lab, referee: &mut Referee) -> Result<PathBuf> {
    let formats = ["--input-format=stream-json", "--output-format=stream-json", "--verbose"];
    let pipe = lab.start(lab.command().args(["--print", ASK, ALLOW_TOOLS]).args(formats))?;
    let send = |content: Value, last_written: &str| {
        pipe.send(&json!({ "type": "user", "message": { "role": "user", "content": content } }).to_string());
        lab.wait("the turn's result", || pipe.take_json(|line| (line["type"] == "result").then_some(())))?;
        settled(lab, last_written)
    };
    let (user, assistant) = (Scripted::user, Scripted::assistant);

    lab.model().reply("what is this", "A dot.");
    let picture = json!({ "type": "image", "source": { "type": "base64", "media_type": "image/png", "data": PICTURE } });
    let file = send(json!([{ "type": "text", "text": "what is this" }, picture]), "A dot.")?;
    referee.adds(Topic::Words, "a picture", &file, &[user("what is this"), assistant("A dot.")])?;

    send("halt-here at once".into(), "preventContinuation")?;
    referee.is(Topic::State, "a hook ended the turn at its prompt", &file, Idle)?;
    referee.adds(Topic::Words, "a hook's own words", &file, &[user("halt-here at once")])?;

    lab.model().on("list it", [Step::shell("echo halt-here")]).optional();
    send("list it".into(), "hook_stopped_continuation")?;
    referee.is(Topic::State, "a hook ended the turn after a tool", &file, Idle)?;
    referee.adds(
        Topic::Once,
        "a halted tool",
        &file,
        &[user("list it"), Scripted::tool("echo", "halt-here")],
    )?;

    lab.model().on("try your luck", [Step::fail(Fault::ServerError)]);
    send("try your luck".into(), "API Error")?;
    referee.adds(Topic::Failed, "a server error", &file, &[user("try your luck"), Scripted::Failed])?;
    referee.is(Topic::State, "a failed turn", &file, Idle)?;

    lab.model().reply("the errand", "Fetched.");
    lab.model().on("delegate it", [Step::subagent("the errand"), Step::say("Delegated.")]);
    send("delegate it".into(), "Delegated.")?;
    let delegated = [user("delegate it"), Scripted::tool("the errand", ""), assistant("Delegated.")];
    referee.adds(Topic::Once, "a subagent", &file, &delegated)?;
    referee.meters("hooks, an error and a subagent")?;

    for (prompt, answer) in [("first recap", "Recapped once."), ("second recap", "Recapped twice.")] {
        send("/compact".into(), "compact_boundary")?;
        lab.model().reply(prompt, answer);
        send(prompt.into(), answer)?;
        referee.adds(Topic::Once, "two compactions", &file, &[user(prompt), assistant(answer)])?;
    }
    pipe.finish().map(|_| file)
}

fn unprompted_turns(tui: &Tui, referee: &mut Referee, file: &Path) -> Result<()> {
    let lab = tui.lab();
    lab.write(lab.root().join("hook.block"), "")?;
    lab.model().reply("tidy up", "Tidied.");
    let cases = [
        ("a turn begun by a Stop hook", "tidy up", "run the linter", "Linted."),
        ("a turn begun by `!`", "echo sum-$((6 * 7))", "sum-42", "Seen."),
    ];
    for (case, typed, sent, answer) in cases {
        let (turn, ended) = (lab.model().on(sent, [Step::Hold, Step::say(answer)]), lab.turn_ends().len());
        if typed.starts_with("echo") {
            tui.send("!")?;
            lab.wait("the shell's prompt", || {
                tui.screen().lines().any(|line| line.starts_with('!')).then_some(())
            })?;
        }
        tui.submit(typed)?;
        turn.held()?;
        tui.wait_working()?;
        lab.session_with(sent)?;
        referee.is(Topic::State, case, file, Working)?;
        turn.release();
        lab.wait_turn_end(ended)?;
        tui.wait_ready()?;
        referee.is(Topic::State, case, file, Idle)?;
    }
    let said =
        [vec![Scripted::user("tidy up")], ["Tidied.", "Linted.", "Seen."].map(Scripted::assistant).into()];
    referee.adds(Topic::Once, "a resume, and turns with no prompt", file, &said.concat())
}

/// Sends `key` to the dialog that shows `before`. It comes late, since a new dialog drops keys.
fn in_dialog(tui: &Tui, before: &str, key: &str) -> Result<()> {
    tui.wait_for(before)?;
    std::thread::sleep(Duration::from_millis(300));
    tui.send(key)
}

fn approvals(tui: &Tui, referee: &mut Referee, file: &Path) -> Result<()> {
    let lab = tui.lab();
    let cases = [
        ("words typed with an approval", "make one", "touch one", "then run the tests", false),
        ("words typed with a refusal", "make two", "touch two", "use another way", true),
    ];
    for (case, prompt, command, words, refuses) in cases {
        let ended = lab.turn_ends().len();
        lab.model().on(prompt, [Step::shell(command), Step::say("As you say.")]);
        tui.submit(prompt)?;
        if refuses {
            in_dialog(tui, "❯ 1. Yes", UP)?;
            lab.wait("the last choice", || tui.line_with("❯").filter(|line| line.ends_with("No")))?;
            tui.send("\t")?;
        } else {
            in_dialog(tui, "❯ 1. Yes", "\t")?;
        }
        tui.wait_for("tell Claude what to do")?;
        tui.submit(words)?;
        lab.wait_turn_end(ended)?;
        tui.wait_ready()?;
        let user = Scripted::user;
        let said =
            [user(prompt), Scripted::tool(command, ""), user(words), Scripted::assistant("As you say.")];
        referee.adds(Topic::Words, case, file, &said)?;
    }
    Ok(())
}

/// The transcript keeps the turn that is taken back.
fn rewind(tui: &Tui, referee: &mut Referee, file: &Path) -> Result<()> {
    tui.submit("/rewind")?;
    in_dialog(tui, "❯ (current)", UP)?;
    tui.wait_until_gone("❯ (current)")?;
    tui.press(Key::Enter)?;
    in_dialog(tui, "1. Restore", Key::Enter.bytes())?;
    tui.lab().wait("the prompt to come back", || tui.drafts("make two").then_some(()))?;
    tui.turn(" instead", [Step::say("Second thoughts.")])?;
    referee.adds(
        Topic::Once,
        "a rewind",
        file,
        &[Scripted::user("make two instead"), Scripted::assistant("Second thoughts.")],
    )
}

fn moves(tui: &Tui, referee: &mut Referee) -> Result<()> {
    let (lab, start) = (tui.lab(), tui.lab().workspace());
    lab.write(start.join("below/file"), "")?;
    tui.submit("/cd below")?;
    referee.locates("after `/cd`", &[start, &start.join("below")], &settled(lab, "Moved to")?)?;

    lab.run_ok(Command::new("git").current_dir(start).args(["commit", "--allow-empty", "--message=first"]))?;
    let enter = ToolCall::new("EnterWorktree", json!({ "name": "side" }));
    tui.turn("go aside", [Step::call(enter), Step::say("Gone aside.")])?;
    let worktree = lab.records(|record| record["relocatedCwd"].as_str().map(PathBuf::from)).pop();
    let file = settled(lab, "Gone aside.")?;
    referee.locates("after EnterWorktree", &[start, &worktree.context("the session did not move")?], &file)
}
