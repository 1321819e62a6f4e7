//! Reports what in a home keeps a hook from firing or a server from loading.
//!
//! Claude Code asks for no approval of the home's hooks, and refreshes its own credentials, so
//! there is no verdict on either.

use std::fs;

use pinspike_contract::{Diagnosis, Error, Installation, Profile, Result};
use pinspike_kit::deploy::unmet_need;
use pinspike_kit::edit::Step::Key;
use pinspike_kit::edit::json::JsonFile;
use serde_json::Value;

use crate::state_file;
use crate::{SETTINGS, events, servers};

pub(crate) fn examine(cli: &Installation, profile: Option<&Profile>) -> Result<Diagnosis> {
    let mut problems = Vec::new();
    match profile {
        Some(profile) => problems.extend(profile.hooks.iter().filter_map(|hook| {
            let fault = events::fault(&hook.event, hook.matcher.as_deref());
            fault.map(|(_, cause)| cause).or_else(|| unmet_need(hook, &events::OFFERS))
        })),
        // Only a profile's home may be missing, until it is deployed.
        None => drop(fs::read_dir(cli.home()).map_err(Error::io("read", cli.home()))?),
    }
    problems.extend(events::problems(&JsonFile::read(&cli.home().join(SETTINGS))?)?);
    problems.extend(skipped_servers(&JsonFile::read(&state_file::path(cli))?));
    Ok(Diagnosis { problems, ..Diagnosis::default() })
}

fn skipped_servers(state: &JsonFile) -> Vec<String> {
    let problem = |(name, server): (&String, &Value)| {
        let cause = server.as_object().map_or(Some("it must be an object".to_owned()), servers::fault)?;
        Some(
            state
                .fault(&[Key(servers::TABLE), Key(name)], format!("MCP server {name:?}: {cause}"))
                .to_string(),
        )
    };
    let table = state.get(&[Key(servers::TABLE)]).and_then(Value::as_object);
    table.into_iter().flatten().filter_map(problem).collect()
}
