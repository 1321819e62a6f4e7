//! Reading turns that leave no ordinary record.

use anyhow::{Context, Result, ensure};
use pinspike_contract::{Intent, Operation, TurnState};
use pinspike_lab::{Check, Lab, Observation, Spike, UnderTest, agree};
use pinspike_rig::model::Step;
use pinspike_rig::terminal::Key;
use pinspike_spikes_common::rollout::{Conversation, Scripted, verify_reading};

use crate::screen::ALLOW_TOOLS;
use crate::transcript::STORE;

pub fn spikes() -> Vec<Spike> {
    let question =
        "Does `read` give a long reply that was sent while a tool ran, once and as it was written?";
    let queued = Check::guarantee("rollout.queued", &[Operation::Recipe, Operation::Read], question)
        .why("It is recorded as an attachment among injected ones, and not as a message of the user's.");
    let question = "Does `read` say `idle` after an Esc that came before the model's first words?";
    let withdrawn = Check::guarantee("rollout.withdrawn", &[Operation::Read], question)
        .why("The transcript does not end that turn, so a host would show it working for ever.");
    let question = "Does `read` pair a tool's result with its call when the result was written first?";
    let order = Check::obligation("transcript.order", &[Operation::Read], question).why(
        "Earlier releases wrote them so at times. No pin was seen to, so a recording's lines are swapped.",
    );
    vec![
        Spike::proof(queued, queued_reply),
        Spike::proof(withdrawn, withdrawn_prompt),
        Spike::proof(order, results_first),
    ]
}

fn results_first(lab: &Lab, provider: &UnderTest) -> Result<Observation> {
    let Conversation { script, files } = lab.fixture("conversation-tools")?;
    let (path, mut records) = files.in_home(lab.home()).next().context("the fixture has no transcript")?;
    let places = |kind: &str| {
        let holds = |record: &str| {
            serde_json::from_str(record)
                .is_ok_and(|record: serde_json::Value| record["message"]["content"][0]["type"] == kind)
        };
        Vec::from_iter((0..records.len()).filter(|&line| holds(records[line])))
    };
    let pairs: Vec<_> = places("tool_use").into_iter().zip(places("tool_result")).collect();
    ensure!(!pairs.is_empty(), "the recording has no tool call");
    pairs.iter().for_each(|&(call, result)| records.swap(call, result));
    (STORE.storage.write)(&path, &records, None)?;
    agree(path.display(), &script, &Scripted::of(&provider.read(&path, 0)?.events, &script))?;
    Ok(Observation::holds().citing("swapped", format!("{} calls with their results", pairs.len())))
}

fn queued_reply(lab: &Lab, provider: &UnderTest) -> Result<Observation> {
    let (command, reply) =
        ("until [ -e ../go ]; do sleep 0.01; done; echo $((6 * 7))", "also this\n2\n3\n4\n5\n6\n7");
    lab.trust(lab.workspace())?;
    // Whether the reply comes in the user's name differs by release, so either script may answer.
    lab.model().on("start waiting", [Step::shell(command), Step::say("Both done.")]);
    lab.model().reply("also this", "Both done.").optional();
    let mut session = lab.session_command()?;
    session.args([ALLOW_TOOLS, "start waiting"]);
    let tui = lab.launch(session)?;
    let path = lab.session_with(command)?.path;

    tui.play(&provider.recipe(&Intent::Reply(reply.into()), TurnState::Working)?)?;
    lab.wait_record("the reply to be queued", |record| (record["operation"] == "enqueue").then_some(()))?;
    lab.write(lab.root().join("go"), "")?;
    lab.wait_turn_end(0)?;
    let script = vec![
        Scripted::User("start waiting".into()),
        Scripted::Tool { input: command.into(), output: "42".into() },
        Scripted::User(reply.into()),
        Scripted::Assistant("Both done.".into()),
    ];
    verify_reading(lab, provider, "conversation-queued", lab.session_with(command)?, script)?;
    agree("the records that `read` did not know", &0, &provider.read(&path, 0)?.skipped)?;
    let attached = lab.records(|record| (record["attachment"]["type"] == "queued_command").then_some(()));
    ensure!(attached.len() == 1, "the reply was not recorded as a `queued_command`");
    Ok(Observation::holds().citing("read", "the reply, after the tool"))
}

fn withdrawn_prompt(lab: &Lab, provider: &UnderTest) -> Result<Observation> {
    let tui = lab.open()?;
    let turn = lab.model().hold("a slow question");
    tui.submit("a slow question")?;
    turn.started()?;
    tui.wait_working()?;
    let path = lab.session_with("a slow question")?.path;
    let state = || provider.read(&path, 0).map(|transcript| transcript.state);
    agree("the state before Esc", &TurnState::Working, &state()?)?;

    tui.press(Key::Esc)?;
    let says_idle = |file: std::fs::DirEntry| {
        crate::home::read(&file.path()).is_ok_and(|report| report["status"] == "idle")
    };
    lab.wait("the session to call itself idle", || {
        lab.home().join("sessions").read_dir().ok()?.flatten().any(says_idle).then_some(())
    })?;
    agree("the state after Esc", &TurnState::Idle, &state()?)?;
    Ok(Observation::holds().citing("read", "`working` before the key, and `idle` after it"))
}
