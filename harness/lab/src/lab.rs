//! The lab: everything in a room that a spike works with.

use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;
use std::ffi::OsStr;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use pinspike_contract::Installation;
use pinspike_kit::process::Output;
use pinspike_rig::Waiter;
use pinspike_rig::fake::{self, Act, Fake, Rule};
use pinspike_rig::http::Port;
use pinspike_rig::model::Model;
use pinspike_rig::pipe::Pipe;
use pinspike_rig::room::{Isolation, Room};
use semver::Version;
use serde::{Deserialize, Serialize};

use crate::{Answers, CheckId, Fixtures, Kind, Part, Parts, Session, Stage, Staging, Trust, Violation};

const GIT_CONFIG: &str =
    "[user]\nname = pinspike\nemail = pinspike@example.invalid\n[init]\ndefaultBranch = main\n";

/// What a lab is built from.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Setup {
    pub release: Version,
    /// The real binary. Tier 1 has none.
    pub binary: Option<PathBuf>,
    /// Another release's binary, for spikes on moving between the two.
    pub previous: Option<PathBuf>,
    /// Run the CLI as its users do.
    pub stock: bool,
    /// How long one wait may take.
    pub deadline: Duration,
    /// The folder for this run's evidence, if it is to leave any.
    pub evidence: Option<PathBuf>,
    pub fixtures: Fixtures,
}

/// A fresh home and git workspace, the CLI, and the stand-in for its model.
pub struct Lab<'room> {
    pub(crate) room: &'room Room,
    stage: &'static dyn Stage,
    parts: Parts,
    pub(crate) setup: Setup,
    stock: Cell<bool>,
    home: PathBuf,
    workspace: PathBuf,
    model: Model,
    pub(crate) waiter: Waiter,
    pub(crate) terminals: Cell<usize>,
    /// Each session that has been seen, and the offset reached in it.
    pub(crate) followed: RefCell<Vec<(Session, u64)>>,
    pub(crate) unanswered: RefCell<BTreeMap<CheckId, Kind>>,
    pub(crate) answers: RefCell<Answers>,
}

impl<'room> Lab<'room> {
    /// Sets the CLI up in a room that has no thread yet.
    pub fn build(room: &'room Room, stage: &'static dyn Stage, setup: Setup) -> Result<Self> {
        let identity = stage.identity();
        let port = Port::bind().context("cannot listen on loopback")?;
        let home = room.home().join(identity.default_home);
        room.set(identity.home_variable, &home);
        for (name, value) in stage.environment(port.url(), setup.stock) {
            room.set(name, value);
        }
        let waiter = Waiter::new(setup.deadline);
        let lab = Self {
            room,
            stage,
            parts: stage.parts(),
            stock: Cell::new(setup.stock),
            setup,
            home,
            workspace: room.root().join("work"),
            model: Model::serve(port, stage.client(), &waiter)?,
            waiter,
            terminals: Cell::new(0),
            followed: RefCell::default(),
            unanswered: RefCell::default(),
            answers: RefCell::default(),
        };
        lab.write(room.home().join(".gitconfig"), GIT_CONFIG)?;
        fs::create_dir(lab.evidence())?;
        lab.repository("work")?;
        pinspike_rig::mcp::install(&room.bin())?;
        match &lab.setup.binary {
            Some(binary) => {
                fake::write_shim(&room.bin().join(identity.command), &[binary])?;
                lab.set_up_home(&lab.home)?;
            }
            None => drop(lab.fake([])?),
        }
        Ok(lab)
    }

    /// The folder that holds the homes and the workspace. Put other files and folders here.
    pub fn root(&self) -> &Path {
        self.room.root()
    }

    /// The CLI's config home, which is also its default one.
    pub fn home(&self) -> &Path {
        &self.home
    }

    /// A git repository with no commit, not yet trusted.
    pub fn workspace(&self) -> &Path {
        &self.workspace
    }

    pub fn model(&self) -> &Model {
        &self.model
    }

