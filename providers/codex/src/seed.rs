//! Prepares a workspace: trust in the home's config, and the host's context and skills.

use std::path::{Path, PathBuf};

use pinspike_contract::{Error, Refusal, Result, Seed};
use pinspike_kit::edit::files::{self, Access, Plan};
use pinspike_kit::edit::toml::TomlFile;
use pinspike_kit::workspace::{Places, Workspace};
use serde_json::{Value, json};

use crate::{CONFIG, instructions};

pub(crate) const PLACES: Places = Places { context_file: "AGENTS.local.md", skills_folder: ".agents/skills" };

const PROJECTS: &str = "projects";
const TRUST_LEVEL: &str = "trust_level";
const TRUSTED: &str = "trusted";

pub(crate) fn seed(home: &Path, seed: &Seed) -> Result<Vec<PathBuf>> {
    let home_files = [home.join(CONFIG), home.join(instructions::GLOBAL), home.join(instructions::OVERRIDE)];
    files::retrying(|| {
        let mut workspace = Workspace::open(&seed.workspace, &home_files)?;
        let mut plan = Plan::default();
        plan_trust(&mut plan, &home.join(CONFIG), &workspace)?;
        if workspace.plan_seed(&mut plan, seed, PLACES)? {
            instructions::plan_pointer(&mut plan, home, PLACES.context_file)?;
        }
        workspace.apply(plan)
    })
}

fn plan_trust(plan: &mut Plan, path: &Path, workspace: &Workspace) -> Result<()> {
    let mut config = TomlFile::open(plan, path)?;
    let entry = [PROJECTS, workspace.root()];
    let level = [PROJECTS, workspace.root(), TRUST_LEVEL];
    if config.get(&level).is_some_and(|level| level == TRUSTED) {
        return Ok(());
    }
    if let Some(project) = withholding(&config, workspace)? {
        let line = config.line(&[PROJECTS, project, TRUST_LEVEL]).unwrap_or(1);
        let message = format!(
            "{}:{line}: `projects.{project:?}` withholds trust; set its {TRUST_LEVEL} to \"{TRUSTED}\" or remove it",
            path.display()
        );
        return Err(Error::refused(Refusal::TrustWithheld, message));
    }
    match config.get(&entry) {
        Some(_) => config.set(&level, &TRUSTED.into())?,
        None => config.set(&entry, &json!({ TRUST_LEVEL: TRUSTED }))?,
    }
    plan.write(path, config.text(), Access::Private)
}

/// The project whose entry denies trust to the workspace: by any path to it, or to its main
/// worktree, under which Codex files the user's answer for every linked one.
fn withholding<'a>(config: &'a TomlFile, workspace: &Workspace) -> Result<Option<&'a str>> {
    let projects = config.get(&[PROJECTS]).and_then(Value::as_object).into_iter().flatten();
    let denied: Vec<_> = projects
        .filter(|(_, entry)| entry.get(TRUST_LEVEL).is_some_and(|level| level != TRUSTED))
        .map(|(project, _)| project.as_str())
        .filter(|project| Path::new(project).is_absolute())
        .collect();
    if denied.is_empty() {
        return Ok(None);
    }
    let naming = |folder: &Path| {
        denied
            .iter()
            .copied()
            .find(|project| Path::new(project).canonicalize().is_ok_and(|real| real == folder))
    };
    match naming(Path::new(workspace.root())) {
        Some(project) => Ok(Some(project)),
        None => Ok(workspace.main_worktree()?.and_then(|main| naming(&main))),
    }
}
