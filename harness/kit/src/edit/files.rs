//! Changes to users' files: planned first, then written all together or not at all.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::{self, File};
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

pub use super::replace::{Access, STAGING_PREFIX};
use super::replace::{CONFLICT, Target};
use crate::text::line_at;
use pinspike_contract::{Error, Result};

/// Keeps other writers of ours out of a folder until dropped. Hold it from reading to writing.
#[derive(Debug)]
pub struct FolderLock(#[expect(dead_code, reason = "closing it releases the lock")] File);

/// Creates `folder` if need be and locks it. The lock is on the folder itself, so it leaves no file.
pub fn lock(folder: &Path) -> Result<FolderLock> {
    fs::create_dir_all(folder).map_err(Error::io("create", folder))?;
    let handle = File::open(folder).map_err(Error::io("open", folder))?;
    handle.lock().map_err(Error::io("lock", folder))?;
    Ok(FolderLock(handle))
}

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
    folders.iter().map(|folder| lock(folder)).collect()
}

/// A file's text, or `None` if there is no such file. To change a file, use [`Plan::read`].
pub fn read(path: &Path) -> Result<Option<String>> {
    Plan::default().read(path)
}

/// Runs `plan_and_apply` again for as long as another program saves one of its files meanwhile.
pub fn retrying<T>(mut plan_and_apply: impl FnMut() -> Result<T>) -> Result<T> {
    for pause in 0..50 {
        match plan_and_apply() {
            Err(Error::Io { cause, .. }) if cause.kind() == CONFLICT => {
                std::thread::sleep(Duration::from_millis(pause));
            }
            result => return result,
        }
    }
    plan_and_apply()
}

/// What a file holds. `None` is no file.
pub type Content = Option<Arc<Vec<u8>>>;

/// One file's old and new content.
#[derive(Debug, Clone)]
pub struct Change {
    /// The file, as it was named.
    pub path: PathBuf,
    /// What it holds now.
    pub before: Content,
    /// What it will hold.
    pub after: Content,
    access: Access,
}

impl Change {
    fn make(&self, from: &Content, to: &Content) -> Result<()> {
        let [from, to] = [from, to].map(|content| content.as_deref().map(Vec::as_slice));
        let result = match to {
            None if self.after.is_none() && self.path.is_symlink() => fs::remove_file(&self.path),
            _ => Target::new(&self.path).replace(from, to, self.access),
        };
        result.map_err(Error::io("write", &self.path))
    }
}

/// Changes that are made together, to files that are still as the plan first read them.
#[derive(Debug, Default)]
pub struct Plan {
    seen: BTreeMap<PathBuf, Content>,
    changes: Vec<Change>,
}

impl Plan {
    /// A file's text, or `None` if there is no such file.
    pub fn read(&mut self, path: &Path) -> Result<Option<String>> {
        let Some(bytes) = self.content(path)? else { return Ok(None) };
        String::from_utf8(bytes.to_vec()).map(Some).map_err(|error| {
            let before = String::from_utf8_lossy(&bytes[..error.utf8_error().valid_up_to()]);
            Error::invalid(path, Some(line_at(&before, before.len())), "not UTF-8; save the file as UTF-8")
        })
    }

    pub(crate) fn content(&mut self, path: &Path) -> Result<Content> {
        if !self.seen.contains_key(path) {
            let content = Target::new(path).read().map_err(|cause| match cause.kind() {
                ErrorKind::InvalidInput => Error::invalid(path, None, cause.to_string()),
                _ => Error::io("read", path)(cause),
            })?;
            self.seen.insert(path.to_owned(), content.map(Arc::new));
        }
        Ok(self.seen[path].clone())
    }

    /// Plans for `path` to hold `content`, unless it already does.
    pub fn write(
        &mut self,
        path: impl Into<PathBuf>,
        content: impl Into<Vec<u8>>,
        access: Access,
    ) -> Result<()> {
        self.add(path.into(), Some(Arc::new(content.into())), access)
    }

    /// Plans for `path` to hold `content` before any other change, and until its own later one.
    pub fn write_first(&mut self, path: &Path, content: impl Into<Vec<u8>>, access: Access) -> Result<()> {
        let (before, after) = (self.content(path)?, Some(Arc::new(content.into())));
        self.seen.insert(path.to_owned(), after.clone());
        if before != after {
            self.changes.insert(0, Change { path: path.to_owned(), before, after, access });
        }
        Ok(())
    }

    /// Plans for `path` to be gone, unless it already is.
    pub fn remove(&mut self, path: impl Into<PathBuf>) -> Result<()> {
        self.add(path.into(), None, Access::Private)
    }

    fn add(&mut self, path: PathBuf, after: Content, access: Access) -> Result<()> {
        let before = self.content(&path)?;
        self.changes.retain(|change| change.path.as_os_str() != path || change.before != before);
        if before != after {
            self.changes.push(Change { path, before, after, access });
        }
        Ok(())
    }

    /// The changes, in the order in which they will be made.
    pub fn changes(&self) -> &[Change] {
        &self.changes
    }

    /// The files that change, each once.
    pub fn paths(&self) -> Vec<PathBuf> {
        let mut listed = BTreeSet::new();
        let mut paths: Vec<_> = self.changes.iter().rev().map(|change| change.path.clone()).collect();
        paths.retain(|path| listed.insert(path.clone()));
        paths.reverse();
        paths
    }

    /// Makes the changes in order and returns the paths. A failure puts back what was there. A kill
    /// leaves the first few made, so plan first what lets the next run know its own work.
    pub fn apply(self) -> Result<Vec<PathBuf>> {
        for path in self.paths() {
            Target::new(&path).check_writable().map_err(Error::io("write", &path))?;
        }
        for path in self.seen.keys() {
            Target::new(path).recover().map_err(Error::io("write", path))?;
        }
        for (index, change) in self.changes.iter().enumerate() {
            change.make(&change.before, &change.after).inspect_err(|_| {
                let _ = self.changes[..index]
                    .iter()
                    .rev()
                    .try_for_each(|done| done.make(&done.after, &done.before));
            })?;
        }
        Ok(self.paths())
    }
}

#[cfg(test)]
mod tests;
