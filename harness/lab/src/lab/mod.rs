//! The lab: everything in a room that a spike works with.

mod evidence;
mod findings;
mod recordings;
mod transcripts;
mod tui;

use std::cell::{Cell, RefCell};
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use anyhow::{Context, Result, anyhow, ensure};
use pinspike_contract::{Installation, Provider};
use pinspike_kit::process::{self, Limits, Output};
use semver::Version;
use serde::{Deserialize, Serialize};

pub use self::findings::Findings;
pub use self::transcripts::RawTranscript;
pub use self::tui::Tui;
use crate::Stage;
use crate::fixture::Fixtures;
use pinspike_rig::Waiter;
use pinspike_rig::fake::{self, Act, Fake, Rule};
use pinspike_rig::http::Port;
use pinspike_rig::model::Model;
use pinspike_rig::room::{Isolation, Room};
use pinspike_rig::terminal::Terminal;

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
    /// Leave on what the stage would turn off for speed.
    pub stock: bool,
    /// How long one wait may take.
    pub deadline: Duration,
    /// The folder for this run's evidence, if it is to leave any.
    pub evidence: Option<PathBuf>,
    pub fixtures: Fixtures,
}

/// A fresh home and git workspace, the CLI, its provider, and the stand-in for its model.
pub struct Lab<'room> {
    room: &'room Room,
    provider: &'room dyn Provider,
    stage: &'static dyn Stage,
    setup: Setup,
    home: PathBuf,
    workspace: PathBuf,
    model: Model,
    waiter: Waiter,
    terminals: Cell<usize>,
    transcripts: RefCell<transcripts::Followed>,
    sheet: RefCell<findings::Sheet>,
}

