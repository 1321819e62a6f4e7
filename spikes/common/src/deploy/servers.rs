//! `deploy.added-keys` and `deploy.private`: what becomes of secrets in a deployed server.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::PathBuf;

use anyhow::{Context, Result};
use pinspike_contract::Operation;
use pinspike_lab::{Check, Lab, Observation, Spike, UnderTest, Violation, demand};

use super::profile::{Deployable, deploy_profile};

const SECRET: &str = "made-up-secret";

pub fn spikes() -> [Spike; 2] {
    let obligation = |id, question| Check::obligation(id, &[Operation::Deploy], question);
    let added =
        obligation("deploy.added-keys", "Does a key that the user adds to a deployed server's `env` stay?")
            .why("It is often a token, and the only copy.");
    let private =
        obligation("deploy.private", "Is a file that gets a server's arguments closed to other users?")
            .why("Arguments hold tokens as often as `env` does.");
    [Spike::proof(added, added_keys), Spike::proof(private, private_file)]
}

/// Fills the home with a user's own files, which everyone can read, and returns their paths.
fn fill_home(lab: &Lab) -> Result<Vec<PathBuf>> {
    let homes = (lab.part::<Deployable>()?.homes)(lab.home());
    let sound = homes.iter().filter(|home| !home.damaged).max_by_key(|home| home.files.len());
    let write = |(name, text): &(&str, String)| {
        let path = lab.home().join(name);
        lab.write(&path, text)?;
        fs::set_permissions(&path, fs::Permissions::from_mode(0o644))?;
        Ok(path)
    };
    sound.context("the stage has no sound home")?.files.iter().map(write).collect()
}

fn holding(files: &[PathBuf], marker: &str) -> Result<(PathBuf, String)> {
    let mut texts = files.iter().filter_map(|path| Some((path.clone(), fs::read_to_string(path).ok()?)));
    let lost = || Violation::new(format!("`{marker}` is in none of the CLI's files")).into();
    texts.find(|(_, text)| text.contains(marker)).ok_or_else(lost)
}

fn added_keys(lab: &Lab, provider: &UnderTest) -> Result<Observation> {
    let files = fill_home(lab)?;
    let deploy = |env: &str| {
        deploy_profile(lab, provider, &format!("mcp_servers.ours = {{ command = 'serve'{env} }}"))
    };
    // Renaming a deployed key adds one, in whatever way the provider has spelled the table.
    deploy(&format!(", env.MODE = 'a', env.SPARE = '{SECRET}'"))?;
    let (path, text) = holding(&files, SECRET)?;
    lab.write(path, text.replace("SPARE", "USERS_TOKEN"))?;
    for env in [", env.MODE = 'a'", ", env.MODE = 'a'", ", env.MODE = 'b'", ""] {
        deploy(env)?;
        holding(&files, "USERS_TOKEN").with_context(|| format!("after a deploy of `command`{env}"))?;
    }
    Ok(Observation::holds().citing("kept", "while the profile's `env` stayed, changed and went"))
}

fn private_file(lab: &Lab, provider: &UnderTest) -> Result<Observation> {
    let files = fill_home(lab)?;
    deploy_profile(
        lab,
        provider,
        &format!("mcp_servers.ours = {{ command = 'serve', args = ['--key', '{SECRET}'] }}"),
    )?;
    let (path, _) = holding(&files, SECRET)?;
    let is_open = path.metadata()?.permissions().mode() & 0o004 != 0;
    demand(!is_open, format!("everyone can read the token in {}", path.display()))?;
    Ok(Observation::holds().citing("closed", path.display()))
}
