//! Moves this process into its own user, network, PID and mount namespaces.

use std::os::fd::AsRawFd;
use std::os::unix::process::ExitStatusExt;
use std::path::Path;
use std::process::ExitStatus;
use std::{fs, io};

use anyhow::{Context, Result};
use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::net::{AddressFamily, SocketType};
use rustix::process::{Pid, Signal, WaitOptions, getgid, getuid, set_parent_process_death_signal, waitpid};
use rustix::thread::{CapabilitySet, CapabilitySets, UnshareFlags, set_capabilities, unshare_unsafe};

use super::layers::Layers;
use super::{mounts, processes, signals};

const NO_NAMESPACES: &str = "cannot use namespaces; allow unprivileged user namespaces";

/// Root becomes an ordinary user in the room, or each program it ran would regain every capability.
const ORDINARY_ID: u32 = 1000;

/// Returns in a child that is PID 1 of the new namespaces, so that its end is the end of all in them.
/// The calling process stays outside, and exits as that child does.
pub fn enter(layers: &Layers) -> Result<()> {
    let (user, group) = (getuid().as_raw(), getgid().as_raw());
    let namespaces =
        UnshareFlags::NEWUSER | UnshareFlags::NEWNET | UnshareFlags::NEWPID | UnshareFlags::NEWNS;
    // SAFETY: the descriptor table is not among the things unshared.
    unsafe { unshare_unsafe(namespaces) }.context(NO_NAMESPACES)?;
    let map = |id: u32| format!("{} {id} 1", if id == 0 { ORDINARY_ID } else { id });
    for (file, text) in [("setgroups", "deny".to_owned()), ("uid_map", map(user)), ("gid_map", map(group))] {
        fs::write(Path::new("/proc/self").join(file), text).context(NO_NAMESPACES)?;
    }
    become_init().context("cannot start the room's first process")?;

    mounts::build(layers)?;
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
        let wait = || rustix::io::retry_on_intr(|| waitpid(Some(child), WaitOptions::empty()));
        let (_, status) = signals::ignoring_keyboard(wait)?.expect("it blocks");
        std::process::exit(processes::shell_status(ExitStatus::from_raw(status.as_raw())));
    }
    drop(parent_alive);
    set_parent_process_death_signal(Some(Signal::KILL))?;
    // The signal is not sent for a parent that died before it was asked for.
    if poll(&mut [PollFd::new(&parent_gone, PollFlags::IN)], Some(&Timespec::default()))? > 0 {
        std::process::exit(1);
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
