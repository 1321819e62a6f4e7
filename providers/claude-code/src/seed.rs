//! Prepares a workspace: trust in the state file, no attribution, and the host's context and skills.

use std::path::{Path, PathBuf};

use pinspike_contract::{Installation, Result, Seed};
use pinspike_kit::edit::Step::Key;
use pinspike_kit::edit::block::BOM;
use pinspike_kit::edit::files::{self, Access, Plan};
use pinspike_kit::edit::json::JsonFile;
use pinspike_kit::workspace::{Places, Start, Workspace};
use serde_json::Value;

use crate::imports::Imports;
use crate::state_file::{self, Lock};
use crate::{LOCAL_SETTINGS, attribution};

pub(crate) const PLACES: Places = Places { context_file: "CLAUDE.local.md", skills_folder: ".claude/skills" };

pub(crate) fn seed(cli: &Installation, seed: &Seed) -> Result<Vec<PathBuf>> {
    files::retrying(|| attempt(cli, seed))
}

fn attempt(cli: &Installation, seed: &Seed) -> Result<Vec<PathBuf>> {
    let state_files = state_file::paths_in_use(cli);
    let mut workspace = Workspace::open(&seed.workspace, &state_files)?;
    let mut plan = Plan::default();
    plan_no_attribution(&mut plan, &mut workspace)?;
    let context = seed.context.as_deref().map(|text| keeping_agents_file(text, &seed.workspace));
    if let Some(context) = &context {
        let start = Start::at(&seed.workspace)?;
        Imports::new(cli, &start).refuse_in(&start.folder.join(PLACES.context_file), context)?;
    }
    workspace.plan_seed(&mut plan, &Seed { context, ..seed.clone() }, PLACES)?;

    let mut locks = Vec::new();
    for path in &state_files {
        plan_trust(&mut plan, path, workspace.root())?;
        // A session that was killed leaves its lock for ten seconds, so it is taken only to write.
        if plan.changes().iter().any(|change| change.path == *path) {
            locks.push(Lock::take(path)?);
        }
    }
    workspace.apply(plan)
}

/// Later releases read an `AGENTS.md` only while there is no file of their own, and the context
/// file is one. So the context imports it.
fn keeping_agents_file(context: &str, workspace: &Path) -> String {
    let has = |name| workspace.join(name).is_file();
    if has("AGENTS.md") && !has("CLAUDE.md") && !has(".claude/CLAUDE.md") {
        format!("@AGENTS.md\n\n{}", context.trim_start_matches(BOM))
    } else {
        context.to_owned()
    }
}

/// A `false` is no refusal: Claude Code writes it for any folder that it has not asked about.
fn plan_trust(plan: &mut Plan, path: &Path, workspace: &str) -> Result<()> {
    let mut state = JsonFile::open(plan, path)?;
    state.set(&[Key("projects"), Key(workspace), Key("hasTrustDialogAccepted")], &true.into())?;
    // Without this, a first session opens at the choice of a theme.
    state.set(&[Key("hasCompletedOnboarding")], &true.into())?;
    plan.write(path, state.into_text(), Access::Private)
}

/// Lines that the user chose in that file stay, and so does a file that the repository tracks.
fn plan_no_attribution(plan: &mut Plan, workspace: &mut Workspace) -> Result<()> {
    if workspace.tracks(LOCAL_SETTINGS)? {
        return Ok(());
    }
    let mut settings = JsonFile::open(plan, &workspace.path(LOCAL_SETTINGS)?)?;
    let place = [Key(attribution::SETTING)];
    let (present, none) = (settings.get(&place)?, attribution::none());
    let is_part_of_none = |lines: &Value| {
        lines.as_object().is_some_and(|lines| {
            lines.len() == 2 && ["commit", "pr"].iter().all(|key| lines.get(*key) == none.get(key))
        })
    };
    if present.as_ref().is_none_or(is_part_of_none) {
        settings.set(&place, &none)?;
    }
    workspace.plan_file(plan, LOCAL_SETTINGS, settings.into_text())
}