    pub fn stage(&self) -> &'static dyn Stage {
        self.stage
    }

    /// One of the stage's parts. A check that uses it says so with [`crate::Spike::needs`].
    pub fn part<P: Part>(&self) -> Result<&'static P> {
        self.parts.get().with_context(|| format!("this CLI has no {}", P::NAME))
    }

    /// Makes `home` a config home. `--stock` applies only to the room's own: any other is for a check to arrange.
    pub fn set_up_home(&self, home: &Path) -> Result<()> {
        fs::create_dir_all(home)?;
        let sealed = self.room.isolation() == Isolation::Sealed;
        let staging =
            Staging { model_url: self.model.url(), stock: self.stock.get() && home == self.home, sealed };
        self.stage.set_up_home(home, staging)
    }

    /// Gives a check that is about a setup of its own the plain home, even under `--stock`. Call it first.
    pub fn own_setup(&self) -> Result<()> {
        if self.stock.replace(false) && self.setup.binary.is_some() {
            fs::remove_dir_all(&self.home)?;
            self.set_up_home(&self.home)?;
        }
        Ok(())
    }

    /// Makes the CLI trust `folder`, if it is one that asks.
    pub fn trust(&self, folder: &Path) -> Result<()> {
        self.parts.get::<Trust>().map_or(Ok(()), |trust| (trust.grant)(&self.home, folder))
    }

    /// How long one wait may take.
    pub fn deadline(&self) -> Duration {
        self.setup.deadline
    }

    /// Where evidence gathers until the spike ends.
    pub(crate) fn evidence(&self) -> PathBuf {
        self.root().join("evidence")
    }

    /// The CLI and its home, as the provider takes them: the real binary or, in Tier 1, the fake.
    pub fn cli(&self) -> Installation {
        self.cli_in(&self.home)
    }

    /// The same, with another config home.
    pub fn cli_in(&self, home: &Path) -> Installation {
        Installation::new(self.stage.identity(), home)
            .with_program(self.program().to_string_lossy())
            .with_release(self.setup.release.clone())
            .with_deadline(self.deadline())
    }

    /// Replaces Tier 1's fake CLI with one that follows `rules`, and knows its own `--version`.
    pub fn fake(&self, rules: impl IntoIterator<Item = Rule>) -> Result<Fake> {
        let version = Act::Stdout(self.stage.version_line(&self.setup.release) + "\n");
        let rules: Vec<_> = rules.into_iter().chain([Rule::new(&["--version"], [version])]).collect();
        Fake::install(self.root().join("fake"), self.room.bin().join(self.stage.identity().command), &rules)
    }

    fn program(&self) -> PathBuf {
        self.setup.binary.clone().unwrap_or_else(|| self.room.bin().join(self.stage.identity().command))
    }

    /// The CLI with no arguments, to run in the workspace.
    pub fn command(&self) -> Command {
        self.command_for(self.program())
    }

    /// The release that is being moved from, likewise.
    pub fn previous_command(&self) -> Result<Command> {
        Ok(self.command_for(self.setup.previous.as_ref().context("there is no release to move from")?))
    }

    /// A command line from the provider, to run in the workspace.
    pub fn command_from(&self, argv: &[String]) -> Result<Command> {
        let (program, arguments) = argv.split_first().ok_or_else(|| Violation::new("the argv is empty"))?;
        let mut command = self.command_for(program);
        command.args(arguments);
        Ok(command)
    }

    /// One of the user's own commands, to run in `folder`, which is told where it is.
    pub fn user_command(&self, program: impl AsRef<OsStr>, folder: &Path) -> Command {
        let mut command = Command::new(program);
        command
            .current_dir(folder)
            .env("PWD", folder)
            .env("PINSPIKE_MODEL_URL", self.model.url())
            .env("PINSPIKE_WORKSPACE", &self.workspace)
            .env("PINSPIKE_RELEASE", self.setup.release.to_string())
            .env(
                "PINSPIKE_ISOLATION",
                if self.room.isolation() == Isolation::Sealed { "sealed" } else { "unsealed" },
            );
        command
    }

    fn command_for(&self, program: impl AsRef<Path>) -> Command {
        let mut command = Command::new(program.as_ref());
        command.current_dir(&self.workspace);
        command
    }

    /// Starts a program on pipes, and waits for nothing.
    pub fn start(&self, command: &mut Command) -> Result<Pipe> {
        Pipe::spawn(command, &self.evidence().join("commands.txt"), &self.waiter)
    }

    /// Runs a program to its exit, with an empty stdin. A hang or a crash is an error; a failing
    /// exit status is not.
    pub fn run(&self, command: &mut Command) -> Result<Output> {
        let output = self.start(command)?.finish()?;
        ensure!(output.code.is_some(), "{:?} {}", command.get_program(), output.summary());
        Ok(output)
    }

    /// Runs a program that must succeed, and returns its stdout.
    pub fn run_ok(&self, command: &mut Command) -> Result<String> {
        let output = self.run(command)?;
        ensure!(output.success(), "{:?} {}", command.get_args().collect::<Vec<_>>(), output.summary());
        Ok(output.stdout)
    }

    /// A new git repository with no commit, at `name` under the root.
    pub fn repository(&self, name: &str) -> Result<PathBuf> {
        // These are all that git demands of a repository, and cost a room far less than `git init`.
        let folder = self.root().join(name);
        self.write(folder.join(".git/HEAD"), "ref: refs/heads/main\n")?;
        self.write(folder.join(".git/config"), "[core]\nrepositoryformatversion = 0\nbare = false\n")?;
        ["objects", "refs"].iter().try_for_each(|part| fs::create_dir(folder.join(".git").join(part)))?;
        Ok(folder)
    }

    /// Writes a file, making its folders.
    pub fn write(&self, path: impl AsRef<Path>, content: impl AsRef<[u8]>) -> Result<()> {
        let path = path.as_ref();
        let written =
            path.parent().map_or(Ok(()), fs::create_dir_all).and_then(|()| fs::write(path, content));
        written.with_context(|| format!("cannot write {}", path.display()))
    }

    /// Returns the first answer that `look` gives. `what` completes "waiting for …". It fails at the
    /// deadline, or at once if a CLI exits that was not expected to.
    pub fn wait<T>(&self, what: &str, look: impl FnMut() -> Option<T>) -> Result<T> {
        self.waiter.until(what, look)
    }
}
