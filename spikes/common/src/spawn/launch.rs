//! What a fake CLI gets from `launch`.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::PathBuf;

use anyhow::Result;
use pinspike_contract::{Operation, Spawn};
use pinspike_lab::{Check, Lab, Observation, Spike, UnderTest, agree, demand};

const PROMPT: &str = "launch 'this', é日本";

pub fn spike() -> Spike {
    let question = "Does `launch` start the CLI with the prompt, in the home that was given?";
    let check = Check::obligation("spawn.launch", &[Operation::Launch], question)
        .why("A session in the wrong home uses another profile's login, hooks and bill.");
    Spike::proof(check, launch)
}

/// For a CLI that sets the variables in `marks` for its children.
pub fn environment(marks: &'static [&'static str]) -> Spike {
    let question = "Does `launch` keep back the variables that mark its caller as part of another session?";
    let check = Check::obligation("spawn.environment", &[Operation::Launch], question).why(
        "A session that is started from inside another may take itself for a child, and write no transcript.",
    );
    Spike::proof(check, move |lab, provider| from_a_session(lab, provider, marks))
}

fn from_a_session(lab: &Lab, provider: &UnderTest, marks: &[&str]) -> Result<Observation> {
    const ORDINARY: &str = "HOSTS_OWN_SETTING";
    let wrapper = wrap(lab, "env")?;
    let mut command =
        provider.on(lab.cli().with_program(wrapper.to_string_lossy())).launch(&Spawn::default())?;
    for name in marks.iter().chain([&ORDINARY]) {
        // As if it were inherited: what the command itself sets or removes outranks that.
        if command.get_envs().all(|(known, _)| known != *name) {
            command.env(name, "1");
        }
    }
    lab.run(&mut command)?;
    let received = fs::read_to_string(wrapper.with_extension("log")).unwrap_or_default();
    let has = |name: &&str| received.lines().any(|line| line == format!("{name}=1"));
    demand(has(&ORDINARY), "the CLI did not get the host's other variables")?;
    agree("the variables that were passed on", &Vec::new(), &marks.iter().copied().filter(has).collect())?;
    Ok(Observation::holds().citing("kept back", marks.join(", ")))
}

/// A program that saves what the shell command `report` prints in a `.log` beside it, and then is the fake.
fn wrap(lab: &Lab, report: &str) -> Result<PathBuf> {
    let wrapper = lab.root().join("wrapper");
    fs::rename(lab.fake([])?.program(), wrapper.with_extension("fake"))?;
    lab.write(&wrapper, format!("#!/bin/sh\n{report} > \"$0.log\"\nexec \"$0.fake\" \"$@\"\n"))?;
    fs::set_permissions(&wrapper, fs::Permissions::from_mode(0o755))?;
    Ok(wrapper)
}

fn launch(lab: &Lab, provider: &UnderTest) -> Result<Observation> {
    let (fake, variable) = (lab.fake([])?, lab.stage().identity().home_variable);
    let (home, wrapper) = (lab.root().join("given-home"), wrap(lab, &format!("printf %s \"${variable}\""))?);
    fs::create_dir(&home)?;

    let provider = provider.on(lab.cli_in(&home).with_program(wrapper.to_string_lossy()));
    let output =
        lab.run(&mut provider.launch(&Spawn { prompt: Some(PROMPT.into()), ..Spawn::default() })?)?;
    let received = fake.calls()?.pop().and_then(|mut arguments| arguments.pop());
    agree(
        format!("the CLI's last argument, from a launch that {}", output.summary()),
        &Some(PROMPT),
        &received.as_deref(),
    )?;
    agree(
        format!("the CLI's {variable}"),
        &home,
        &fs::read_to_string(wrapper.with_extension("log"))?.into(),
    )?;
    Ok(Observation::holds().citing("received", "the prompt and the home"))
}