impl<'room> Lab<'room> {
    /// Fits out a room that has no thread yet.
    pub fn build(
        room: &'room Room,
        provider: &'room dyn Provider,
        stage: &'static dyn Stage,
        setup: Setup,
    ) -> Result<Self> {
        let identity = provider.identity();
        let port = Port::bind().context("cannot listen on loopback")?;
        let home = room.home().join(identity.default_home);
        room.set(identity.home_variable, &home);
        for (name, value) in stage.environment(port.url(), setup.stock) {
            room.set(name, value);
        }
        let waiter = Waiter::new(setup.deadline);
        let lab = Self {
            room,
            provider,
            stage,
            setup,
            home,
            workspace: room.root().join("work"),
            model: Model::serve(port, stage.client(), &waiter)?,
            waiter,
            terminals: Cell::new(0),
            transcripts: RefCell::default(),
            sheet: RefCell::default(),
        };
        lab.write(room.home().join(".gitconfig"), GIT_CONFIG)?;
        fs::create_dir(lab.evidence())?;
        lab.repository("work")?;
        pinspike_rig::mcp::install(&room.bin())?;
        match &lab.setup.binary {
            Some(binary) => {
                fake::write_shim(&room.bin().join(identity.command), &[binary])?;
                fs::create_dir_all(&lab.home)?;
                stage.furnish(&lab)?;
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

    /// Whether to leave on what the stage would turn off for speed.
    pub fn stock(&self) -> bool {
        self.setup.stock
    }

    pub fn sealed(&self) -> bool {
        self.room.isolation() == Isolation::Sealed
    }

    /// The provider under test. Facts never call it.
    pub fn provider(&self) -> &'room dyn Provider {
        self.provider
    }

    /// The CLI and its home, as the provider takes them: the real binary or, in Tier 1, the fake.
    pub fn cli(&self) -> Installation {
        self.cli_in(&self.home)
    }

    /// The same, with another config home.
    pub fn cli_in(&self, home: &Path) -> Installation {
        Installation::new(self.provider.identity(), home)
            .with_program(self.program().to_string_lossy())
            .with_release(self.setup.release.clone())
    }

    /// Replaces Tier 1's fake CLI with one that follows `rules`, and knows its own `--version`.
    pub fn fake(&self, rules: impl IntoIterator<Item = Rule>) -> Result<Fake> {
        let version = Act::Stdout((self.stage.core_samples().version_line)(&self.setup.release) + "\n");
        let rules: Vec<_> = rules.into_iter().chain([Rule::new(&["--version"], [version])]).collect();
        Fake::install(
            self.root().join("fake"),
            self.room.bin().join(self.provider.identity().command),
            &rules,
        )
    }

    fn program(&self) -> PathBuf {
        self.setup.binary.clone().unwrap_or_else(|| self.room.bin().join(self.provider.identity().command))
    }

    /// The CLI with no arguments, to run in the workspace.
    pub fn command(&self) -> Command {
        self.command_for(self.program())
    }

    /// The release that is being moved from, likewise.
    pub fn previous_command(&self) -> Result<Command> {
        Ok(self.command_for(self.setup.previous.as_ref().context("there is no release to move from")?))
    }

    /// The CLI with the arguments that every interactive launch needs.
    pub fn session_command(&self) -> Result<Command> {
        let mut command = self.command();
        command.args(self.stage.session_arguments(self)?);
        Ok(command)
    }

    /// A command line from the provider, to run in the workspace.
    pub fn command_from(&self, argv: &[String]) -> Result<Command> {
        let (program, arguments) =
            argv.split_first().ok_or_else(|| crate::Violation::new("the argv is empty"))?;
        let mut command = self.command_for(program);
        command.args(arguments);
        Ok(command)
    }

    fn command_for(&self, program: impl AsRef<Path>) -> Command {
        let mut command = Command::new(program.as_ref());
        command.current_dir(&self.workspace);
        command
    }

    /// The limits under which a program runs here.
    pub fn limits(&self) -> Limits {
        Limits { time: self.setup.deadline, ..Limits::default() }
    }

    /// Runs a program to its exit, with an empty stdin. A hang or a crash is an error; a failing
    /// exit status is not.
    pub fn run(&self, command: &mut Command) -> Result<Output> {
        // Flattened to text, so that it is not taken for the provider's error.
        let output = process::run(command, b"", self.limits()).map_err(|error| anyhow!("{error}"))?;
        self.log_command(command, &output)?;
        ensure!(output.code.is_some(), "{:?} {}", command.get_program(), output.summary());
        Ok(output)
    }

    /// Runs a program that must succeed, and returns its stdout.
    pub fn run_ok(&self, command: &mut Command) -> Result<String> {
        let output = self.run(command)?;
        ensure!(output.success(), "{:?} {}", command.get_args().collect::<Vec<_>>(), output.summary());
        Ok(output.stdout)
    }

    pub fn git(&self, folder: &Path, arguments: &[&str]) -> Result<String> {
        self.run_ok(Command::new("git").current_dir(folder).args(arguments))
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

    /// Commits what is in the workspace, and adds a linked worktree at `name` under the root.
    pub fn linked_worktree(&self, name: &str) -> Result<PathBuf> {
        let folder = self.root().join(name);
        self.git(&self.workspace, &["add", "--all"])?;
        self.git(&self.workspace, &["commit", "--quiet", "--allow-empty", "--message", "Start"])?;
        self.git(&self.workspace, &["worktree", "add", "--quiet", &folder.to_string_lossy()])?;
        Ok(folder)
    }

    /// Writes a file, making its folders.
    pub fn write(&self, path: impl AsRef<Path>, content: impl AsRef<[u8]>) -> Result<()> {
        let path = path.as_ref();
        let written =
            path.parent().map_or(Ok(()), fs::create_dir_all).and_then(|()| fs::write(path, content));
        written.with_context(|| format!("cannot write {}", path.display()))
    }

    /// Makes the CLI trust `folder`, without the provider.
    pub fn trust(&self, folder: &Path) -> Result<()> {
        self.stage.trust(self, folder)
    }

    /// Starts a command in a terminal, and waits for nothing.
    pub fn launch(&self, command: Command) -> Result<Tui<'_>> {
        self.terminals.set(self.terminals.get() + 1);
        let evidence = self.evidence().join(format!("terminal-{}", self.terminals.get()));
        Ok(Tui::new(self, Terminal::spawn(command, &evidence, &self.waiter)?))
    }

    /// Starts a session in the workspace, trusted, and waits until it takes input.
    pub fn open(&self) -> Result<Tui<'_>> {
        self.trust(&self.workspace)?;
        let tui = self.launch(self.session_command()?)?;
        tui.wait_ready()?;
        Ok(tui)
    }

    /// Returns the first answer that `look` gives. `what` completes "waiting for …". It fails at the
    /// deadline, or at once if a CLI in a terminal exits unbidden.
    pub fn wait<T>(&self, what: &str, look: impl FnMut() -> Option<T>) -> Result<T> {
        self.waiter.until(what, look)
    }

    pub fn waiter(&self) -> &Waiter {
        &self.waiter
    }
}
