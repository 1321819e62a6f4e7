//! Moves this process into its own user, network, PID and mount namespaces.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::io;
use std::os::fd::{AsRawFd, OwnedFd};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::fs::{Mode, OFlags};
use rustix::mount::{MountFlags, MountPropagationFlags, mount, mount_bind_recursive, mount_change};
use rustix::net::{AddressFamily, SocketType};
use rustix::process::{Pid, Signal, WaitOptions, getgid, getuid, set_parent_process_death_signal, waitpid};
use rustix::thread::{CapabilitySet, CapabilitySets, UnshareFlags, set_capabilities, unshare_unsafe};

/// Root becomes an ordinary user in the room, or each program it ran would regain every capability.
const ORDINARY_ID: u32 = 1000;

/// Returns in a child that is PID 1 of the new namespaces, so that its end is the end of all in them.
/// The calling process stays outside, and exits as that child does.
pub fn enter(reachable: &[PathBuf]) -> Result<()> {
    let (user, group) = (getuid().as_raw(), getgid().as_raw());
    let namespaces =
        UnshareFlags::NEWUSER | UnshareFlags::NEWNET | UnshareFlags::NEWPID | UnshareFlags::NEWNS;
    // SAFETY: the descriptor table is not among the things unshared.
    unsafe { unshare_unsafe(namespaces) }.context("cannot create namespaces")?;
    let map = |id: u32| format!("{} {id} 1", if id == 0 { ORDINARY_ID } else { id });
    for (file, text) in [("setgroups", "deny".to_owned()), ("uid_map", map(user)), ("gid_map", map(group))] {
        fs::write(Path::new("/proc/self").join(file), text)
            .context("cannot map this user into a namespace")?;
    }
    become_init().context("cannot start the room's first process")?;

    mount_change("/", MountPropagationFlags::PRIVATE | MountPropagationFlags::REC)
        .context("cannot detach mounts")?;
    let bare = MountFlags::NOSUID | MountFlags::NODEV | MountFlags::NOEXEC;
    mount("proc", "/proc", "proc", bare, None).context("cannot mount a fresh /proc")?;
    let reachable: Vec<_> =
        reachable.iter().flat_map(|path| [Some(path.clone()), path.canonicalize().ok()]).flatten().collect();
    // A borrower who works in /tmp itself must find their files there, and keep what they write.
    for folder in ["/tmp", super::PARENT]
        .into_iter()
        .filter(|folder| *folder == super::PARENT || !reachable.contains(&folder.into()))
    {
        replace(Path::new(folder), &reachable).with_context(|| format!("cannot mount a private {folder}"))?;
    }
    raise_loopback().context("cannot bring loopback up")?;
    let none = CapabilitySet::empty();
    set_capabilities(None, CapabilitySets { effective: none, permitted: none, inheritable: none })
        .context("cannot drop capabilities")
}

fn become_init() -> io::Result<()> {
    let (parent_gone, parent_alive) = io::pipe()?;
    // SAFETY: the process has one thread, or the kernel would have refused the user namespace.
    let child = unsafe { libc::fork() };
    if child < 0 {
        return Err(io::Error::last_os_error());
    }
    if let Some(child) = Pid::from_raw(child) {
        super::processes::ignore_keyboard_signals();
        let (_, status) =
            rustix::io::retry_on_intr(|| waitpid(Some(child), WaitOptions::empty()))?.expect("it blocks");
        std::process::exit(
            status.exit_status().unwrap_or_else(|| 128 + status.terminating_signal().unwrap_or(0)),
        );
    }
    drop(parent_alive);
    set_parent_process_death_signal(Some(Signal::KILL))?;
    // The signal is not sent for a parent that died before it was asked for.
    if poll(&mut [PollFd::new(&parent_gone, PollFlags::IN)], Some(&Timespec::default()))? > 0 {
        std::process::exit(1);
    }
    Ok(())
}

/// Covers `folder` with an empty one in memory, and puts back each entry that holds a reachable path.
fn replace(folder: &Path, reachable: &[PathBuf]) -> io::Result<()> {
    let folder = folder.canonicalize()?;
    let entry_of = |path: &PathBuf| Some(folder.join(path.strip_prefix(&folder).ok()?.components().next()?));
    let entries: BTreeSet<_> = reachable.iter().filter_map(entry_of).collect();
    let hold = |entry: PathBuf| -> Option<(OwnedFd, bool, PathBuf)> {
        Some((
            rustix::fs::open(&entry, OFlags::PATH | OFlags::CLOEXEC, Mode::empty()).ok()?,
            entry.is_dir(),
            entry,
        ))
    };
    let held: Vec<_> = entries.into_iter().filter_map(hold).collect();
    mount("tmpfs", &folder, "tmpfs", MountFlags::NOSUID | MountFlags::NODEV, c"mode=1777")?;
    for (handle, is_folder, entry) in held {
        if is_folder { fs::create_dir(&entry) } else { File::create(&entry).map(drop) }?;
        mount_bind_recursive(format!("/proc/self/fd/{}", handle.as_raw_fd()), &entry)?;
    }
    Ok(())
}

fn raise_loopback() -> io::Result<()> {
    let socket = rustix::net::socket(AddressFamily::INET, SocketType::DGRAM, None)?;
    // SAFETY: all zeroes is a valid `ifreq`, and the call reads only that structure.
    let failed = unsafe {
        let mut request: libc::ifreq = std::mem::zeroed();
        request.ifr_name[..2].copy_from_slice(&[b'l' as _, b'o' as _]);
        request.ifr_ifru.ifru_flags = libc::IFF_UP as _;
        libc::ioctl(socket.as_raw_fd(), libc::SIOCSIFFLAGS as _, &raw const request) != 0
    };
    if failed { Err(io::Error::last_os_error()) } else { Ok(()) }
}
