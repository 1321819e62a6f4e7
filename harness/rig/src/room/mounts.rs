//! Builds a sealed room's filesystem from its layers, and leaves the machine's behind.

use std::ffi::{CStr, CString};
use std::fs::{self, File};
use std::io;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use rustix::mount::{
    MountFlags, MountPropagationFlags, UnmountFlags, mount, mount_bind_recursive, mount_change, unmount,
};
use rustix::process::{chdir, pivot_root};

use super::layers::{Layer, Layers};
use crate::fake;

/// While the room is built, the machine's root and the room's are side by side under these names.
const OLD: &str = "/old";
const NEW: &str = "/new";
/// An empty file beside them, which covers the files that are hidden.
const EMPTY: &str = "/empty";

const DEVICES: [&str; 6] = ["null", "zero", "full", "random", "urandom", "tty"];
const DEVICE_LINKS: [(&str, &str); 5] = [
    ("ptmx", "pts/ptmx"),
    ("fd", "/proc/self/fd"),
    ("stdin", "/proc/self/fd/0"),
    ("stdout", "/proc/self/fd/1"),
    ("stderr", "/proc/self/fd/2"),
];

pub fn build(layers: &Layers) -> Result<()> {
    let terminal = (0..3).filter_map(|number| fs::read_link(format!("/proc/self/fd/{number}")).ok());
    let terminal = terminal.into_iter().find(|path| path.starts_with("/dev/pts"));
    set_roots_side_by_side().context("cannot make a new root filesystem")?;
    let (proc, bare) =
        (Path::new(NEW).join("proc"), MountFlags::NOSUID | MountFlags::NODEV | MountFlags::NOEXEC);
    fs::create_dir(&proc)?;
    mount("proc", &proc, "proc", bare, None).context(
        "cannot mount a fresh /proc, as happens where a container masks parts of it; \
         in Docker, add `--security-opt systempaths=unconfined`",
    )?;
    add_devices(terminal).context("cannot fill /dev")?;

    let mut read_only = vec![PathBuf::from(NEW)];
    for (path, layer) in layers.0.iter().chain([(&layers.room_root(), &Layer::Scratch)]) {
        let (old, new) = (under(OLD, path), under(NEW, path));
        let added = match layer {
            Layer::Link(target) => make_parent(&new).and_then(|()| symlink(target, &new)),
            Layer::Scratch => empty_folder(&new, c"mode=1777"),
            // A socket may have closed, or a file gone, since the layers were chosen.
            _ if !old.exists() => continue,
            Layer::Writable => bind(&old, &new),
            Layer::ReadOnly => bind(&old, &new).and_then(|()| make_read_only(&new, libc::AT_RECURSIVE)),
            Layer::Hidden if old.is_dir() => empty_folder(&new, c"mode=755").map(|()| read_only.push(new)),
            Layer::Hidden => bind(Path::new(EMPTY), &new).map(|()| read_only.push(new)),
            Layer::Forward(name) => forward(&new, &layers.room_root(), name).map(|()| read_only.push(new)),
        };
        added.with_context(|| format!("cannot set up {} in the room", path.display()))?;
    }
    for folder in read_only {
        make_read_only(&folder, 0).context("cannot make a mount read-only, which needs Linux 5.12")?;
    }
    // `chroot` would not do: under it, the CLIs' own sandboxes could make no user namespace.
    chdir(NEW)?;
    pivot_root(".", ".")?;
    unmount(".", UnmountFlags::DETACH)?;
    Ok(chdir("/")?)
}

fn set_roots_side_by_side() -> io::Result<()> {
    mount_change("/", MountPropagationFlags::PRIVATE | MountPropagationFlags::REC)?;
    // Any folder would do. Its real content shows again once this mount has become the root.
    empty_folder(Path::new("/tmp"), c"mode=755")?;
    fs::create_dir(under("/tmp", OLD))?;
    pivot_root("/tmp", under("/tmp", OLD))?;
    File::create_new(EMPTY)?;
    empty_folder(Path::new(NEW), c"mode=755")
}

/// Of the machine's terminals the room has only the one that it was started on, as `/dev/console`.
fn add_devices(terminal: Option<PathBuf>) -> io::Result<()> {
    let (old, new) = (under(OLD, "/dev"), under(NEW, "/dev"));
    empty_folder(&new.join("shm"), c"mode=1777")?;
    fs::create_dir(new.join("pts"))?;
    let flags = MountFlags::NOSUID | MountFlags::NOEXEC;
    mount("devpts", new.join("pts"), "devpts", flags, c"newinstance,ptmxmode=0666,mode=620")?;
    DEVICES.iter().try_for_each(|name| bind(&old.join(name), &new.join(name)))?;
    DEVICE_LINKS.iter().try_for_each(|(name, target)| symlink(target, new.join(name)))?;
    // It is not there if it belongs to another mount namespace.
    let terminal = terminal.map(|path| under(OLD, path)).filter(|path| path.exists());
    terminal.map_or(Ok(()), |path| bind(&path, &new.join("console")))
}

fn under(root: &str, path: impl AsRef<Path>) -> PathBuf {
    Path::new(root).join(path.as_ref().strip_prefix("/").unwrap_or(path.as_ref()))
}

fn make_parent(path: &Path) -> io::Result<()> {
    path.parent().map_or(Ok(()), fs::create_dir_all)
}

fn empty_folder(path: &Path, options: &CStr) -> io::Result<()> {
    fs::create_dir_all(path)?;
    Ok(mount("tmpfs", path, "tmpfs", MountFlags::NOSUID | MountFlags::NODEV, options)?)
}

/// The script is kept beside the two roots, where the room does not see it.
fn forward(file: &Path, room_root: &Path, name: &str) -> io::Result<()> {
    let script = Path::new("/").join(format!("forward-{name}"));
    fake::write_shim(&script, &[&room_root.join("bin").join(name)]).map_err(io::Error::other)?;
    bind(&script, file)
}

fn bind(source: &Path, target: &Path) -> io::Result<()> {
    if source.is_dir() {
        fs::create_dir_all(target)?;
    } else if !target.exists() {
        make_parent(target)?;
        File::create_new(target)?;
    }
    Ok(mount_bind_recursive(source, target)?)
}

fn make_read_only(mount: &Path, flags: libc::c_int) -> io::Result<()> {
    let path = CString::new(mount.as_os_str().as_bytes())?;
    let change =
        libc::mount_attr { attr_set: libc::MOUNT_ATTR_RDONLY, attr_clr: 0, propagation: 0, userns_fd: 0 };
    // SAFETY: the call only reads the path and the structure, whose size it is given.
    let result = unsafe {
        libc::syscall(
            libc::SYS_mount_setattr,
            libc::AT_FDCWD,
            path.as_ptr(),
            flags,
            &raw const change,
            size_of_val(&change),
        )
    };
    if result == 0 { Ok(()) } else { Err(io::Error::last_os_error()) }
}
