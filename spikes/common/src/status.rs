//! Login status, in each state that can be arranged without an account.

use anyhow::{Context, Result};
use pinspike_contract::{Installation, Operation};
use pinspike_kit::process::Output;
use pinspike_lab::fixture::StatusShape;
use pinspike_lab::samples::LoginState;
use pinspike_lab::{Check, Lab, Observation, Spike, agree, not_applicable};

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
    vec![
        Spike::new(out, |lab| status_fact(lab, &lab.stage().core_samples().login_states[0])),
        Spike::new(understood, each_state),
    ]
}

/// What the status command prints in a state, and the CLI in that state.
pub fn status_output(lab: &Lab, state: &LoginState) -> Result<(Output, Installation)> {
    let cli = lab.cli_in(&(state.arrange)(lab)?);
    let output = lab
        .run(cli.command().args(lab.stage().core_samples().status_arguments).current_dir(lab.workspace()))?;
    Ok((output, cli))
}

/// The status in a state, as a fact. Its control is a state with another answer.
pub fn status_fact(lab: &Lab, state: &LoginState) -> Result<Observation> {
    let samples = lab.stage().core_samples();
    let value = |state| status_output(lab, state).map(|(output, _)| (samples.status_value)(&output));
    let twin = samples
        .login_states
        .iter()
        .find(|other| other.state != state.state)
        .context("the stage has one login state")?;
    let (seen, otherwise) = (value(state)?, value(twin)?);
    Ok(Observation::new(&seen).control(seen != otherwise, &format!("{}: {otherwise}", twin.case)))
}

fn each_state(lab: &Lab) -> Result<Observation> {
    let auth = lab.provider().auth().ok_or_else(|| not_applicable("login status"))?;
    let samples = lab.stage().core_samples();
    let mut shapes = Vec::new();
    for state in samples.login_states {
        let (output, cli) = status_output(lab, state)?;
        // Asking can change the state: a CLI may replace a file that it finds damaged.
        (state.arrange)(lab)?;
        agree(format!("the CLI {}", output.summary()), &state.state, &auth.status(&cli)?.state)
            .context(state.case)?;
        let arguments = samples.status_arguments.iter().map(|word| (*word).to_owned()).collect();
        shapes.push(StatusShape { case: state.case.to_owned(), state: state.state, arguments, output });
    }
    lab.keep_fixture("status", &shapes)?;
    Ok(Observation::holds()
        .citing("states", Vec::from_iter(shapes.iter().map(|shape| shape.case.as_str())).join(", ")))
}
