//! Text that Codex acts on instead of sending.

use anyhow::Result;
use pinspike_contract::Operation;
use pinspike_lab::{Check, Lab, Observation, Spike};

const BANG: &str = "!touch ran";

pub fn spikes() -> Vec<Spike> {
    let bang = Check::fact("spawn.bang-prompt", "What becomes of a prompt in argv that starts with `!`?")
        .why("A host that passes on someone else's text would run it, with no model and no approval.")
        .informs(Operation::Argv);
    vec![Spike::new(bang, bang_prompt)]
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
    let spaced_runs = runs(&format!(" {BANG}"))?;
    let seen = Observation::either(runs(BANG)?, "runs", "sent").citing("prompt", BANG);
    Ok(seen.control(!spaced_runs, "after a space it goes to the model"))
}
