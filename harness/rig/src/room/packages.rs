//! Finds files in installed packages, as npm, pnpm and virtualenvs lay them out.

use std::path::{Path, PathBuf};

use super::tools::entries;

/// How far below a project's top its workspaces and virtualenvs are looked for.
const DEPTH: usize = 4;

/// Below a virtualenv, or any other installation with a `bin`.
const IN_PREFIX: [&str; 2] = ["lib/python*/site-packages", "lib/node_modules"];

/// The real paths of the files that match one of `patterns` in a folder of packages: one that is in
/// `project`, in or above `folder`, or beside a folder on `PATH`.
pub fn files(project: Option<&Path>, folder: &Path, patterns: &[&str]) -> Vec<PathBuf> {
    let mut stores = Vec::new();
    project.into_iter().for_each(|top| find_stores(top, DEPTH, &mut stores));
    folder.ancestors().take_while(|above| Some(*above) != project).for_each(|above| {
        let depth = if project.is_some_and(|top| above.starts_with(top)) { 1 } else { 0 };
        find_stores(above, depth, &mut stores);
    });
    for bin in std::env::split_paths(&std::env::var_os("PATH").unwrap_or_default()) {
        stores.extend(bin.parent().into_iter().flat_map(in_prefix));
    }
    let found = stores.iter().flat_map(|store| patterns.iter().flat_map(|pattern| expand(store, pattern)));
    found.filter_map(|path| path.canonicalize().ok()).filter(|path| path.is_file()).collect()
}

fn in_prefix(prefix: &Path) -> impl Iterator<Item = PathBuf> {
    IN_PREFIX.iter().flat_map(move |pattern| expand(prefix, pattern))
}

fn find_stores(folder: &Path, depth: usize, stores: &mut Vec<PathBuf>) {
    if folder.join("pyvenv.cfg").exists() {
        return stores.extend(in_prefix(folder));
    }
    add_with_nested(folder.join("node_modules"), stores);
    // Cargo's build folder is large, and holds none.
    let is_entered = depth > 0 && !folder.join(".rustc_info.json").exists();
    for entry in entries(folder).take_while(|_| is_entered) {
        let is_searched = ![".git", "node_modules"].iter().any(|name| entry.file_name() == *name);
        if is_searched && entry.file_type().is_ok_and(|kind| kind.is_dir()) {
            find_stores(&entry.path(), depth - 1, stores);
        }
    }
}

/// A package can have modules of its own. Scopes hold packages, and so does a store such as `.pnpm`.
fn add_with_nested(modules: PathBuf, stores: &mut Vec<PathBuf>) {
    // Links are not followed, since they can form a loop. pnpm's lead to its store.
    let folders = |parent: &Path| {
        entries(parent).filter(|entry| entry.file_type().is_ok_and(|kind| kind.is_dir())).collect::<Vec<_>>()
    };
    for entry in folders(&modules) {
        let holds_packages = entry.file_name().to_string_lossy().starts_with(['@', '.']);
        for package in if holds_packages { folders(&entry.path()) } else { vec![entry] } {
            let own = package.path().join("node_modules");
            if !own.is_symlink() {
                add_with_nested(own, stores);
            }
        }
    }
    stores.extend(modules.is_dir().then_some(modules));
}

/// The paths below `folder` that `pattern` could name. A name in it may end in `*`.
fn expand(folder: &Path, pattern: &str) -> Vec<PathBuf> {
    pattern.split('/').fold(vec![folder.to_owned()], |folders, name| match name.strip_suffix('*') {
        None => folders.iter().map(|folder| folder.join(name)).collect(),
        Some(start) => (folders.iter().flat_map(|folder| entries(folder)))
            .filter(|entry| entry.file_name().to_string_lossy().starts_with(start))
            .map(|entry| entry.path())
            .collect(),
    })
}
