//! Reports what in a home keeps a hook from firing or a server from loading.
//!
//! Claude Code asks for no approval of the home's hooks, so none is listed.

use std::fs;

use pinspike_contract::{Diagnosis, Error, Installation, Profile, Result};
use pinspike_kit::deploy::unmet_need;
use pinspike_kit::edit::Step::Key;
use pinspike_kit::edit::json::JsonFile;

use crate::{SETTINGS, events, loading, servers, state_file};

pub(crate) fn examine(cli: &Installation, profile: Option<&Profile>) -> Result<Diagnosis> {
    // Only a profile's home may be missing, until it is deployed.
    if profile.is_none() {
        fs::read_dir(cli.home()).map_err(Error::io("read", cli.home()))?;
    }
    let (settings, state) =
        (JsonFile::read(&cli.home().join(SETTINGS))?, JsonFile::read(&state_file::path(cli))?);
    let table =
        state.get(&[Key(servers::TABLE)])?.and_then(|table| table.as_object().cloned()).unwrap_or_default();
    let verdict = loading::ask(cli, &[&settings], &table)?;

    let mut problems = Vec::new();
    for hook in profile.iter().flat_map(|profile| &profile.hooks) {
        let is_deployed = settings.get(&[Key("hooks"), Key(&hook.event)])?.is_some();
        let fault = events::mistake(hook, verdict.is_some() && is_deployed);
        problems.extend(fault.map(|(_, cause)| cause).or_else(|| unmet_need(hook, &events::OFFERS)));
    }
    problems.extend(events::problems(&settings, verdict.is_some())?);
    let faults = verdict.iter().flat_map(|verdict| &verdict.settings);
    problems.extend(faults.map(|fault| fault.in_file(&settings).to_string()));
    for (name, server) in &table {
        let cause = match (server.as_object(), &verdict) {
            (None, _) => Some("it must be an object".to_owned()),
            (Some(server), None) => servers::mistake(server).map(|(_, cause)| cause),
            (Some(server), Some(verdict)) => {
                let skipped = verdict.servers.iter().find(|(skipped, _)| skipped == name);
                servers::misspelling(server)
                    .map(|(_, cause)| cause)
                    .or(skipped.map(|(_, cause)| cause.clone()))
            }
        };
        let place = [Key(servers::TABLE), Key(name)];
        problems.extend(
            cause.map(|cause| state.fault(&place, format!("MCP server {name:?}: {cause}")).to_string()),
        );
    }
    Ok(Diagnosis { problems, ..Diagnosis::default() })
}
