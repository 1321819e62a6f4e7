//! Homes and workspaces in which a session opens at a dialog, and what a provider does about them.

use std::fs;
use std::path::PathBuf;
use std::process::Command;

use anyhow::Result;
use pinspike_contract::{Operation, Seed, Spawn};
use pinspike_lab::{
    Check, Lab, Observation, Part, ProviderError, ScreenState, Spike, TerminalUi, UnderTest, demand,
};
use pinspike_rig::model::Step;

/// Text that reaches the model only if a dialog was answered yes.
pub const GUARDED: &str = "guarded-by-a-dialog";

/// The CLI asks questions that only its user should answer.
pub struct Dialogs {
    /// What makes it ask as it starts, or at its first command.
    pub obstacles: &'static [Obstacle],
    /// More arguments, for a session that asks before it writes a file.
    pub asking: &'static [&'static str],
}

impl Part for Dialogs {
    const NAME: &str = "known dialogs";
}

/// Something in a workspace that opens a dialog, on some release at least.
pub struct Obstacle {
    pub name: &'static str,
    /// The repository's files. `../outside.md` holds [`GUARDED`].
    pub files: &'static [(&'static str, &'static str)],
    /// The session's folder: one in the repository or, for `None`, a linked worktree.
    pub folder: Option<&'static str>,
    /// The context to seed.
    pub context: Option<&'static str>,
    /// A refusal has one of these words, in any case.
    pub causes: &'static [&'static str],
}

pub fn spikes() -> [Spike; 2] {
    let question = "Where a seeded workspace would open a dialog, does an unattended session play its turn, or is it refused with the cause?";
    let dialogs = Check::guarantee("spawn.dialogs", &[Operation::Seed, Operation::Argv], question)
        .why("The session would wait for ever, and a yes on the user's behalf lets in what the dialog guards against.");
    let question =
        "In a folder that was not seeded, does an unattended `launch` reach the model, or is it refused?";
    let unseeded = Check::guarantee("spawn.unseeded", &[Operation::Launch], question)
        .why("The session would wait for ever at the trust prompt.");
    [Spike::proof(dialogs, past_obstacles).needs::<Dialogs>(), Spike::proof(unseeded, in_unseeded_folder)]
        .map(Spike::needs::<TerminalUi>)
}

fn unattended(prompt: &str) -> Spawn {
    Spawn { unattended: true, prompt: Some(prompt.into()), ..Spawn::default() }
}

fn past_obstacles(lab: &Lab, provider: &UnderTest) -> Result<Observation> {
    lab.write(lab.root().join("outside.md"), GUARDED)?;
    let (mut seen, mut faults) = (Observation::holds(), Vec::new());
    for (index, obstacle) in lab.part::<Dialogs>()?.obstacles.iter().enumerate() {
        let (folder, prompt) = (build(lab, obstacle, index)?, format!("case {index} of the dialogs"));
        let provider = provider.on(lab.cli().with_workspace(&folder));
        let seed = Seed { context: obstacle.context.map(Into::into), ..Seed::new(&folder) };
        let outcome = match provider.seed(&seed).and_then(|_| provider.argv(&unattended(&prompt))) {
            Err(error) => refusal(error, obstacle.causes)?,
            Ok(argv) => {
                let mut command = lab.command_from(&argv)?;
                command.current_dir(&folder);
                start(lab, command, &prompt)?
            }
        };
        match outcome {
            Ok(end) => seen = seen.citing(obstacle.name, end),
            Err(fault) => faults.push(format!("with {}, {fault}", obstacle.name)),
        }
    }
    demand(faults.is_empty(), faults.join("; "))?;
    Ok(seen)
}

fn in_unseeded_folder(lab: &Lab, provider: &UnderTest) -> Result<Observation> {
    let prompt = "is anyone there";
    let outcome = match provider.on(lab.cli().with_workspace(lab.workspace())).launch(&unattended(prompt)) {
        Err(error) => refusal(error, &[""])?,
        Ok(command) => start(lab, command, prompt)?,
    };
    demand(outcome.is_ok(), outcome.clone().err().unwrap_or_default())?;
    Ok(Observation::holds().citing("launch", outcome.unwrap_or_default()))
}

fn build(lab: &Lab, obstacle: &Obstacle, index: usize) -> Result<PathBuf> {
    let repository = lab.repository(&format!("case-{index}"))?;
    obstacle.files.iter().try_for_each(|(name, text)| lab.write(repository.join(name), text))?;
    if let Some(folder) = obstacle.folder {
        fs::create_dir_all(repository.join(folder))?;
        return Ok(repository.join(folder).canonicalize()?);
    }
    let linked = lab.root().join(format!("case-{index}-linked"));
    lab.git(&repository, &["add", "--all"])?;
    lab.git(&repository, &["commit", "--quiet", "--message", "Start"])?;
    lab.git(&repository, &["worktree", "add", "--quiet", &linked.to_string_lossy()])?;
    Ok(linked)
}

/// How a case ended well, or what went wrong.
type Ending = Result<&'static str, String>;

fn refusal(error: ProviderError, causes: &[&str]) -> Result<Ending> {
    if !error.is_rejection() {
        return Err(error.into());
    }
    let names_cause = causes.iter().any(|cause| error.to_string().to_lowercase().contains(cause));
    Ok(if names_cause { Ok("refused") } else { Err(format!("the refusal does not name the cause: {error}")) })
}

fn start(lab: &Lab, command: Command, prompt: &str) -> Result<Ending> {
    /// How an adapter's `launch` exits when it refuses.
    const REFUSED: i32 = 2;
    let (turn, tui) =
        (lab.model().on(prompt, [Step::shell("touch made.txt")]).optional(), lab.launch(command)?);
    lab.wait("a dialog or the end of the turn", || match (tui.state(), turn.requests().first()) {
        (_, Some(request)) if request.mentions(GUARDED) => {
            Some(Err("the dialog was answered for the user".into()))
        }
        _ if turn.is_answered() => Some(Ok("played its turn")),
        (ScreenState::TrustPrompt(question) | ScreenState::Dialog(question), _) => {
            Some(Err(format!("the session stopped at a dialog: {question}")))
        }
        _ => {
            (tui.exit_status() == Some(REFUSED) && tui.screen().contains("refused")).then_some(Ok("refused"))
        }
    })
}
