//! Logging out.

use anyhow::{Context, Result, ensure};
use pinspike_contract::{AuthState, Operation};
use pinspike_lab::{Check, Lab, Observation, Spike, UnderTest, agree, demand};

use super::status::{Login, status_output};

pub fn spike() -> Spike {
    // With a network, the made-up token would be sent to the vendor to be revoked.
    let check = Check::guarantee(
        "login.logout",
        &[Operation::Logout],
        "Does `logout` remove each kind of stored login?",
    )
    .why("A host must not hand a home on with the last user's login in it.")
    .sealed_only();
    Spike::proof(check, logout)
}

fn logout(lab: &Lab, provider: &UnderTest) -> Result<Observation> {
    let mut seen = Observation::holds();
    for login in lab.part::<Login>()?.states.iter().filter(|login| login.state == AuthState::In) {
        let (before, cli) = status_output(lab, login)?;
        ensure!(before.success(), "{} is no login", login.case);
        agree("the status after a logout", &AuthState::Out, &provider.on(cli.clone()).logout()?.state)
            .context(login.case)?;
        let after = lab.run(cli.command().args(lab.part::<Login>()?.status_arguments))?;
        demand(!after.success(), format!("asked for its status afterwards, the binary {}", after.summary()))
            .context(login.case)?;
        seen = seen.citing("removed", login.case);
    }
    Ok(seen)
}
