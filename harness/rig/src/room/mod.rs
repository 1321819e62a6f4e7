//! The room: a process with a fresh home and an environment built from nothing but `PATH`.
//!
//! A threaded process cannot enter new namespaces, so a room is this executable run again.

mod layers;
#[cfg(target_os = "linux")]
mod mounts;
mod names;
mod outside;
mod packages;
pub mod processes;
mod project;
mod reach;
#[cfg(target_os = "linux")]
mod seal;
pub mod signals;
mod tools;
mod unsealed;

use std::collections::BTreeSet;
use std::ffi::OsStr;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};

use self::layers::{Layer, Layers};
pub use self::outside::OutsideFiles;
pub use self::processes::Cost;
pub use self::reach::Reach;
pub use self::unsealed::unsealed_rooms_folder;

/// The first argument of a run that is to become a room.
pub const ARGUMENT: &str = "__room";

/// How well a room is cut off.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Isolation {
    /// Its own namespaces: it has only loopback and the files in its [`Reach`], and nothing outlives it.
    Sealed,
    /// Proxy variables point at a port that refuses, and its processes are ended one by one. No file is hidden.
    Unsealed,
}

/// How to build a room.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct RoomSpec {
    isolation: Isolation,
    layers: Layers,
    new_paths: Vec<PathBuf>,
}

impl RoomSpec {
    /// A command that runs this executable as a room. Arguments added to it follow the spec's.
    pub fn command(isolation: Isolation, reach: &Reach) -> Result<Command> {
        let mut command =
            Command::new(std::env::current_exe().context("cannot find pinspike's own executable")?);
        let spec = Self { isolation, layers: reach.layers(), new_paths: reach.new_paths().to_vec() };
        command.arg(ARGUMENT).arg(serde_json::to_string(&spec)?);
        command.env_clear().env("PATH", std::env::var_os("PATH").unwrap_or_default()).envs(&reach.variables);
        Ok(command)
    }
}

/// Builds an empty sealed room. If that cannot be done here, the error says why and what would help.
pub fn try_sealing() -> Result<()> {
    let mut room = RoomSpec::command(Isolation::Sealed, &Reach::default())?;
    let output = room.stdin(Stdio::null()).output().context("cannot start a room")?;
    anyhow::ensure!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr).trim());
    Ok(())
}

/// The room that this process is in.
pub struct Room {
    root: PathBuf,
    /// Present exactly when the room is not sealed.
    unsealed: Option<unsealed::Unsealed>,
    /// The other folders whose content goes with the room.
    scratch: Vec<PathBuf>,
    new_paths: Vec<PathBuf>,
}

impl Room {
    /// Turns this process into a room. It must not have started a thread.
    pub fn enter(spec: &RoomSpec) -> Result<Self> {
        // Its few threads mostly wait, and a heap for each would cost more than all that they allocate.
        #[cfg(all(target_os = "linux", target_env = "gnu"))]
        // SAFETY: this only sets a parameter of the allocator.
        unsafe {
            libc::mallopt(libc::M_ARENA_MAX, 1);
        }
        signals::restore_interrupts();
        let room = match spec.isolation {
            Isolation::Sealed => {
                seal::enter(&spec.layers)?;
                let scratch = spec.layers.0.iter().filter(|(_, layer)| **layer == Layer::Scratch);
                let scratch = scratch.map(|(folder, _)| folder.clone()).chain(["/dev/shm".into()]).collect();
                Self {
                    root: spec.layers.room_root(),
                    unsealed: None,
                    scratch,
                    new_paths: spec.new_paths.clone(),
                }
            }
            Isolation::Unsealed => {
                let unsealed = unsealed::Unsealed::create()?;
                Self {
                    root: unsealed.root().to_owned(),
                    unsealed: Some(unsealed),
                    scratch: Vec::new(),
                    new_paths: Vec::new(),
                }
            }
        };
        for folder in [room.home(), room.bin()] {
            fs::create_dir_all(&folder).with_context(|| format!("cannot create {}", folder.display()))?;
        }
        let path = std::env::var_os("PATH").unwrap_or_default();
        room.set("PATH", std::env::join_paths([room.bin()].into_iter().chain(std::env::split_paths(&path)))?);
        room.set("HOME", room.home());
        room.set("LANG", "C.UTF-8");
        room.set("TERM", "xterm-256color");
        if let Some(unsealed) = &room.unsealed {
            unsealed.environment().into_iter().for_each(|(name, value)| room.set(name, value));
        }
        Ok(room)
    }

    /// Sets a variable for the room. Only for use before its first thread starts.
    pub fn set(&self, name: &str, value: impl AsRef<OsStr>) {
        // SAFETY: the process has one thread, as `enter` demands and `Lab::build` keeps up.
        unsafe { std::env::set_var(name, value) }
    }

    /// The folder that holds everything in the room.
    pub fn root(&self) -> &Path {
        &self.root
    }

    pub fn home(&self) -> PathBuf {
        self.root.join("home")
    }

    /// The first folder on the room's `PATH`.
    pub fn bin(&self) -> PathBuf {
        self.root.join("bin")
    }

    pub fn isolation(&self) -> Isolation {
        if self.unsealed.is_some() { Isolation::Unsealed } else { Isolation::Sealed }
    }

    /// What is now in the folders that look like the machine's, such as `/tmp`, but go with the room.
    pub fn scratch_files(&self) -> BTreeSet<PathBuf> {
        let walk = |folder| walkdir::WalkDir::new(folder).same_file_system(true).into_iter().flatten();
        self.scratch.iter().flat_map(walk).map(walkdir::DirEntry::into_path).collect()
    }

    /// Those of [`Reach::new_paths`] that have been written.
    pub fn written_new_paths(&self) -> Vec<PathBuf> {
        self.new_paths.iter().filter(|path| path.symlink_metadata().is_ok()).cloned().collect()
    }

    /// Ends every process in the room and removes its files.
    pub fn clear(&self) -> Cost {
        processes::end_all();
        if let Some(unsealed) = &self.unsealed {
            unsealed.remove();
        }
        processes::cost()
    }
}

#[cfg(not(target_os = "linux"))]
mod seal {
    pub fn enter(_: &super::Layers) -> anyhow::Result<()> {
        anyhow::bail!("only Linux has namespaces")
    }
}
