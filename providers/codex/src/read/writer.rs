//! Whether any Codex still writes a rollout, by the locks that it holds in its home.
//!
//! Each process locks `tmp/arg0*/<name>/.lock`, and keeps the rollouts of its threads open. Later
//! releases also lock `thread-writer-locks/<id>.lock` for each thread.

use std::fs::{self, File, TryLockError};
use std::io::ErrorKind;
use std::os::unix::fs::MetadataExt;
use std::path::{self, Path};

use pinspike_kit::transcript::walk;

use crate::rollout::files::home_of;

/// `None` if the rollout is in no home where Codex has run, or the locks cannot be tried.
pub(super) fn is_gone(rollout: &Path, thread: &str) -> Option<bool> {
    let rollout = path::absolute(rollout).ok()?;
    let home = home_of(&rollout)?;
    let thread_locks = home.join("thread-writer-locks");
    let mut has_run = false;
    // Codex waits for this lock before it tries a thread's, so it never finds that one taken by us.
    if let Ok(coordination) = File::open(thread_locks.join(".coordination.lock")) {
        coordination.try_lock_shared().ok()?;
        if thread.contains('/') || is_held(&thread_locks.join(format!("{thread}.lock")))? {
            return Some(false);
        }
        has_run = true;
    }
    for folder in
        walk(&home.join("tmp"), 1, |entry| entry.file_name().as_encoded_bytes().starts_with(b"arg0")).ok()?
    {
        for lock in walk(&folder, 2, |entry| entry.file_name() == ".lock").ok()? {
            if is_held(&lock)? && holder_has_open(&lock, &rollout)? {
                return Some(false);
            }
        }
        has_run = true;
    }
    has_run.then_some(true)
}

fn is_held(lock: &Path) -> Option<bool> {
    match File::open(lock).map(|file| file.try_lock_shared()) {
        Ok(Ok(())) => Some(false),
        Ok(Err(TryLockError::WouldBlock)) => Some(true),
        Err(error) if error.kind() == ErrorKind::NotFound => Some(false),
        _ => None,
    }
}

/// `None` if the process that holds `lock` cannot be seen from here.
fn holder_has_open(lock: &Path, rollout: &Path) -> Option<bool> {
    let identity = |path: &Path| path.metadata().ok().map(|file| (file.dev(), file.ino()));
    let (lock, rollout) = (identity(lock)?, identity(rollout)?);
    // A line is as `3: FLOCK ADVISORY WRITE <pid> <major>:<minor>:<inode> 0 EOF`.
    let (table, inode) = (fs::read_to_string("/proc/locks").ok()?, format!(":{}", lock.1));
    table.lines().find_map(|line| {
        let mut fields = line.split_whitespace().skip(4);
        let pid = fields.next().filter(|_| fields.next().is_some_and(|file| file.ends_with(&inode)))?;
        let open: Vec<_> = fs::read_dir(format!("/proc/{pid}/fd"))
            .ok()?
            .flatten()
            .filter_map(|entry| identity(&entry.path()))
            .collect();
        open.contains(&lock).then(|| open.contains(&rollout))
    })
}
