//! Replaces one file's content, unless another program has changed it, and survives a kill.

use std::fs::{self, File, Metadata, Permissions};
use std::io::{self, ErrorKind, Read, Write};
use std::os::unix::fs::{FileExt, MetadataExt, OpenOptionsExt, PermissionsExt, fchown};
use std::path::{Path, PathBuf};

use rustix::fs::{CWD, RenameFlags, flistxattr, renameat_with};
use rustix::io::Errno;

/// The prefix of a file that is not yet in its place. One is left only by a writer that was killed.
pub const STAGING_PREFIX: &str = ".pinspike-new-";

/// The kind of error for a file that is no longer what was read.
pub(super) const CONFLICT: ErrorKind = ErrorKind::Interrupted;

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

/// A file, with links followed, and the two beside it that exist only while it is written.
pub(super) struct Target {
    path: PathBuf,
    /// The new content.
    pub staged: PathBuf,
    /// The old content, during a write in place.
    pub backup: PathBuf,
}

impl Target {
    pub fn new(path: &Path) -> Self {
        let path = follow_links(path);
        // A digest, since a name may already be as long as names can be.
        let name = path.file_name().unwrap_or_default().as_encoded_bytes();
        let digest =
            name.iter().fold(0u64, |sum, &byte| (sum ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3));
        let staged = path.with_file_name(format!("{STAGING_PREFIX}{digest:x}"));
        Self { backup: staged.with_extension("old"), staged, path }
    }

    /// The file's content, or what it was about to be if a kill tore it.
    pub fn read(&self) -> io::Result<Option<Vec<u8>>> {
        self.unfinished()?.map_or_else(|| content(&self.path), |new| Ok(Some(new)))
    }

    /// The new content, if the file is the start of that and the rest of the old.
    fn unfinished(&self) -> io::Result<Option<Vec<u8>>> {
        let Some(old) = content(&self.backup)? else { return Ok(None) };
        let (Some(new), Some(now)) = (content(&self.staged)?, content(&self.path)?) else { return Ok(None) };
        let written = common_start(&now, &new);
        Ok((now[written..] == *old.get(written..).unwrap_or_default() && now.len() >= old.len())
            .then_some(new))
    }

    /// Finishes a write that a kill tore, and removes what it left.
    pub fn recover(&self) -> io::Result<()> {
        if let Some(new) = self.unfinished()? {
            overwrite(&File::options().write(true).open(&self.path)?, &[], &new)?;
        }
        let mut leftovers =
            [&self.backup, &self.staged].into_iter().filter(|path| path.symlink_metadata().is_ok());
        leftovers.try_for_each(fs::remove_file)
    }

    /// Fails unless it is a regular file that is meant to be written, or is missing.
    pub fn check_writable(&self) -> io::Result<()> {
        let cause = match fs::metadata(&self.path) {
            Ok(file) if !file.is_file() => "it is not a regular file",
            // A rename would get round the mode, but its owner set it to keep writers out.
            Ok(file) if file.permissions().readonly() => "it is read-only; make it writable first",
            _ => return Ok(()),
        };
        Err(io::Error::new(ErrorKind::PermissionDenied, cause))
    }

    /// Makes the file hold `new` (`None` removes it), if it still holds `old`.
    pub fn replace(&self, old: Option<&[u8]>, new: Option<&[u8]>, access: Access) -> io::Result<()> {
        let result = match (old, new) {
            (_, None) if content(&self.path)?.as_deref() != old => Err(conflict()),
            (_, None) => fs::remove_file(&self.path),
            (None, Some(new)) => self.create(new, access),
            (Some(old), Some(new)) => self.update(old, new, access),
        };
        result.and(self.recover())
    }

    fn stage(path: &Path, content: &[u8], mode: u32) -> io::Result<File> {
        let mut file = File::options().write(true).create_new(true).mode(mode).open(path)?;
        file.write_all(content)?;
        file.sync_data()?;
        Ok(file)
    }

    fn create(&self, new: &[u8], access: Access) -> io::Result<()> {
        let mode = match access {
            Access::Private | Access::Secret => 0o600,
            Access::Ordinary => 0o666,
            Access::Executable => 0o777,
        };
        self.path.parent().map(fs::create_dir_all).transpose()?;
        Self::stage(&self.staged, new, mode)?;
        match self.rename(RenameFlags::NOREPLACE) {
            Ok(()) => Ok(()),
            Err(_) if self.path.exists() => Err(conflict()),
            Err(_) => fs::rename(&self.staged, &self.path),
        }
    }

