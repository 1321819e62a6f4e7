//! Reports on a home's hooks.

use std::collections::HashSet;

use pinspike_contract::{Diagnosis, HookApproval, HookTrust, Installation, Profile, Result};
use pinspike_kit::deploy::unmet_need;

use crate::approval::Approvals;
use crate::events::{OFFERS, cannot_fire};
use crate::home_hooks::HomeHooks;

pub(crate) fn run(cli: &Installation, profile: Option<&Profile>) -> Result<Diagnosis> {
    let mut diagnosis = Diagnosis::default();
    for hook in profile.iter().flat_map(|profile| &profile.hooks) {
        diagnosis
            .problems
            .extend(unmet_need(hook, &OFFERS).or_else(|| cannot_fire(&hook.event, hook.matcher.as_deref())));
    }
    // A profile's home does not exist until it is deployed; any other that is missing is mistyped.
    if profile.is_none() || cli.home().exists() {
        examine(cli, &HomeHooks::read(cli)?, &mut diagnosis)?;
    }
    let mut told = HashSet::new();
    diagnosis.problems.retain(|problem| told.insert(problem.clone()));
    Ok(diagnosis)
}

fn examine(cli: &Installation, home: &HomeHooks, diagnosis: &mut Diagnosis) -> Result<()> {
    let Diagnosis { hooks, problems } = diagnosis;
    let approvals = Approvals::of(cli, home)?;
    problems.extend(home.declared.problems.iter().cloned());
    // Warnings say why a hook is not loaded. One can go on to quote the file, so only its start is kept.
    let first_part = |warning: &String| {
        format!("Codex warns: {}", warning.split(['"', '\n']).next().unwrap_or_default().trim_end())
    };
    if approvals.trust.len() < home.declared.hooks.len() {
        problems.extend(approvals.warnings.iter().map(first_part));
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
