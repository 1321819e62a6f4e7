//! Puts a host's files in a workspace, where git neither tracks nor reports them.

mod git;
mod skills;

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use self::git::Repository;
use self::skills::{LEDGER, Skill};
use crate::edit::block::{BOM, Block};
use crate::edit::files::{self, Access, FolderLock, Plan};
use crate::edit::locks::lock_files;
use pinspike_contract::{Error, Refusal, Result, Seed};

const CONTEXT_BLOCK: Block =
    Block { begin: "<!-- pinspike:context begin -->", end: "<!-- pinspike:context end -->" };
const EXCLUDE_BLOCK: Block = Block { begin: "# pinspike:seed begin", end: "# pinspike:seed end" };

/// Where a CLI looks in a workspace.
#[derive(Debug, Clone, Copy)]
pub struct Places {
    /// The untracked file for the host's text.
    pub context_file: &'static str,
    /// The folder for skills.
    pub skills_folder: &'static str,
    /// Whether the CLI finds skills there. If not, the context file lists them.
    pub skill_discovery: bool,
}

/// A workspace that is being seeded. Plan its files, then call [`Workspace::apply`].
#[derive(Debug)]
pub struct Workspace {
    root: PathBuf,
    /// The files that are ours, changed or not.
    files: BTreeSet<String>,
    /// The files and folders that git is to pass over.
    hidden: BTreeSet<String>,
    _locks: Vec<FolderLock>,
}

impl Workspace {
    /// Opens `folder`, and locks the `home_files` that seeding may change until it is done.
    pub fn open(folder: &Path, home_files: &[PathBuf]) -> Result<Self> {
        let root = folder.canonicalize().map_err(Error::io("open", folder))?;
        if !root.is_dir() || root.to_str().is_none() {
            return Err(Error::invalid(folder, None, "a workspace must be a folder with a UTF-8 path"));
        }
        Ok(Self { root, files: BTreeSet::new(), hidden: BTreeSet::new(), _locks: lock_files(home_files)? })
    }

    /// Its real path.
    pub fn root(&self) -> &str {
        self.root.to_str().expect("checked on opening")
    }

    /// The main worktree of the repository that holds it, if one does.
    pub fn main_worktree(&self) -> Result<Option<PathBuf>> {
        Ok(Repository::holding(&self.root)?.map(|repository| repository.main_worktree().to_owned()))
    }

    /// Whether git tracks the file `name`, which is then not ours to change.
    pub fn tracks(&self, name: &str) -> Result<bool> {
        let Some(repository) = Repository::holding(&self.root)? else { return Ok(false) };
        Ok(!repository.tracked(&[self.resolve(name)?].into())?.is_empty())
    }

    /// Plans the seed's skills and context file, and returns whether there is a context file.
    /// The host's text is a guarded block, so a user's own notes in that file stay.
    pub fn plan_seed(&mut self, plan: &mut Plan, seed: &Seed, places: Places) -> Result<bool> {
        let skills = seed.skills.as_deref().map(skills::load).transpose()?.unwrap_or_default();
        for skill in &skills {
            self.plan_skill(plan, skill, places.skills_folder)?;
        }
        let index = (!places.skill_discovery && !skills.is_empty())
            .then(|| skills::index(&skills, places.skills_folder));
        let context = seed.context.as_deref().map(|text| text.trim_start_matches(BOM));
        let parts: Vec<_> = context.into_iter().chain(index.as_deref()).collect();
        if parts.is_empty() {
            return Ok(false);
        }
        let path = self.root.join(places.context_file);
        let text = CONTEXT_BLOCK.put(&path, &files::read(&path)?.unwrap_or_default(), &parts.join("\n"))?;
        self.plan_file(plan, places.context_file, text)?;
        Ok(true)
    }

    /// Plans a file, named relative to the workspace, that git must not track or report.
    pub fn plan_file(&mut self, plan: &mut Plan, name: &str, content: String) -> Result<()> {
        let name = self.resolve(name)?;
        plan.write(self.root.join(&name), content, Access::Ordinary)?;
        self.files.insert(name.clone());
        self.hidden.insert(name);
        Ok(())
    }

