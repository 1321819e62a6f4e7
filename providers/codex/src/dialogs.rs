//! What would stop an unattended session before it reaches the model.

use std::path::Path;

use pinspike_contract::{Auth, AuthState, Error, Installation, Refusal, Result};
use pinspike_kit::edit::toml::TomlFile;
use pinspike_kit::workspace::{Start, stalls};
use serde_json::Value;

use crate::approval::{Approvals, HOW_TO_APPROVE};
use crate::home_hooks::HomeHooks;
use crate::project::Project;
use crate::{CONFIG, Codex, loading};

/// Refuses a session that would not start, or would stop at a dialog.
pub(crate) fn refuse(
    cli: &Installation,
    config: &TomlFile,
    start: Option<&Start>,
    project: &Project,
) -> Result<()> {
    // Codex offers no hook for review from a file that it cannot load.
    if let Ok(home) = HomeHooks::read(cli) {
        refuse_unapproved(cli.home(), &Approvals::of(cli, &home)?, HOW_TO_APPROVE)?;
    }
    let Some(start) = start else { return Ok(()) };
    refuse_unapproved(
        &start.folder,
        &project.hooks,
        &HOW_TO_APPROVE.replace("in this home", "in that folder"),
    )?;
    if let Some(cause) = &project.fault {
        return Err(Error::invalid(
            &start.folder,
            None,
            format!("Codex does not start here, saying: {cause}"),
        ));
    }
    // The rest is for a launch, and holds only of a program that answers as Codex does.
    let Some(faults) = start.stated.then(|| loading::rejected(cli, config)).transpose()?.flatten() else {
        return Ok(());
    };
    if let Some(fault) = faults.first() {
        return Err(Error::invalid(cli.home().join(CONFIG), fault.line(config), &fault.cause));
    }
    if !is_trusted(config, start) {
        return Err(start.untrusted());
    }
    if needs_login(config) && Codex.status(cli)?.state == AuthState::Out {
        return Err(stalls(
            Refusal::Other,
            &format!("{} has no login", cli.home().display()),
            "`login` first",
        ));
    }
    Ok(())
}

fn refuse_unapproved(owner: &Path, hooks: &Approvals, way_out: &str) -> Result<()> {
    let waiting = hooks.awaiting_review();
    if waiting.is_empty() {
        return Ok(());
    }
    let cause = format!("{} has hooks that are not approved ({})", owner.display(), waiting.join(", "));
    Err(stalls(Refusal::UnapprovedHooks, &cause, way_out))
}

/// The nearest of the folder, its checkout and its main worktree that has an entry decides.
pub(crate) fn is_trusted(config: &TomlFile, start: &Start) -> bool {
    let mut folders = [&start.folder].into_iter().chain(&start.checkout).chain([&start.project]);
    let level = folders.find_map(|folder| config.get(&["projects", folder.to_str()?, "trust_level"]));
    level.is_some_and(|level| level == "trusted")
}

fn needs_login(config: &TomlFile) -> bool {
    match config.get(&["model_provider"]).and_then(Value::as_str) {
        // A profile in the config may name another provider.
        None | Some("openai") => config.get(&["profile"]).is_none(),
        Some(name) => config.get(&["model_providers", name, "requires_openai_auth"]) == Some(&true.into()),
    }
}
