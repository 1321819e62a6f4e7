//! `spawn.launch`: what a fake CLI gets from `launch`.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use anyhow::Result;
use pinspike_contract::{Operation, Spawn};
use pinspike_lab::{Check, Lab, Observation, Spike, UnderTest, agree};

const PROMPT: &str = "launch 'this', é日本";

pub fn spike() -> Spike {
    let question = "Does `launch` start the CLI with the prompt, in the home that was given?";
    let check = Check::obligation("spawn.launch", &[Operation::Launch], question)
        .why("A session in the wrong home uses another profile's login, hooks and bill.");
    Spike::proof(check, launch)
}

fn launch(lab: &Lab, provider: &UnderTest) -> Result<Observation> {
    let (fake, variable) = (lab.fake([])?, lab.stage().identity().home_variable);
    let [home, wrapper, log] = ["given-home", "wrapper", "wrapper.home"].map(|name| lab.root().join(name));
    fs::create_dir(&home)?;
    fs::rename(fake.program(), wrapper.with_extension("fake"))?;
    lab.write(
        &wrapper,
        format!("#!/bin/sh\nprintf %s \"${variable}\" > \"$0.home\"\nexec \"$0.fake\" \"$@\"\n"),
    )?;
    fs::set_permissions(&wrapper, fs::Permissions::from_mode(0o755))?;

    let provider = provider.on(lab.cli_in(&home).with_program(wrapper.to_string_lossy()));
    let output =
        lab.run(&mut provider.launch(&Spawn { prompt: Some(PROMPT.into()), ..Spawn::default() })?)?;
    let received = fake.calls()?.pop().and_then(|mut arguments| arguments.pop());
    agree(
        format!("the CLI's last argument, from a launch that {}", output.summary()),
        &Some(PROMPT),
        &received.as_deref(),
    )?;
    agree(format!("the CLI's {variable}"), &home, &fs::read_to_string(log)?.into())?;
    Ok(Observation::holds().citing("received", "the prompt and the home"))
}
