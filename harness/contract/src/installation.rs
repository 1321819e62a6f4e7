//! One installed CLI and the config home it runs in.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::OnceLock;

use semver::Version;

use crate::kit::process::{self, Limits};
use crate::{Error, Identity, Result};

/// One installed CLI and the config home it runs in.
#[derive(Debug, Clone)]
pub struct Installation {
    identity: Identity,
    launcher: Vec<String>,
    home: PathBuf,
    release: OnceLock<Version>,
}

impl Installation {
    /// The CLI on `PATH`, with `home` as its config home.
    pub fn new(identity: Identity, home: impl Into<PathBuf>) -> Self {
        Self {
            identity,
            launcher: vec![identity.command.to_owned()],
            home: home.into(),
            release: OnceLock::new(),
        }
    }

    /// Runs `program` in place of the CLI on `PATH`.
    pub fn with_program(mut self, program: impl Into<String>) -> Self {
        self.launcher[0] = program.into();
        self
    }

    /// Puts a word between the program and the CLI's arguments, as for `node` and a script.
    pub fn with_launcher_argument(mut self, argument: impl Into<String>) -> Self {
        self.launcher.push(argument.into());
        self
    }

    /// States the release, which saves asking the binary.
    pub fn with_release(self, release: Version) -> Self {
        Self { release: release.into(), ..self }
    }

    /// The words that start the CLI, program first.
    pub fn launcher(&self) -> &[String] {
        &self.launcher
    }

    /// The config home.
    pub fn home(&self) -> &Path {
        &self.home
    }

    /// A command that runs the CLI in its config home.
    pub fn command(&self) -> Command {
        let mut command = Command::new(&self.launcher[0]);
        command.args(&self.launcher[1..]).env(self.identity.home_variable, &self.home);
        command
    }

    /// The release, asked of the binary the first time it is needed.
    pub fn release(&self) -> Result<&Version> {
        self.release_within(Limits::default())
    }

    /// The same, under limits of the caller's choosing.
    pub fn release_within(&self, limits: Limits) -> Result<&Version> {
        if let Some(release) = self.release.get() {
            return Ok(release);
        }
        let output = process::run(self.command().arg("--version"), b"", limits)?;
        let release = (self.identity.release)(&output.stdout).ok_or_else(|| {
            let cause =
                format!("not {}: asked for its --version, it {}", self.identity.title, output.summary());
            Error::invalid(self.launcher.join(" "), None, cause)
        })?;
        Ok(self.release.get_or_init(|| release))
    }
}

impl Identity {
    /// The config home that the CLI itself would use in this environment.
    pub fn own_home(&self) -> Result<PathBuf> {
        let moved = std::env::var_os(self.home_variable).filter(|home| !home.is_empty());
        moved
            .map(PathBuf::from)
            .or_else(|| std::env::home_dir().map(|home| home.join(self.default_home)))
            .ok_or_else(|| {
                Error::invalid("HOME", None, format!("not set, and neither is {}", self.home_variable))
            })
    }
}
