//! Puts a host's files in a workspace, where git neither tracks nor reports them.

mod git;
mod skills;
mod start;

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use walkdir::WalkDir;

use self::git::{Repository, is_checkout};
use self::skills::{LEDGER, Skill};
pub use self::start::{Start, stalls};
use crate::edit::block::{BOM, Block};
use crate::edit::files::{self, Access, FolderLock, Plan, STAGING_PREFIX};
use pinspike_contract::{Error, Refusal, Result, Seed};

const CONTEXT_BLOCK: Block =
    Block { begin: "<!-- pinspike:context begin -->", end: "<!-- pinspike:context end -->" };
const EXCLUDE_BLOCK: Block = Block { begin: "# pinspike:seed begin", end: "# pinspike:seed end" };

/// Where a CLI looks in a workspace.
#[derive(Debug, Clone, Copy)]
pub struct Places {
    /// The untracked file for the host's text.
    pub context_file: &'static str,
    /// The folder in which it finds skills.
    pub skills_folder: &'static str,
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
    /// Opens `folder`, and locks it and the `home_files` that seeding may change until it is done.
    pub fn open(folder: &Path, home_files: &[PathBuf]) -> Result<Self> {
        let root = folder.canonicalize().map_err(Error::io("open", folder))?;
        if !root.is_dir() || root.to_str().is_none() {
            return Err(Error::invalid(folder, None, "a workspace must be a folder with a UTF-8 path"));
        }
        let _locks = files::lock_files(&[home_files, &[root.join(STAGING_PREFIX)]].concat())?;
        Ok(Self { root, files: BTreeSet::new(), hidden: BTreeSet::new(), _locks })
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
        let (folder, name) = self.in_own_checkout(&self.resolve(name)?);
        let Some(repository) = Repository::holding(&folder)? else { return Ok(false) };
        Ok(repository.first_tracked(&[name].into())?.is_some())
    }

    /// Plans the seed's skills and context file, and returns whether there is a context file.
    /// The host's text is a guarded block, so a user's own notes in that file stay.
    pub fn plan_seed(&mut self, plan: &mut Plan, seed: &Seed, places: Places) -> Result<bool> {
        let skills = seed.skills.as_deref().map(skills::load).transpose()?.unwrap_or_default();
        for skill in &skills {
            self.plan_skill(plan, skill, places.skills_folder)?;
        }
        let Some(context) = &seed.context else { return Ok(false) };
        let path = self.path(places.context_file)?;
        let text = CONTEXT_BLOCK.put(
            &path,
            &plan.read(&path)?.unwrap_or_default(),
            context.trim_start_matches(BOM),
        )?;
        self.plan_file(plan, places.context_file, text)?;
        Ok(true)
    }

    /// The real path of the file `name`, by which to read it for [`Self::plan_file`].
    pub fn path(&self, name: &str) -> Result<PathBuf> {
        Ok(self.root.join(self.resolve(name)?))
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
        let ledger = plan.read(&folder.join(LEDGER))?;
        let ours = BTreeSet::from_iter(ledger.iter().flat_map(|list| list.lines()));
        let mut present =
            WalkDir::new(&folder).into_iter().flatten().filter(|entry| !entry.file_type().is_dir());
        let is_users = ledger.is_none()
            && present.any(|file| !file.file_name().to_string_lossy().starts_with(STAGING_PREFIX));
        for (file, (new, _)) in skill.files.iter().filter(|(file, _)| !ours.contains(file.as_str())) {
            if plan.content(&folder.join(file))?.map_or(is_users, |old| *old != *new) {
                return Err(self.not_ours(&name, "is another skill of that name; rename one"));
            }
        }
        if is_users {
            return Ok(());
        }
        for stale in ours.iter().filter(|file| !skill.files.contains_key(**file)) {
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

    /// The submodule or other nested checkout that holds `name`, or else the workspace, and the
    /// name within that.
    fn in_own_checkout(&self, name: &str) -> (PathBuf, String) {
        let mut splits =
            name.rmatch_indices('/').map(|(at, _)| (self.root.join(&name[..at]), name[at + 1..].to_owned()));
        splits.find(|(folder, _)| is_checkout(folder)).unwrap_or_else(|| (self.root.clone(), name.to_owned()))
    }

    /// Applies `plan`, after the excludes that keep `git status` clean, and returns the files
    /// changed. If git tracks any of our files, nothing is written.
    pub fn apply(self, mut plan: Plan) -> Result<Vec<PathBuf>> {
        let mut checkouts = BTreeMap::<_, [BTreeSet<_>; 2]>::new();
        for (kind, names) in [&self.hidden, &self.files].into_iter().enumerate() {
            for (folder, name) in names.iter().map(|name| self.in_own_checkout(name)) {
                checkouts.entry(folder).or_default()[kind].insert(name);
            }
        }
        let mut excludes = BTreeMap::<_, BTreeSet<_>>::new();
        for (folder, [hidden, files]) in checkouts {
            let Some(repository) = Repository::holding(&folder)? else { continue };
            if let Some(file) = repository.first_tracked(&(&hidden | &files))? {
                return Err(
                    self.not_ours(folder.join(file), "is tracked by git; untrack it with `git rm --cached`")
                );
            }
            let mut patterns: Vec<_> = hidden.iter().map(|name| repository.pattern(name)).collect();
            patterns.push(format!("{STAGING_PREFIX}*"));
            if let Some(file) = files.difference(&repository.ignored(&files, &patterns)?).next() {
                let predicate = "would show in `git status`: a `!` rule keeps git from ignoring it";
                return Err(self.not_ours(folder.join(file), predicate));
            }
            excludes.entry(repository.exclude_file()).or_default().extend(patterns);
        }

        // Other worktrees share these files.
        let _locks =
            excludes.keys().filter_map(|path| path.parent()).map(files::lock).collect::<Result<Vec<_>>>()?;
        for (path, mut lines) in excludes {
            let text = plan.read(&path)?.unwrap_or_default();
            let block = EXCLUDE_BLOCK.find(&path, &text)?.map_or("", |span| &text[span]);
            lines.extend(block.lines().filter(|line| !line.trim_start().starts_with('#')).map(str::to_owned));
            let text = EXCLUDE_BLOCK.put(&path, &text, &Vec::from_iter(lines).join("\n"))?;
            plan.write_first(&path, text, Access::Ordinary)?;
        }
        plan.apply()
    }

    fn not_ours(&self, name: impl AsRef<Path>, predicate: &str) -> Error {
        Error::refused(Refusal::NotOurs, format!("{} {predicate}", self.root.join(name).display()))
    }
}
