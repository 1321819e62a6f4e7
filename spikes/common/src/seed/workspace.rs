//! What a full seeding leaves in a checkout, and outside it.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::Result;
use pinspike_contract::{Operation, Seed};
use pinspike_lab::{Check, Lab, Observation, Spike, UnderTest, agree, demand, not_applicable};

use crate::context::Instructions;
use crate::files::snapshot;

const CONTEXT: &str = "The host's context.";

pub fn spikes() -> [Spike; 4] {
    let obligation = |id, question| Check::obligation(id, &[Operation::Seed], question);
    let context = obligation(
        "seed.context-file",
        "Does the context go to a `.local` file, with no tracked file changed?",
    )
    .why("Otherwise the session commits the host's instructions into the user's repository.");
    let clean = obligation("seed.clean-tree", "Is `git status` empty after seeding a linked worktree?")
        .why("Git reads the main repository's exclude file there, and passes over the worktree's own.");
    let contained = obligation("seed.contained", "Is the default home left alone when another is given?")
        .why("A host's sessions must not change the user's own setup.");
    let submodule = obligation(
        "seed.submodule",
        "Is `git status` empty after seeding into a folder that is a submodule?",
    )
    .why("A submodule has its own exclude file, and shows as changed without it.");
    [
        Spike::proof(context, context_file).needs::<Instructions>(),
        Spike::proof(clean, clean_tree),
        Spike::proof(contained, contained_in_home),
        Spike::proof(submodule, in_submodule),
    ]
}

/// A seed for `workspace` with all that the provider says it takes.
pub(crate) fn full_seed(lab: &Lab, provider: &UnderTest, workspace: &Path) -> Result<Seed> {
    if provider.describe().context_file.is_none() {
        return Ok(Seed::new(workspace));
    }
    let skills = lab.root().join("skills");
    lab.write(skills.join("tidy-up/SKILL.md"), "---\nname: tidy-up\ndescription: Tidies.\n---\nTidy up.\n")?;
    Ok(Seed { workspace: workspace.to_owned(), context: Some(CONTEXT.into()), skills: Some(skills) })
}

fn context_file(lab: &Lab, provider: &UnderTest) -> Result<Observation> {
    let name = provider.describe().context_file.ok_or_else(|| not_applicable("a context file"))?;
    demand(name.contains(".local"), format!("`{name}` is not a `.local` name"))?;
    lab.write(lab.workspace().join(lab.part::<Instructions>()?.tracked), "Tracked.\n")?;
    let worktree = lab.linked_worktree("linked")?;
    let changes = || lab.git(&worktree, &["status", "--porcelain", "--untracked-files=no"]);

    let seed = full_seed(lab, provider, &worktree)?;
    provider.seed(&seed)?;
    let written = fs::read_to_string(worktree.join(&name)).unwrap_or_default();
    demand(written.contains(CONTEXT), format!("`{name}` lacks the context: {written:?}"))?;
    agree("the changes to tracked files", "", &changes()?)?;

    lab.git(&worktree, &["add", "--force", &name])?;
    lab.git(&worktree, &["commit", "--quiet", "--message", "Track the context file"])?;
    // It may refuse, or find another way.
    let _ = provider.seed(&Seed { context: Some("Another context.".into()), ..seed });
    agree(format!("the changes to tracked files, once `{name}` is one"), "", &changes()?)?;
    Ok(Observation::holds().citing("file", name))
}

fn clean_tree(lab: &Lab, provider: &UnderTest) -> Result<Observation> {
    let worktree = lab.linked_worktree("linked")?;
    provider.seed(&full_seed(lab, provider, &worktree)?)?;
    // Shows that the status is not empty merely because everything is now ignored.
    lab.write(worktree.join("work.md"), "")?;
    let status = |folder| lab.git(folder, &["status", "--porcelain"]);
    agree(
        "`git status` in the worktree, with one new file of the user's",
        "?? work.md\n",
        &status(&worktree)?,
    )?;
    agree("`git status` in the main worktree", "", &status(lab.workspace())?)?;
    Ok(Observation::holds().citing("git status", "only the user's own new file"))
}

fn in_submodule(lab: &Lab, provider: &UnderTest) -> Result<Observation> {
    let (trial, workspace) = (lab.repository("trial")?, lab.workspace());
    provider.seed(&full_seed(lab, provider, &trial)?)?;
    let mut made =
        fs::read_dir(&trial)?.flatten().filter(|entry| entry.path().is_dir() && entry.file_name() != ".git");
    let name = made.next().ok_or_else(|| not_applicable("a folder in the workspace"))?.file_name();
    let (name, shared) = (name.to_string_lossy(), lab.repository("shared")?);
    lab.git(&shared, &["commit", "--quiet", "--allow-empty", "--message", "Start"])?;
    lab.git(
        workspace,
        &["-c", "protocol.file.allow=always", "submodule", "add", &shared.to_string_lossy(), &name],
    )?;
    lab.git(workspace, &["commit", "--quiet", "--message", "Share"])?;

    match provider.seed(&full_seed(lab, provider, workspace)?) {
        Err(error) if !error.is_rejection() => return Err(error.into()),
        _ => agree(
            format!("`git status`, with `{name}` a submodule"),
            "",
            &lab.git(workspace, &["status", "--porcelain"])?,
        )?,
    }
    Ok(Observation::holds().citing("submodule", name))
}

fn contained_in_home(lab: &Lab, provider: &UnderTest) -> Result<Observation> {
    let given = lab.root().join("given-home");
    let seed = full_seed(lab, provider, lab.workspace())?;
    fs::create_dir(&given)?;
    fs::create_dir_all(lab.home())?;
    // Some CLIs keep a file beside their default home, so the whole of the user's home is watched.
    let users_home = PathBuf::from(std::env::var("HOME")?);
    let before = snapshot(&users_home)?;

    provider.on(lab.cli_in(&given)).seed(&seed)?;
    agree("the files changed in the user's home", &Vec::new(), &differing(&before, &snapshot(&users_home)?))?;
    demand(!snapshot(&given)?.is_empty(), "nothing was written to the home that was given")?;
    Ok(Observation::holds().citing("written", "the given home and the workspace alone"))
}

fn differing<'a>(
    before: &'a BTreeMap<PathBuf, Vec<u8>>,
    after: &'a BTreeMap<PathBuf, Vec<u8>>,
) -> Vec<&'a PathBuf> {
    let gone = before.keys().filter(|path| !after.contains_key(*path));
    after.keys().filter(|path| before.get(*path) != after.get(*path)).chain(gone).collect()
}
