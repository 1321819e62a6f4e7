//! The project that a folder is part of.

use std::fs;
use std::path::{Path, PathBuf};

const REPOSITORIES: [&str; 3] = [".git", ".hg", ".jj"];
const MANIFESTS: [&str; 5] = ["package.json", "Cargo.toml", "pyproject.toml", "go.mod", "Gemfile"];
/// Files that make a folder a workspace, if they hold this text.
const WORKSPACES: [(&str, &str); 5] = [
    ("package.json", "\"workspaces\""),
    ("pnpm-workspace.yaml", ""),
    ("Cargo.toml", "[workspace"),
    ("pyproject.toml", ".workspace]"),
    ("go.work", ""),
];

/// The nearest repository; failing that, the nearest workspace of packages, the nearest package, or the
/// folder itself. The search stops below a shared folder such as the home, which is no project.
pub fn top(folder: &Path, is_shared: impl Fn(&Path) -> bool) -> Option<PathBuf> {
    let candidates = || folder.ancestors().take_while(|folder| !is_shared(folder));
    let holds = |folder: &Path, names: &[&str]| names.iter().any(|name| folder.join(name).exists());
    let repository = candidates().find(|folder| holds(folder, &REPOSITORIES));
    let workspace = || candidates().find(|folder| is_workspace(folder));
    let package = || candidates().find(|folder| holds(folder, &MANIFESTS));
    repository.or_else(workspace).or_else(package).or_else(|| candidates().next()).map(Path::to_owned)
}

fn is_workspace(folder: &Path) -> bool {
    WORKSPACES
        .iter()
        .any(|(name, sign)| fs::read_to_string(folder.join(name)).is_ok_and(|text| text.contains(sign)))
}

/// The project and, for a linked worktree or a submodule, the git folders that it keeps elsewhere.
pub fn folders(top: &Path) -> Vec<PathBuf> {
    let follow = |folder: &Path, file: &str| {
        let text = fs::read_to_string(folder.join(file)).ok()?;
        Some(folder.join(text.trim_start_matches("gitdir:").trim())).filter(|git| git.join("HEAD").is_file())
    };
    let own = follow(top, ".git");
    let common = own.as_ref().and_then(|own| follow(own, "commondir"));
    [top.to_owned()].into_iter().chain(own).chain(common).collect()
}

/// The files in and above `folder` that tell a version manager which interpreter to run.
pub fn version_files(folder: &Path) -> impl Iterator<Item = PathBuf> {
    let names =
        [".python-version", ".ruby-version", ".node-version", ".tool-versions", "rust-toolchain.toml"];
    folder
        .ancestors()
        .flat_map(move |folder| names.map(|name| folder.join(name)))
        .filter(|path| path.is_file())
}

/// The programs of virtualenvs that a project's own tools may use without their being on `PATH`.
pub fn virtualenvs(folder: &Path) -> [PathBuf; 2] {
    [".venv/bin", "venv/bin"].map(|name| folder.join(name))
}

/// Whether a script is in a language that looks for its other files beside it.
pub fn imports_its_neighbours(script: &Path) -> bool {
    script
        .extension()
        .is_some_and(|ending| ["py", "js", "mjs", "cjs", "ts", "rb"].iter().any(|known| ending == *known))
}
