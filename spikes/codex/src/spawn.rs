//! The command line, and a prompt in it that Codex acts on instead of sending.

use anyhow::Result;
use pinspike_contract::Operation;
use pinspike_lab::{Check, Lab, Observation, Spike};
use pinspike_spikes_common::spawn::CommandLine;

use crate::model;

pub static COMMAND_LINE: CommandLine = CommandLine {
    subcommand: "logout",
    model: ("gpt-5.5", "high"),
    forbidden: &["commit_attribution", "[high]", "--dangerously-bypass-hook-trust"],
    relaxing: &["danger-full-access", "--dangerously", "--ask-for-approval", "--approve-for-me", "--yolo"],
    effort_on_wire: model::effort,
};

const BANG: &str = "!touch ran";

pub fn spikes() -> Vec<Spike> {
    let bang = Check::fact("spawn.bang-prompt", "What becomes of a prompt in argv that starts with `!`?")
        .why("A host that passes on someone else's text would run it, with no model and no approval.")
        .informs(Operation::Argv);
    vec![Spike::fact(bang, bang_prompt)]
}

fn bang_prompt(lab: &Lab) -> Result<Observation> {
    lab.trust(lab.workspace())?;
    let runs = |prompt: &str| {
        let turn = lab.model().reply(BANG, "Only text.").optional();
        let mut command = lab.session_command()?;
        command.args(["--", prompt]);
        let _tui = lab.launch(command)?;
        lab.wait("the command's file or a request", || {
            let ran = lab.workspace().join("ran").exists();
            (ran || !turn.requests().is_empty()).then_some(ran)
        })
    };
    let word = |ran| if ran { "runs" } else { "sent" };
    let spaced = word(runs(&format!(" {BANG}"))?);
    Ok(Observation::seen(word(runs(BANG)?)).citing("prompt", BANG).control("after a space", "sent", spaced))
}
