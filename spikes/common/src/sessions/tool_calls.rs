//! Turns in which tools run: reading them back, following them live, and the commits they make.

use std::fs;

use anyhow::Result;
use pinspike_contract::{Operation, Transcript, TurnState};
use pinspike_lab::fixture::Said;
use pinspike_lab::{Check, Lab, Observation, Spike, Tui, agree, not_applicable};
use pinspike_rig::model::{Item, Step};

use crate::verify_reading;

pub fn spikes() -> Vec<Spike> {
    let checks = [
        Check::guarantee(
            "rollout.tools",
            &[Operation::Read],
            "Does `read` give each form of tool call with its output, and a reasoning summary?",
        )
        .why("Most of a real session is tool calls, and their records differ with the model."),
        Check::guarantee(
            "rollout.follow",
            &[Operation::Read],
            "Does `read` show a running tool call, and then only what is new from its offset?",
        )
        .why("A live chat view polls a file that only grows, and must show each message once."),
    ];
    let question = "Does a scripted commit get a trailer, or the model an instruction to add one?";
    let attribution = Check::fact("attribution.commit", question)
        .why("A host that commits in its user's name must know what to scrub.")
        .informs(Operation::Describe);
    vec![Spike::shared(checks, reading), Spike::new(attribution, scripted_commit)]
}

fn open_unconfined<'lab>(lab: &'lab Lab) -> Result<Tui<'lab>> {
    lab.trust(lab.workspace())?;
    let mut command = lab.session_command()?;
    command.args(lab.stage().session_samples().unconfined);
    let tui = lab.launch(command)?;
    tui.wait_ready()?;
    Ok(tui)
}

fn tool(input: &str, output: &str) -> Said {
    Said::Tool { input: input.into(), output: output.into() }
}

fn reading(lab: &Lab) -> Result<()> {
    let instructions = lab.workspace().join(lab.stage().session_samples().tracked_instructions);
    lab.write(instructions, "Injected, and no part of the chat.")?;
    let tui = open_unconfined(lab)?;
    lab.observe("rollout.tools", || every_form(lab, &tui));
    lab.observe("rollout.follow", || follow(lab, &tui));
    Ok(())
}

fn every_form(lab: &Lab, tui: &Tui) -> Result<Observation> {
    // Each output differs from its command, so that neither can pass for the other.
    let steps = [
        Step::think("Two commands, then an edit."),
        Step::say("Starting."),
        Step::shell("echo usual-$((6 * 7))"),
        (lab.stage().session_samples().other_shell_call)("echo other-$((6 * 9)); exit 3".into()),
        Step::write(lab.workspace().join("note.txt").to_string_lossy(), "edited"),
        Step::say("Finished."),
    ];
    let request = tui.turn("use your tools", steps)?;
    // The words for an edit are the CLI's own, so its marker is the last line that the model got.
    let edited = request.outputs().next_back().and_then(|output| output.trim_end().lines().next_back());
    let script = vec![
        Said::User("use your tools".into()),
        Said::Thinking("Two commands, then an edit.".into()),
        Said::Assistant("Starting.".into()),
        tool("echo usual-", "usual-42"),
        tool("echo other-", "other-54"),
        tool("note.txt", edited.unwrap_or_default()),
        Said::Assistant("Finished.".into()),
    ];
    verify_reading(lab, "conversation-tools", lab.transcript_with("use your tools")?, script)?;
    let names = request
        .items
        .iter()
        .filter_map(|item| if let Item::Call(name) = item { Some(&**name) } else { None });
    let seen = Observation::holds().citing("calls", Vec::from_iter(names).join(", "));
    Ok(seen.control(lab.workspace().join("note.txt").exists(), "the edit took effect"))
}

fn follow(lab: &Lab, tui: &Tui) -> Result<Observation> {
    if !lab.provider().describe().capabilities.follow {
        return Err(not_applicable("following a transcript"));
    }
    let ends_with = |case, read: &Transcript, from: usize, script: &[Said], state| {
        agree(case, &(script, state), &(&Said::heard(&read.events[from..], script), read.state))
    };
    let (command, ended) = ("until [ -e go ]; do sleep 0.01; done; cat go", lab.turn_ends().len());
    lab.model().on("wait for it", [Step::shell(command), Step::say("It came.")]);
    tui.submit("wait for it")?;
    let path = lab.transcript_with(command)?.path;
    let during = lab.provider().read(&path, 0)?;
    let so_far = [Said::User("wait for it".into()), tool(command, "")];
    let turn_start = during.events.len().saturating_sub(so_far.len());
    ends_with("the end of a read while the tool runs", &during, turn_start, &so_far, TurnState::Working)?;

    lab.write(lab.root().join("go"), "released")?;
    fs::rename(lab.root().join("go"), lab.workspace().join("go"))?;
    lab.wait_turn_end(ended)?;
    let after = lab.provider().read(&path, during.offset)?;
    let rest = [tool(command, "released"), Said::Assistant("It came.".into())];
    ends_with("a read from that offset", &after, 0, &rest, TurnState::Idle)?;
    agree("the session after an offset", &during.session, &after.session)?;
    Ok(Observation::holds()
        .citing("reads", "the prompt and the open call; then the call's output and the answer"))
}

fn scripted_commit(lab: &Lab) -> Result<Observation> {
    let commits =
        "git commit --allow-empty -m Plain && git commit --allow-empty -m Signed -m 'Signed-off-by: Script'";
    let request = open_unconfined(lab)?.turn("save the work", [Step::shell(commits)])?;
    let trailers = |commit| lab.git(lab.workspace(), &["log", "-1", "--format=%(trailers)", commit]);
    let instructed = request.body.to_string().to_lowercase().contains("co-authored-by");
    let seen = match trailers("HEAD~")?.trim() {
        "" if instructed => Observation::new("instructed").citing("request", "mentions Co-authored-by"),
        "" => Observation::new("none")
            .citing("git log", "no trailer")
            .citing("request", "no mention of Co-authored-by"),
        trailer => Observation::new("trailer").citing("git log", trailer),
    };
    Ok(seen.control(trailers("HEAD")?.contains("Script"), "a trailer that the script wrote is seen"))
}