    fn update(&self, old: &[u8], new: &[u8], access: Access) -> io::Result<()> {
        let staged = Self::stage(&self.staged, new, 0o600)?;
        // Held open to the end, so that its inode's number cannot pass to another file.
        let file = open(&self.path)?.ok_or_else(conflict)?;
        let seen = file.metadata()?;
        let closed = if access == Access::Secret && seen.mode() & 0o004 != 0 { 0o077 } else { 0 };
        let mode = Permissions::from_mode(seen.mode() & !closed);
        let replaceable = seen.nlink() == 1
            && !has_attributes(&file)
            && fchown(&staged, Some(seen.uid()), Some(seen.gid())).is_ok();
        if replaceable {
            staged.set_permissions(mode.clone())?;
            self.check_unchanged(&file, &seen, old)?;
            match self.rename(RenameFlags::EXCHANGE) {
                Ok(()) if is_same(&self.staged, &seen) => return Ok(()),
                Ok(()) => return Err(self.put_back(&staged.metadata()?)),
                // The file is a mount point.
                Err(Errno::BUSY | Errno::XDEV) => {}
                // The filesystem cannot exchange.
                Err(_) => return fs::rename(&self.staged, &self.path),
            }
        }
        let writable = File::options().write(true).open(&self.path)?;
        if closed != 0 {
            writable.set_permissions(mode)?;
        }
        let ready =
            Self::stage(&self.backup, old, 0o600).and_then(|_| self.check_unchanged(&file, &seen, old));
        ready.inspect_err(|_| _ = fs::remove_file(&self.backup))?;
        overwrite(&writable, old, new).inspect_err(|_| {
            let _ = overwrite(&writable, &[], old).and_then(|()| fs::remove_file(&self.backup));
        })
    }

    fn check_unchanged(&self, file: &File, seen: &Metadata, old: &[u8]) -> io::Result<()> {
        let mut buffer = vec![0; 1 << 16];
        let holds = |(offset, part): (u64, &[u8])| {
            let found = &mut buffer[..part.len()];
            file.read_exact_at(found, offset).is_ok() && found == part
        };
        let same =
            seen.len() == old.len() as u64 && (0..).step_by(1 << 16).zip(old.chunks(1 << 16)).all(holds);
        if same && is_same(&self.path, seen) { Ok(()) } else { Err(conflict()) }
    }

    /// Undoes an exchange that displaced another program's save.
    fn put_back(&self, ours: &Metadata) -> io::Error {
        if self.rename(RenameFlags::EXCHANGE).is_ok() && is_same(&self.staged, ours) {
            return conflict();
        }
        // It saved twice within those two steps, and only a person can merge the two.
        let kept = self.path.with_added_extension(format!("displaced-{}", std::process::id()));
        let advice =
            format!("another program saved it twice at once; its other save is in {}", kept.display());
        fs::rename(&self.staged, &kept).err().unwrap_or_else(|| io::Error::other(advice))
    }

    fn rename(&self, flags: RenameFlags) -> rustix::io::Result<()> {
        renameat_with(CWD, &self.staged, CWD, &self.path, flags)
    }
}

fn conflict() -> io::Error {
    io::Error::new(CONFLICT, "another program keeps changing it; try again")
}

fn is_same(path: &Path, seen: &Metadata) -> bool {
    let stamp = |file: &Metadata| (file.ino(), file.len(), file.modified().ok());
    fs::metadata(path).is_ok_and(|now| stamp(&now) == stamp(seen))
}

/// Whether it has an ACL or the like, which a new file would lack. The system sets its own labels.
fn has_attributes(file: &File) -> bool {
    let mut names = [0u8; 4096];
    let is_users = |name: &[u8]| name.starts_with(b"user.") || name.starts_with(b"system.posix_acl");
    flistxattr(file, &mut names[..])
        .is_ok_and(|length| names[..length].split(|byte| *byte == 0).any(is_users))
}

fn common_start(one: &[u8], other: &[u8]) -> usize {
    one.iter().zip(other).take_while(|(a, b)| a == b).count()
}

fn overwrite(file: &File, old: &[u8], new: &[u8]) -> io::Result<()> {
    let start = common_start(old, new);
    file.write_all_at(&new[start..], start as u64)?;
    file.set_len(new.len() as u64)?;
    file.sync_data()
}

/// Opens a regular file, or `/dev/null`, to which people link a file that they want empty.
fn open(path: &Path) -> io::Result<Option<File>> {
    let opened = match fs::metadata(path) {
        Ok(file) if !file.is_file() && path != "/dev/null" => {
            Err(io::Error::new(ErrorKind::InvalidInput, "it is not a regular file"))
        }
        _ => File::open(path),
    };
    match opened {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
        other => other.map(Some),
    }
}

fn content(path: &Path) -> io::Result<Option<Vec<u8>>> {
    let mut bytes = Vec::new();
    Ok(open(path)?.map(|mut file| file.read_to_end(&mut bytes)).transpose()?.map(|_| bytes))
}

/// Where `path` leads, even if nothing is there yet. A loop of links fails later, on opening.
pub(crate) fn follow_links(path: &Path) -> PathBuf {
    let next = |link: &PathBuf| Some(link.parent()?.join(fs::read_link(link).ok()?));
    std::iter::successors(Some(path.to_owned()), next).take(41).last().expect("it starts with one")
}
