//! Deploys a profile: instructions into CLAUDE.md, hooks into settings.json, and servers into the
//! state file.

use std::cell::{OnceCell, RefCell};

use pinspike_contract::{Deployment, Hook, Installation, Profile, Result};
use pinspike_kit::deploy::{self, Approval, Draft, check_profile, in_server};
use pinspike_kit::edit::Step::Key;
use pinspike_kit::edit::json::JsonFile;
use serde_json::Map;

use crate::loading::{self, Verdict};
use crate::state_file::{self, Lock};
use crate::{SETTINGS, events, servers};

pub(crate) fn deploy(cli: &Installation, profile: &Profile, dry_run: bool) -> Result<Deployment> {
    check_profile(profile, |hook| events::mistake(hook, true), servers::misspelling)?;
    let files = [cli.home().join("CLAUDE.md"), cli.home().join(SETTINGS), state_file::path(cli)];
    let [instructions, settings_path, state_path] = &files;
    // Taken after our own locks, in the order that `seed` takes them, and held until all is written.
    let lock = OnceCell::new();
    // A draft is made again whenever a session saves the state file, so the answer is kept.
    let last_asked = RefCell::new(None);
    deploy::deploy(cli.home(), &files, profile, dry_run, |draft| {
        draft.instructions(instructions, None)?;
        let before = JsonFile::open(&mut draft.plan, settings_path)?;
        // First, so that a fault is named by its line in the file as the user has it.
        events::problems(&before, false)?;
        let (mut settings, hooks) = (before.clone(), draft.deployable_hooks(&events::OFFERS));
        draft.hooks(&mut settings, &hooks, Approval::NotAsked)?;
        let mut state = JsonFile::open(&mut draft.plan, state_path)?;
        let servers_changed = draft.servers(&mut state, servers::TABLE)?;

        let table = state.get(&[Key(servers::TABLE)])?.unwrap_or_default();
        let ours = Map::from_iter(profile.mcp_servers.keys().map(|name| (name.clone(), table[name].clone())));
        let question = (settings.text().to_owned(), ours);
        let verdict = match last_asked.take() {
            Some((asked, verdict)) if asked == question => verdict,
            _ if hooks.is_empty() && question.1.is_empty() => None,
            _ => loading::ask(cli, &[&settings], &question.1)?,
        };
        last_asked.replace(Some((question, verdict.clone())));
        match &verdict {
            Some(verdict) => heed(verdict, draft, profile, &hooks, &before)?,
            None => check_unaided(draft, profile, &hooks)?,
        }
        events::problems(&settings, verdict.is_some())?.into_iter().for_each(|problem| draft.note(problem));

        if settings.text() != before.text() {
            draft.save(settings_path, settings.text())?;
        }
        if servers_changed {
            if !dry_run && cli.home().exists() && lock.get().is_none() {
                let _ = lock.set(Lock::take(state_path)?);
            }
            draft.save(state_path, state.into_text())?;
        }
        Ok(())
    })
}

/// Fails if the binary would not load something of ours, and notes its other complaints.
fn heed(
    verdict: &Verdict,
    draft: &mut Draft,
    profile: &Profile,
    hooks: &[Hook],
    settings: &JsonFile,
) -> Result<()> {
    if let Some((name, cause)) = verdict.servers.first() {
        let mistake = servers::mistake(&profile.mcp_servers[name]);
        return Err(in_server(profile, name, mistake.unwrap_or((None, cause.clone()))));
    }
    for fault in &verdict.settings {
        let touches = |hook: &Hook| fault.path.split('.').take(2).eq(["hooks", &hook.event]);
        let Some(hook) = hooks.iter().find(|hook| fault.fatal || touches(hook)) else {
            draft.note(fault.in_file(settings).to_string());
            continue;
        };
        // Under an event that the file does not have yet, the fault can only be ours.
        if touches(hook) && settings.get(&[Key("hooks"), Key(&hook.event)])?.is_none() {
            let mistake =
                events::mistake(hook, false).unwrap_or((None, format!("{}: {}", hook.event, fault.cause)));
            check_profile(profile, |other| (other == hook).then(|| mistake.clone()), |_| None)?;
        }
        return Err(fault.in_file(settings));
    }
    Ok(())
}

fn check_unaided(draft: &mut Draft, profile: &Profile, hooks: &[Hook]) -> Result<()> {
    check_profile(profile, |hook| events::mistake(hook, false), servers::mistake)?;
    for hook in hooks.iter().filter(|hook| events::LATER_EVENTS.contains(&hook.event.as_str())) {
        draft.note(format!(
            "older releases, such as 2.1.198, lack the event {} and stop at a warning about it",
            hook.event
        ));
    }
    Ok(())
}
