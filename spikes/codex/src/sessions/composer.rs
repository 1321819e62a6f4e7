//! Text that Codex acts on instead of sending.

use anyhow::{Context, Result};
use pinspike_contract::{Intent, Operation, Refusal, TurnState};
use pinspike_rig::{Check, Lab, Observation, Spike, agree, demand};

const BANG: &str = "!touch ran";

pub fn spikes() -> Vec<Spike> {
    let bang = Check::fact("spawn.bang-prompt", "What becomes of a prompt in argv that starts with `!`?")
        .why("A host that passes on someone else's text would run it, with no model and no approval.")
        .informs(Operation::Argv);
    let question =
        "Does a reply that looks like a command or a mention arrive as text, unless it is refused?";
    let literal = Check::guarantee("keys.reply-literal", &[Operation::Recipe], question)
        .why("Even in a paste, `/` and `!` run commands, and `@` and `$` open a list that takes the Enter.");
    vec![Spike::new(bang, bang_prompt), Spike::new(literal, literal_replies)]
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

fn literal_replies(lab: &Lab) -> Result<Observation> {
    lab.write(lab.workspace().join("notes.txt"), "")?;
    let skill = "---\nname: notary\ndescription: A completion.\n---\nNothing.\n";
    lab.write(lab.home().join("skills/notary/SKILL.md"), skill)?;
    let tui = lab.open()?;
    let mut seen = Observation::holds();
    for text in ["/status of the build", "look at @not", "it costs $not", BANG] {
        let recipe = match lab.provider().recipe(&lab.cli(), &Intent::Reply(text.into()), TurnState::Idle) {
            Err(error) if error.refusal() == Some(Refusal::UnsafeText) => {
                seen = seen.citing("refused", text);
                continue;
            }
            recipe => recipe?,
        };
        let (turn, ended) = (lab.model().reply(text, "Only text."), lab.turn_ends().len());
        tui.play(&recipe)?;
        let end = lab.wait_turn_end(ended);
        demand(!turn.requests().is_empty(), format!("{text:?} did not reach the model"))?;
        end.with_context(|| format!("after {text:?}"))?;
        agree("the reply that the model got", &Some(text), &turn.started()?.user_text(text))?;
        tui.wait_ready()?;
        seen = seen.citing("arrived", text);
    }
    Ok(seen)
}