    fn plan_skill(&mut self, plan: &mut Plan, skill: &Skill, skills_folder: &str) -> Result<()> {
        let name = self.resolve(&format!("{skills_folder}/{}", skill.name))?;
        let folder = self.root.join(&name);
        let ledger = files::read(&folder.join(LEDGER))?;
        if ledger.is_none() && folder.read_dir().is_ok_and(|mut entries| entries.next().is_some()) {
            let same = skill
                .files
                .iter()
                .all(|(file, (new, _))| fs::read(folder.join(file)).is_ok_and(|old| old == *new));
            return if same {
                Ok(())
            } else {
                Err(self.not_ours(&name, "is another skill of that name; rename one"))
            };
        }
        for stale in
            ledger.iter().flat_map(|list| list.lines()).filter(|file| !skill.files.contains_key(*file))
        {
            let stale = self.resolve(&format!("{name}/{stale}"))?;
            if Path::new(&stale).starts_with(&name) {
                plan.remove(self.root.join(stale))?;
            }
        }
        // The ledger goes first, so that a copy that was cut short is still known to be ours.
        let list = (
            skill.files.keys().flat_map(|file| [file, "\n"]).collect::<String>().into_bytes(),
            Access::Ordinary,
        );
        for (file, (content, access)) in [(LEDGER, &list)]
            .into_iter()
            .chain(skill.files.iter().map(|(file, entry)| (file.as_str(), entry)))
        {
            let file = self.resolve(&format!("{name}/{file}"))?;
            plan.write(self.root.join(&file), content.as_slice(), *access)?;
            self.files.insert(file);
        }
        self.hidden.insert(name);
        Ok(())
    }

    /// Where `name` really is, relative to the workspace. A checkout's links can lead anywhere.
    fn resolve(&self, name: &str) -> Result<String> {
        let path = self.root.join(name);
        let existing = path.ancestors().find(|part| part.symlink_metadata().is_ok()).unwrap_or(&self.root);
        let real = existing.canonicalize().ok().map(|mut real| {
            real.extend(path.components().skip(existing.components().count()));
            real
        });
        real.as_deref()
            .and_then(|real| real.strip_prefix(&self.root).ok()?.to_str())
            .filter(|inside| !inside.split('/').any(|part| matches!(part, ".." | ".git")))
            .map(str::to_owned)
            .ok_or_else(|| self.not_ours(name, "leads out of the workspace's files; remove the link"))
    }

    /// Applies `plan`, along with the excludes that keep `git status` clean, and returns the files
    /// changed. If git tracks any of our files, nothing is written.
    pub fn apply(self, mut plan: Plan) -> Result<Vec<PathBuf>> {
        let repository = if self.files.is_empty() { None } else { Repository::holding(&self.root)? };
        let Some(repository) = repository else { return plan.apply() };
        if let Some(file) = repository.tracked(&(&self.hidden | &self.files))?.first() {
            return Err(self.not_ours(file, "is tracked by git; untrack it with `git rm --cached`"));
        }
        let patterns: Vec<_> = self.hidden.iter().map(|name| repository.pattern(name)).collect();
        let ignored =
            repository.ignored(&self.files.iter().map(String::as_str).collect::<Vec<_>>(), &patterns)?;
        if let Some(file) = self.files.difference(&ignored).next() {
            return Err(
                self.not_ours(file, "would show in `git status`: a `!` rule keeps git from ignoring it")
            );
        }

        let path = repository.exclude_file();
        let _shared_with_other_worktrees = files::lock(path.parent().expect("it is in `info`"))?;
        let text = files::read(&path)?.unwrap_or_default();
        let block = EXCLUDE_BLOCK.find(&path, &text)?.map_or("", |span| &text[span]);
        let mut lines: BTreeSet<_> =
            block.lines().filter(|line| !line.trim_start().starts_with('#')).collect();
        lines.extend(patterns.iter().map(String::as_str));
        plan.write(
            &path,
            EXCLUDE_BLOCK.put(&path, &text, &Vec::from_iter(lines).join("\n"))?,
            Access::Ordinary,
        )?;
        plan.apply()
    }

    fn not_ours(&self, name: &str, predicate: &str) -> Error {
        Error::refused(Refusal::NotOurs, format!("{} {predicate}", self.root.join(name).display()))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn skills_are_listed_in_the_context_file_only_for_a_cli_that_does_not_find_them() {
        let root = tempfile::tempdir().unwrap();
        let skills = root.path().join("skills");
        fs::create_dir_all(skills.join("review")).unwrap();
        fs::write(skills.join("review/SKILL.md"), "").unwrap();
        for skill_discovery in [true, false] {
            let (mut workspace, mut plan) = (Workspace::open(root.path(), &[]).unwrap(), Plan::default());
            let seed = Seed { skills: Some(skills.clone()), ..Seed::new(root.path()) };
            let places = Places { context_file: "local.md", skills_folder: "copies", skill_discovery };
            workspace.plan_seed(&mut plan, &seed, places).unwrap();
            plan.apply().unwrap();
            let context = fs::read_to_string(root.path().join("local.md")).unwrap_or_default();
            assert_eq!(context.contains("- `copies/review/SKILL.md`"), !skill_discovery);
        }
    }
}
