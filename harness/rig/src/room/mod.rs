//! The room: a process with a fresh home and an environment built from nothing but `PATH`.
//!
//! A threaded process cannot enter new namespaces, so a room is this executable run again.

pub mod processes;
#[cfg(target_os = "linux")]
mod seal;
mod unsealed;

use std::ffi::OsStr;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};

/// The first argument of a run that is to become a room.
pub const ARGUMENT: &str = "__room";

/// Rooms live outside the temp folder, where CLIs behave differently, and outside the user's home,
/// whose instruction files a CLI would find by looking upward.
const PARENT: &str = "/var/tmp";
const NAME: &str = "pinspike-room";

/// How well a room is cut off. Neither kind hides the rest of the filesystem.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Isolation {
    /// Its own user, network, PID and mount namespaces: only loopback exists, and nothing outlives it.
    Sealed,
    /// Proxy variables point at a port that refuses, and its processes are ended one by one.
    Unsealed,
}

/// How to build a room.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Blueprint {
    pub isolation: Isolation,
    /// Absolute paths that stay reachable even if they are in a temp folder, which the room replaces.
    pub reachable: Vec<PathBuf>,
}

impl Blueprint {
    /// A command that runs this executable as a room. Arguments added to it follow the blueprint's.
    pub fn command(&self) -> Result<Command> {
        let executable = std::env::current_exe().context("cannot find pinspike's own executable")?;
        let path = std::env::var_os("PATH").unwrap_or_default();
        let mut blueprint = self.clone();
        blueprint.reachable.extend(std::env::split_paths(&path).chain([executable.clone()]));
        blueprint.reachable.retain(|path| path.to_str().is_some());
        let mut command = Command::new(executable);
        command.arg(ARGUMENT).arg(serde_json::to_string(&blueprint)?).env_clear().env("PATH", path);
        Ok(command)
    }
}

/// Builds an empty sealed room, and says why if that cannot be done here.
pub fn try_sealing() -> Result<()> {
    let blueprint = Blueprint { isolation: Isolation::Sealed, reachable: Vec::new() };
    let output = blueprint.command()?.stdin(Stdio::null()).output().context("cannot start a room")?;
    anyhow::ensure!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr).trim());
    Ok(())
}

/// What rooms have used.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub struct Cost {
    /// By pinspike's own processes.
    pub harness_cpu_seconds: f64,
    /// By all that they started.
    pub children_cpu_seconds: f64,
    /// The most memory that one of pinspike's own processes held.
    pub harness_peak_mb: f64,
}

impl std::ops::AddAssign for Cost {
    fn add_assign(&mut self, other: Self) {
        self.harness_cpu_seconds += other.harness_cpu_seconds;
        self.children_cpu_seconds += other.children_cpu_seconds;
        self.harness_peak_mb = self.harness_peak_mb.max(other.harness_peak_mb);
    }
}

/// The room that this process is in.
pub struct Room {
    root: PathBuf,
    /// Present exactly when the room is not sealed.
    unsealed: Option<unsealed::Claim>,
}

impl Room {
    /// Turns this process into a room. It must not have started a thread.
    pub fn enter(blueprint: &Blueprint) -> Result<Self> {
        // Its few threads mostly wait, and a heap for each would cost more than all that they allocate.
        #[cfg(all(target_os = "linux", target_env = "gnu"))]
        // SAFETY: this only sets a parameter of the allocator.
        unsafe {
            libc::mallopt(libc::M_ARENA_MAX, 1);
        }
        let room = match blueprint.isolation {
            Isolation::Sealed => Self { root: seal(blueprint)?, unsealed: None },
            Isolation::Unsealed => {
                let claim = unsealed::Claim::stake()?;
                Self { root: claim.root().to_owned(), unsealed: Some(claim) }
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
        if let Some(claim) = &room.unsealed {
            claim.environment().into_iter().for_each(|(name, value)| room.set(name, value));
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

    /// Ends every process in the room and removes its files.
    pub fn clear(&self) -> Cost {
        processes::end_all();
        if let Some(claim) = &self.unsealed {
            claim.remove();
        }
        processes::cost()
    }
}

#[cfg(target_os = "linux")]
fn seal(blueprint: &Blueprint) -> Result<PathBuf> {
    seal::enter(&blueprint.reachable)?;
    Ok(fs::canonicalize(PARENT)?.join(NAME))
}

#[cfg(not(target_os = "linux"))]
fn seal(_: &Blueprint) -> Result<PathBuf> {
    anyhow::bail!("only Linux has namespaces")
}
