//! Login status, in each state that can be arranged without an account.

use std::path::PathBuf;

use anyhow::{Context, Result};
use pinspike_contract::{AuthState, Installation, Operation};
use pinspike_kit::process::Output;
use pinspike_lab::{Check, Lab, Observation, Part, Spike, UnderTest, agree};
use pinspike_rig::fake::Rule;
use serde::{Deserialize, Serialize};

/// The CLI has a command that says whether it is logged in.
pub struct Login {
    /// The arguments that ask.
    pub status_arguments: &'static [&'static str],
    /// The value of a fact about that command's output.
    pub status_value: fn(&Output) -> String,
    /// The states that can be arranged without an account, logged out first.
    pub states: &'static [LoginState],
}

impl Part for Login {
    const NAME: &str = "status command";
}

#[derive(Debug, Clone, Copy)]
pub struct LoginState {
    pub case: &'static str,
    pub state: AuthState,
    /// Makes a config home that is in this state, and returns it.
    pub arrange: fn(&Lab) -> Result<PathBuf>,
}

/// What the status command printed in a known state. The fixture `status` is a list of these.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct StatusShape {
    pub case: String,
    pub state: AuthState,
    pub arguments: Vec<String>,
    pub output: Output,
}

pub fn spikes() -> Vec<Spike> {
    let out = Check::fact(
        "login.status-out",
        "What exit status and answer does the status command give when logged out?",
    )
    .why("Hosts decide from this whether to show a login page.")
    .informs(Operation::Status);
    let understood =
        Check::guarantee("login.status", &[Operation::Status], "Is each login state understood?")
            .why("The wording, the stream and the exit status have all been known to move.");
    let recorded = Check::obligation("auth.status", &[Operation::Status], "Does every recorded status shape parse to the right answer?")
        .why("A host that takes damaged credentials for a logout, or a warning for a login, sends its user the wrong way.");
    vec![
        Spike::fact(out, logged_out),
        Spike::proof(understood, each_state),
        Spike::proof(recorded, recorded_states),
    ]
}

/// What the status command prints in a state, and the CLI in that state.
pub fn status_output(lab: &Lab, state: &LoginState) -> Result<(Output, Installation)> {
    let cli = lab.cli_in(&(state.arrange)(lab)?);
    let output =
        lab.run(cli.command().args(lab.part::<Login>()?.status_arguments).current_dir(lab.workspace()))?;
    Ok((output, cli))
}

fn logged_out(lab: &Lab) -> Result<Observation> {
    let login = lab.part::<Login>()?;
    Ok(Observation::seen((login.status_value)(&status_output(lab, &login.states[0])?.0)))
}

fn each_state(lab: &Lab, provider: &UnderTest) -> Result<Observation> {
    let login = lab.part::<Login>()?;
    let mut shapes = Vec::new();
    for state in login.states {
        let (output, cli) = status_output(lab, state)?;
        // Asking can change the state: a CLI may replace a file that it finds damaged.
        (state.arrange)(lab)?;
        agree(format!("the CLI {}", output.summary()), &state.state, &provider.on(cli).status()?.state)
            .context(state.case)?;
        let arguments = login.status_arguments.iter().map(|word| (*word).to_owned()).collect();
        shapes.push(StatusShape { case: state.case.to_owned(), state: state.state, arguments, output });
    }
    lab.keep_fixture("status", &shapes)?;
    Ok(Observation::holds()
        .citing("states", Vec::from_iter(shapes.iter().map(|shape| shape.case.as_str())).join(", ")))
}

fn recorded_states(lab: &Lab, provider: &UnderTest) -> Result<Observation> {
    let shapes: Vec<StatusShape> = lab.fixture("status")?;
    for shape in &shapes {
        lab.fake([Rule::replaying(&shape.arguments, &shape.output)])?;
        let status = provider.status().context(shape.case.clone())?;
        agree(format!("the CLI {}", shape.output.summary()), &shape.state, &status.state)
            .context(shape.case.clone())?;
    }
    Ok(Observation::holds()
        .citing("shapes", Vec::from_iter(shapes.iter().map(|shape| shape.case.as_str())).join(", ")))
}
