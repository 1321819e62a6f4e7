//! Logging out.

use anyhow::{Context, Result};
use pinspike_contract::{AuthState, Operation};
use pinspike_lab::{Check, Lab, Observation, Spike, agree, not_applicable};
use pinspike_spikes_common::status_output;

use crate::samples::LOGIN_STATES;

pub fn spikes() -> Vec<Spike> {
    // With a network, the made-up token would be sent to the vendor to be revoked.
    let check = Check::guarantee(
        "login.logout",
        &[Operation::Logout],
        "Does `logout` remove each kind of stored login?",
    )
    .why("A host must not hand a home on with the last user's login in it.")
    .sealed_only();
    vec![Spike::new(check, logout)]
}

fn logout(lab: &Lab) -> Result<Observation> {
    let auth = lab.provider().auth().ok_or_else(|| not_applicable("logout"))?;
    let mut seen = Observation::holds();
    for login in LOGIN_STATES.iter().filter(|login| login.state == AuthState::In) {
        let (before, cli) = status_output(lab, login)?;
        agree("the status after a logout", &AuthState::Out, &auth.logout(&cli)?.state).context(login.case)?;
        let after = lab.run(cli.command().args(["auth", "status"]))?;
        agree("the binary's own exit status after it", &Some(1), &after.code).context(login.case)?;
        seen = seen.control(before.success(), &format!("{} is a login before", login.case));
    }
    Ok(seen)
}
