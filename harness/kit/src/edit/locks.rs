//! Locks for a set of files, any of which may be a link into another folder.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use crate::edit::files::{self, FolderLock};
use pinspike_contract::{Error, Result};

/// Locks each folder that holds one of `paths`, or the file it links to: two homes can share a
/// config. Every caller locks in the same order, so none waits for another that waits for it.
pub fn lock_files(paths: &[PathBuf]) -> Result<Vec<FolderLock>> {
    let mut folders = BTreeSet::new();
    for path in paths {
        let folder = path.parent().filter(|folder| *folder != "").unwrap_or(Path::new("."));
        fs::create_dir_all(folder).map_err(Error::io("create", folder))?;
        folders.insert(folder.canonicalize().map_err(Error::io("open", folder))?);
        folders.extend(path.canonicalize().ok().and_then(|real| real.parent().map(Path::to_owned)));
    }
    folders.iter().map(|folder| files::lock(folder)).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_link_and_its_target_are_both_locked_until_the_drop() {
        let (home, dotfiles) = (tempfile::tempdir().unwrap(), tempfile::tempdir().unwrap());
        let (link, target) = (home.path().join("config"), dotfiles.path().join("config"));
        fs::write(&target, "").unwrap();
        std::os::unix::fs::symlink(target, &link).unwrap();
        let open = || [&home, &dotfiles].map(|folder| fs::File::open(folder).unwrap());

        let locks = lock_files(&[link]).unwrap();
        assert_eq!(open().map(|folder| folder.try_lock().is_ok()), [false, false]);
        drop(locks);
        open().iter().for_each(|folder| folder.lock().unwrap());
    }
}
