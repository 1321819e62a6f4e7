//! The room where there are no namespaces: a folder on disk, and proxies that refuse.

use std::ffi::OsString;
use std::fs::{self, File};
use std::net::{Ipv4Addr, SocketAddrV4};
use std::os::fd::OwnedFd;
use std::os::unix::fs::{DirBuilderExt, MetadataExt};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use rustix::net::{AddressFamily, SocketType};
use rustix::process::getuid;

use super::layers::ROOMS_PARENT;

/// A room's folder, locked for as long as its process lives.
pub struct Unsealed {
    root: PathBuf,
    refusing: SocketAddrV4,
    _lock: File,
    _port: OwnedFd,
}

impl Unsealed {
    /// Makes a room's folder, after clearing away any whose process is gone.
    pub fn create() -> Result<Self> {
        let rooms = own_folder().with_context(|| format!("cannot make a room in {ROOMS_PARENT}"))?;
        // Held until the new folder is locked, or another room could take it for a stale one.
        let making = File::open(&rooms)?;
        making.lock()?;
        for stale in fs::read_dir(&rooms)?.flatten().map(|entry| entry.path()) {
            if File::open(&stale).is_ok_and(|folder| folder.try_lock().is_ok()) {
                let _ = fs::remove_dir_all(stale);
            }
        }
        let root = tempfile::Builder::new().prefix("r").tempdir_in(&rooms)?.keep();
        let lock = File::open(&root)?;
        lock.lock()?;
        fs::create_dir(root.join("tmp"))?;

        // A port that is bound and never listened on refuses, and nobody else can take it.
        let port = rustix::net::socket(AddressFamily::INET, SocketType::STREAM, None)?;
        rustix::io::fcntl_setfd(&port, rustix::io::FdFlags::CLOEXEC)?;
        rustix::net::bind(&port, &SocketAddrV4::new(Ipv4Addr::LOCALHOST, 0))?;
        let refusing = rustix::net::getsockname(&port)?.try_into()?;

        // Orphans come to this process, so that a daemon can be found and ended.
        #[cfg(target_os = "linux")]
        rustix::process::set_child_subreaper(Some(rustix::process::getpid()))?;
        Ok(Self { root, refusing, _lock: lock, _port: port })
    }

    pub fn root(&self) -> &Path {
        &self.root
    }

    pub fn environment(&self) -> Vec<(&'static str, OsString)> {
        let proxies = ["http_proxy", "https_proxy", "all_proxy", "HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY"];
        let proxies = proxies.map(|name| (name, format!("http://{}", self.refusing).into()));
        let exceptions = ["no_proxy", "NO_PROXY"].map(|name| (name, "127.0.0.1,localhost".into()));
        proxies.into_iter().chain(exceptions).chain([("TMPDIR", self.root.join("tmp").into())]).collect()
    }

    pub fn remove(&self) {
        let _ = fs::remove_dir_all(&self.root);
    }
}

/// The folder that holds this user's unsealed rooms.
pub fn unsealed_rooms_folder() -> PathBuf {
    let parent = fs::canonicalize(ROOMS_PARENT).unwrap_or_else(|_| ROOMS_PARENT.into());
    parent.join(format!("pinspike-rooms-{}", getuid().as_raw()))
}

/// Makes that folder. Its parent is open to all, so one that another user made is refused.
fn own_folder() -> Result<PathBuf> {
    let user = getuid().as_raw();
    let folder = unsealed_rooms_folder();
    fs::DirBuilder::new().recursive(true).mode(0o700).create(&folder)?;
    let found = fs::symlink_metadata(&folder)?;
    ensure!(
        found.is_dir() && found.uid() == user,
        "{} is not this user's own folder; remove it",
        folder.display()
    );
    Ok(folder)
}
