//! One installed CLI and the config home it runs in.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::OnceLock;
use std::time::Duration;

use semver::Version;

use crate::{Error, Result};

/// One installed CLI and the config home it runs in.
#[derive(Debug, Clone)]
pub struct Installation {
    identity: Identity,
    launcher: Vec<String>,
    home: PathBuf,
    release: OnceLock<Version>,
    deadline: Option<Duration>,
    workspace: Option<PathBuf>,
}

impl Installation {
    /// The CLI on `PATH`, with `home` as its config home.
    pub fn new(identity: Identity, home: impl Into<PathBuf>) -> Self {
        Self {
            identity,
            launcher: vec![identity.command.to_owned()],
            home: home.into(),
            release: OnceLock::new(),
            deadline: None,
            workspace: None,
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

    /// Gives each run of the CLI this long, in place of the provider's own limit.
    pub fn with_deadline(self, deadline: Duration) -> Self {
        Self { deadline: Some(deadline), ..self }
    }

    /// States the folder in which a session will run. Without this, a provider takes the current
    /// folder for it only if the home trusts that.
    pub fn with_workspace(self, folder: impl Into<PathBuf>) -> Self {
        Self { workspace: Some(folder.into()), ..self }
    }

    /// The folder set by [`Self::with_workspace`].
    pub fn workspace(&self) -> Option<&Path> {
        self.workspace.as_deref()
    }

    /// The limit set by [`Self::with_deadline`].
    pub fn deadline(&self) -> Option<Duration> {
        self.deadline
    }

    /// The words that start the CLI, program first.
    pub fn launcher(&self) -> &[String] {
        &self.launcher
    }

    /// The config home.
    pub fn home(&self) -> &Path {
        &self.home
    }

    /// What the home variable must be for the CLI to run in this home; `None` means unset.
    ///
    /// The default home is named only if this process names it too, since a CLI may keep its login
    /// and its state elsewhere once the variable is set, even to the default.
    pub fn home_setting(&self) -> Option<&Path> {
        let real = |path: &Path| path.canonicalize().unwrap_or_else(|_| path.to_owned());
        let is_home = |path: Option<PathBuf>| path.is_some_and(|path| real(&path) == real(&self.home));
        let implied = is_home(self.identity.usual_home()) && !is_home(self.identity.moved_home());
        (!implied).then_some(&self.home)
    }

    /// A command that runs the CLI in its config home.
    pub fn command(&self) -> Command {
        self.command_for(&self.launcher)
    }

    /// A command line, program first, to run in this config home.
    ///
    /// # Panics
    ///
    /// If `argv` is empty.
    pub fn command_for(&self, argv: &[String]) -> Command {
        let mut command = Command::new(&argv[0]);
        match self.home_setting() {
            Some(home) => command.env(self.identity.home_variable, home),
            None => command.env_remove(self.identity.home_variable),
        };
        command.args(&argv[1..]);
        command
    }

    /// The release, as it was stated or as `ask` finds it the first time it is needed.
    pub fn release_or(&self, ask: impl FnOnce() -> Result<Version>) -> Result<&Version> {
        if let Some(release) = self.release.get() {
            return Ok(release);
        }
        let release = ask()?;
        Ok(self.release.get_or_init(|| release))
    }

    /// Which CLI it is.
    pub fn identity(&self) -> Identity {
        self.identity
    }
}

/// How a CLI is found on a machine, and recognised.
#[derive(Debug, Clone, Copy)]
pub struct Identity {
    /// The provider's id, as in a profile's `agent`.
    pub id: &'static str,
    /// The CLI's name, for people.
    pub title: &'static str,
    /// The executable's name on `PATH`.
    pub command: &'static str,
    /// The variable that moves the config home.
    pub home_variable: &'static str,
    /// The config home's place under the user's home when that variable is unset.
    pub default_home: &'static str,
    /// The release named by the output of `--version`; `None` if that is some other program's.
    pub release: fn(&str) -> Option<Version>,
}

impl Identity {
    /// The config home that the CLI itself would use in this environment.
    pub fn own_home(&self) -> Result<PathBuf> {
        self.moved_home().or_else(|| self.usual_home()).ok_or_else(|| {
            Error::invalid("HOME", None, format!("not set, and neither is {}", self.home_variable))
        })
    }

    fn moved_home(&self) -> Option<PathBuf> {
        std::env::var_os(self.home_variable).filter(|home| !home.is_empty()).map(PathBuf::from)
    }

    /// The config home when the variable is unset.
    pub fn usual_home(&self) -> Option<PathBuf> {
        std::env::home_dir().map(|home| home.join(self.default_home))
    }
}
