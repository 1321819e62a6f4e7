//! Changes to users' files: planned first, then written all together or not at all.

use std::fs::{self, File, Permissions};
use std::io::{self, ErrorKind, Write};
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::path::{Path, PathBuf};

use tempfile::TempPath;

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

/// A file's text, or `None` if there is no such file.
pub fn read(path: &Path) -> Result<Option<String>> {
    let Some(bytes) = absent_as_none(fs::read(path)).map_err(Error::io("read", path))? else {
        return Ok(None);
    };
    String::from_utf8(bytes).map(Some).map_err(|error| {
        let before = String::from_utf8_lossy(&error.as_bytes()[..error.utf8_error().valid_up_to()]);
        Error::invalid(path, Some(line_at(&before, before.len())), "not UTF-8; save the file as UTF-8")
    })
}

/// Who may read a file that a plan creates. A file that exists keeps its mode, but for a secret.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Access {
    /// As the umask allows.
    Ordinary,
    /// As the umask allows, and executable.
    Executable,
    /// The owner alone, for a file that may hold secrets.
    Private,
    /// The same, for a file that is being given a secret: one that everyone could read becomes
    /// the owner's alone.
    Secret,
}

/// One file's old and new content. `None` is no file.
#[derive(Debug, Clone)]
pub struct Change {
    /// The file, as it was named.
    pub path: PathBuf,
    /// What it holds now.
    pub before: Option<Vec<u8>>,
    /// What it will hold.
    pub after: Option<Vec<u8>>,
    access: Access,
}

/// Changes that are made together.
#[derive(Debug, Default)]
pub struct Plan {
    changes: Vec<Change>,
}

impl Plan {
    /// Plans for `path` to hold `content`, unless it already does.
    pub fn write(
        &mut self,
        path: impl Into<PathBuf>,
        content: impl Into<Vec<u8>>,
        access: Access,
    ) -> Result<()> {
        self.add(path.into(), Some(content.into()), access)
    }

    /// Plans for `path` to be gone, unless it already is.
    pub fn remove(&mut self, path: impl Into<PathBuf>) -> Result<()> {
        self.add(path.into(), None, Access::Private)
    }

    fn add(&mut self, path: PathBuf, after: Option<Vec<u8>>, access: Access) -> Result<()> {
        let before = absent_as_none(fs::read(&path)).map_err(Error::io("read", &path))?;
        self.changes.retain(|change| change.path != path);
        if before != after {
            self.changes.push(Change { path, before, after, access });
        }
        Ok(())
    }

    /// The changes, in the order they were planned and will be made.
    pub fn changes(&self) -> &[Change] {
        &self.changes
    }

    /// Makes the changes and returns the paths. Every new content is on disk before the first
    /// rename, and a failure after that puts back what was there.
    pub fn apply(self) -> Result<Vec<PathBuf>> {
        let stage_change = |change: &Change| {
            Staged::new(&change.path, change.after.as_deref(), change.access)
                .map_err(Error::io("write", &change.path))
        };
        let staged = self.changes.iter().map(stage_change).collect::<Result<Vec<_>>>()?;
        for (index, file) in staged.into_iter().enumerate() {
            if let Err(cause) = file.commit() {
                for done in &self.changes[..index] {
                    let _ =
                        Staged::new(&done.path, done.before.as_deref(), done.access).and_then(Staged::commit);
                }
                return Err(Error::io("write", &self.changes[index].path)(cause));
            }
        }
        Ok(self.changes.into_iter().map(|change| change.path).collect())
    }
}

/// The prefix of a file that is not yet in its place. One is left only by a writer that was killed.
pub const STAGING_PREFIX: &str = ".pinspike-new-";

enum Staged {
    Replace(TempPath, PathBuf),
    Remove(PathBuf),
}

impl Staged {
    fn new(path: &Path, content: Option<&[u8]>, access: Access) -> io::Result<Self> {
        let Some(content) = content else { return Ok(Self::Remove(path.to_owned())) };
        let target = follow_links(path)?;
        let folder =
            target.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
        let existing = absent_as_none(fs::metadata(&target))?;
        // A rename would get round the mode, but its owner set it to keep writers out.
        if existing.as_ref().is_some_and(|file| file.permissions().readonly()) {
            return Err(io::Error::new(
                ErrorKind::PermissionDenied,
                "it is read-only; make it writable first",
            ));
        }
        let mode = match access {
            _ if existing.is_some() => 0o600,
            Access::Private | Access::Secret => 0o600,
            Access::Ordinary => 0o666,
            Access::Executable => 0o777,
        };
        fs::create_dir_all(folder)?;
        let mut file = tempfile::Builder::new()
            .prefix(STAGING_PREFIX)
            .permissions(Permissions::from_mode(mode))
            .tempfile_in(folder)?;
        file.as_file_mut().write_all(content)?;
        if let Some(existing) = existing {
            // Only root may give a file away, and only root would otherwise take it.
            let _ = std::os::unix::fs::fchown(file.as_file(), Some(existing.uid()), Some(existing.gid()));
            let closed = if access == Access::Secret && existing.mode() & 0o004 != 0 { 0o077 } else { 0 };
            file.as_file().set_permissions(Permissions::from_mode(existing.mode() & !closed))?;
        }
        file.as_file().sync_data()?;
        Ok(Self::Replace(file.into_temp_path(), target))
    }

