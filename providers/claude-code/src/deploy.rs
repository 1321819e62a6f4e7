//! Deploys a profile: instructions into CLAUDE.md, hooks into settings.json, and servers into the
//! state file.

use std::path::Path;

use pinspike_contract::{Deployment, Installation, Profile, Result};
use pinspike_kit::deploy::{self, Approval, Draft};
use pinspike_kit::edit::Step::{Index, Key};
use pinspike_kit::edit::json::JsonFile;
use pinspike_kit::profiles::blame;

use crate::state_file::{self, Lock};
use crate::{SETTINGS, events, servers};

pub(crate) fn deploy(cli: &Installation, profile: &Profile, dry_run: bool) -> Result<Deployment> {
    check(profile)?;
    let files = [cli.home().join("CLAUDE.md"), cli.home().join(SETTINGS), state_file::path(cli)];
    let [instructions, settings, state] = &files;
    // Taken after our own locks, in the order that `seed` takes them, and held until all is written.
    let lock = std::cell::RefCell::new(None);
    deploy::deploy(cli.home(), &files, profile, dry_run, |draft| {
        draft.instructions(instructions, None)?;
        edit(draft, settings, merge_hooks)?;
        if !dry_run && cli.home().exists() {
            lock.replace(Lock::take(state)?);
        }
        edit(draft, state, |draft, file| draft.servers(file, servers::TABLE))
    })
}

fn check(profile: &Profile) -> Result<()> {
    for (index, hook) in profile.hooks.iter().enumerate() {
        if let Some((key, cause)) = events::fault(&hook.event, hook.matcher.as_deref()) {
            return Err(blame(profile, &[Key("hooks"), Index(index), Key(key)], cause));
        }
    }
    match profile.mcp_servers.iter().find_map(|(name, server)| Some((name, servers::fault(server)?))) {
        Some((name, cause)) => {
            Err(blame(profile, &[Key("mcp_servers"), Key(name)], format!("MCP server {name:?}: {cause}")))
        }
        None => Ok(()),
    }
}

/// Saves the file only if `change` changed it, so that none is made to hold `{}`.
fn edit(
    draft: &mut Draft,
    path: &Path,
    change: impl FnOnce(&mut Draft, &mut JsonFile) -> Result<()>,
) -> Result<()> {
    let mut file = JsonFile::read(path)?;
    let before = file.text().to_owned();
    change(draft, &mut file)?;
    if file.text() == before { Ok(()) } else { draft.save(path, file.text()) }
}

fn merge_hooks(draft: &mut Draft, settings: &mut JsonFile) -> Result<()> {
    let declared = draft.deployable_hooks(&events::OFFERS);
    // First, so that a fault is named by its line in the file as the user has it.
    events::problems(settings)?;
    draft.hooks(settings, &declared, Approval::NotAsked)?;
    for hook in declared.iter().filter(|hook| events::LATER_EVENTS.contains(&hook.event.as_str())) {
        draft.note(format!(
            "older releases, such as 2.1.198, lack the event {} and stop at a warning about it",
            hook.event
        ));
    }
    events::problems(settings)?.into_iter().for_each(|problem| draft.note(problem));
    Ok(())
}
