//! Deploys a profile: instructions into CLAUDE.md, hooks into settings.json, and servers into the
//! state file.

use pinspike_contract::{Deployment, Installation, Profile, Result};
use pinspike_kit::deploy::{self, Approval, Draft, check_profile};
use pinspike_kit::edit::json::JsonFile;

use crate::state_file::{self, Lock};
use crate::{SETTINGS, events, servers};

pub(crate) fn deploy(cli: &Installation, profile: &Profile, dry_run: bool) -> Result<Deployment> {
    check_profile(profile, |hook| events::mistake(&hook.event, hook.matcher.as_deref()), servers::mistake)?;
    let files = [cli.home().join("CLAUDE.md"), cli.home().join(SETTINGS), state_file::path(cli)];
    let [instructions, settings, state] = &files;
    // Taken after our own locks, in the order that `seed` takes them, and held until all is written.
    let lock = std::cell::OnceCell::new();
    deploy::deploy(cli.home(), &files, profile, dry_run, |draft| {
        draft.instructions(instructions, None)?;
        merge_hooks(draft, settings)?;
        let mut file = JsonFile::open(&mut draft.plan, state)?;
        if !draft.servers(&mut file, servers::TABLE)? {
            return Ok(());
        }
        if !dry_run && cli.home().exists() && lock.get().is_none() {
            let _ = lock.set(Lock::take(state)?);
        }
        draft.save(state, file.into_text())
    })
}

fn merge_hooks(draft: &mut Draft, path: &std::path::Path) -> Result<()> {
    let before = JsonFile::open(&mut draft.plan, path)?;
    let settings = &mut before.clone();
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
    if settings.text() == before.text() { Ok(()) } else { draft.save(path, settings.text()) }
}
