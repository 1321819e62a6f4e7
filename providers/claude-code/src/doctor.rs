//! Reports what in a home keeps a hook from firing or a server from loading.
//!
//! Claude Code asks for no approval of the home's hooks, so none is listed.

use std::fs;

use pinspike_contract::{Diagnosis, Error, Installation, Profile, Result};
use pinspike_kit::deploy::unmet_need;
use pinspike_kit::edit::Step::Key;
use pinspike_kit::edit::json::JsonFile;

use crate::state_file;
use crate::{SETTINGS, events, servers};

pub(crate) fn examine(cli: &Installation, profile: Option<&Profile>) -> Result<Diagnosis> {
    let mut problems = Vec::new();
    match profile {
        Some(profile) => problems.extend(profile.hooks.iter().filter_map(|hook| {
            let fault = events::mistake(&hook.event, hook.matcher.as_deref());
            fault.map(|(_, cause)| cause).or_else(|| unmet_need(hook, &events::OFFERS))
        })),
        // Only a profile's home may be missing, until it is deployed.
        None => drop(fs::read_dir(cli.home()).map_err(Error::io("read", cli.home()))?),
    }
    problems.extend(events::problems(&JsonFile::read(&cli.home().join(SETTINGS))?)?);
    problems.extend(skipped_servers(&JsonFile::read(&state_file::path(cli))?)?);
    Ok(Diagnosis { problems, ..Diagnosis::default() })
}

fn skipped_servers(state: &JsonFile) -> Result<Vec<String>> {
    let table = state.get(&[Key(servers::TABLE)])?.unwrap_or_default();
    let problems = table.as_object().into_iter().flatten().filter_map(|(name, server)| {
        let (_, cause) =
            server.as_object().map_or(Some((None, "it must be an object".into())), servers::mistake)?;
        Some(
            state
                .fault(&[Key(servers::TABLE), Key(name)], format!("MCP server {name:?}: {cause}"))
                .to_string(),
        )
    });
    Ok(problems.collect())
}