    fn commit(self) -> io::Result<()> {
        match self {
            Self::Replace(file, target) => file.persist(target).map_err(|failure| failure.error),
            Self::Remove(path) => fs::remove_file(path),
        }
    }
}

/// Where `path` leads, even if nothing is there yet.
fn follow_links(path: &Path) -> io::Result<PathBuf> {
    let mut path = path.to_owned();
    for _ in 0..40 {
        let Ok(target) = fs::read_link(&path) else { return Ok(path) };
        path.pop();
        path.push(target);
    }
    Err(rustix::io::Errno::LOOP.into())
}

fn absent_as_none<T>(result: io::Result<T>) -> io::Result<Option<T>> {
    match result {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
        other => other.map(Some),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn mode(path: &Path) -> u32 {
        fs::metadata(path).unwrap().mode() & 0o777
    }

    #[test]
    fn writes_through_a_link_and_keeps_the_mode() {
        let folder = tempfile::tempdir().unwrap();
        let (real, link, new) =
            (folder.path().join("real"), folder.path().join("link"), folder.path().join("a/new"));
        fs::write(&real, "old").unwrap();
        fs::set_permissions(&real, Permissions::from_mode(0o640)).unwrap();
        std::os::unix::fs::symlink("real", &link).unwrap();

        let mut plan = Plan::default();
        plan.write(&link, "new", Access::Ordinary).unwrap();
        plan.write(&new, "secret", Access::Private).unwrap();
        assert_eq!(plan.apply().unwrap(), [link.clone(), new.clone()]);

        assert!(link.is_symlink());
        assert_eq!(fs::read_to_string(&real).unwrap(), "new");
        assert_eq!((mode(&real), mode(&new)), (0o640, 0o600));
    }

    #[test]
    fn a_secret_is_not_put_where_everyone_can_read_it() {
        let file = tempfile::NamedTempFile::new().unwrap();
        fs::set_permissions(&file, Permissions::from_mode(0o644)).unwrap();
        let mut plan = Plan::default();
        plan.write(file.path(), "token", Access::Secret).unwrap();
        plan.apply().unwrap();
        assert_eq!(mode(file.path()), 0o600);
    }

    #[test]
    fn a_file_in_another_encoding_is_refused_by_line() {
        let file = tempfile::NamedTempFile::new().unwrap();
        fs::write(&file, b"a = 1\n# caf\xe9\n").unwrap();
        assert!(
            read(file.path()).unwrap_err().to_string().ends_with(":2: not UTF-8; save the file as UTF-8")
        );
    }

    #[test]
    fn one_read_only_file_stops_the_whole_plan() {
        let folder = tempfile::tempdir().unwrap();
        let locked = folder.path().join("locked");
        fs::write(&locked, "old").unwrap();
        fs::set_permissions(&locked, Permissions::from_mode(0o444)).unwrap();

        let mut plan = Plan::default();
        plan.write(folder.path().join("first"), "new", Access::Ordinary).unwrap();
        plan.write(&locked, "new", Access::Ordinary).unwrap();
        assert!(plan.apply().unwrap_err().to_string().contains("read-only"));
        assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);
    }

    #[test]
    fn a_failure_midway_puts_back_what_was_there() {
        let folder = tempfile::tempdir().unwrap();
        let (kept, vanishing) = (folder.path().join("kept"), folder.path().join("vanishing"));
        fs::write(&kept, "old").unwrap();
        fs::write(&vanishing, "old").unwrap();

        let mut plan = Plan::default();
        plan.write(&kept, "new", Access::Ordinary).unwrap();
        plan.remove(&vanishing).unwrap();
        fs::remove_file(&vanishing).unwrap();
        assert!(plan.apply().is_err());
        assert_eq!(fs::read_to_string(&kept).unwrap(), "old");
    }

    #[test]
    fn a_file_that_cannot_be_read_is_not_taken_for_a_missing_one() {
        let folder = tempfile::tempdir().unwrap();
        assert_eq!(read(&folder.path().join("missing")).unwrap(), None);
        assert!(read(folder.path()).is_err());
    }
}
