//! Reports on a home's hooks and servers, and on whether Codex starts in it.

use std::collections::HashSet;

use pinspike_contract::{Diagnosis, Error, HookApproval, HookTrust, Installation, Profile, Result};
use pinspike_kit::deploy::unmet_need;
use pinspike_kit::edit::toml::TomlFile;
use serde_json::Value;

use crate::approval::Approvals;
use crate::events::{OFFERS, cannot_fire};
use crate::home_hooks::HomeHooks;
use crate::{CONFIG, loading, servers};

pub(crate) fn run(cli: &Installation, profile: Option<&Profile>) -> Result<Diagnosis> {
    let mut diagnosis = Diagnosis::default();
    for hook in profile.iter().flat_map(|profile| &profile.hooks) {
        diagnosis
            .problems
            .extend(unmet_need(hook, &OFFERS).or_else(|| cannot_fire(&hook.event, hook.matcher.as_deref())));
    }
    // A profile's home does not exist until it is deployed; any other that is missing is mistyped.
    if profile.is_none() || cli.home().exists() {
        let home = HomeHooks::read(cli)?;
        diagnosis.problems.extend(config_problems(cli, &home.config)?);
        examine(cli, &home, &mut diagnosis)?;
    }
    let mut told = HashSet::new();
    diagnosis.problems.retain(|problem| told.insert(problem.clone()));
    Ok(diagnosis)
}

fn config_problems(cli: &Installation, config: &TomlFile) -> Result<Vec<String>> {
    let mut table = config.get(&[servers::TABLE]).and_then(Value::as_object).cloned().unwrap_or_default();
    let problem = |line, server: Option<&String>, cause: &str| {
        let owner = server.map(|name| format!("MCP server {name:?}: ")).unwrap_or_default();
        Error::invalid(cli.home().join(CONFIG), line, owner + cause).to_string()
    };
    let Some(mut faults) = loading::rejected(cli, config)? else {
        let found = |(name, server): (&String, &Value)| {
            let (_, cause) =
                server.as_object().map_or(Some((None, "it must be a table".into())), servers::mistake)?;
            Some(problem(config.line(&[servers::TABLE, name]), Some(name), &cause))
        };
        return Ok(table.iter().filter_map(found).collect());
    };
    table.retain(|name, _| faults.iter().all(|fault| fault.server() != Some(name)));
    faults.extend(loading::unknown_settings(cli, table)?);
    Ok(faults.iter().map(|fault| problem(fault.line(config), fault.server(), &fault.cause)).collect())
}

fn examine(cli: &Installation, home: &HomeHooks, diagnosis: &mut Diagnosis) -> Result<()> {
    let Diagnosis { hooks, problems } = diagnosis;
    let approvals = Approvals::of(cli, home)?;
    problems.extend(home.declared.problems.iter().cloned());
    if approvals.trust.len() < home.declared.hooks.len() {
        problems.extend(approvals.complaints());
    }
    for hook in &home.declared.hooks {
        match approvals.trust.get(hook) {
            Some(&trust) => hooks.push(HookApproval { key: home.key(hook), trust }),
            None => problems.push(format!("{hook} cannot fire: Codex does not load it")),
        }
        if home.state(hook).is_some_and(|state| state["enabled"] == false) {
            problems.push(format!("{hook} cannot fire: it is switched off in [hooks.state]"));
        }
    }
    hooks.extend(home.orphans().map(|key| HookApproval { key: key.clone(), trust: HookTrust::Orphaned }));
    Ok(())
}
