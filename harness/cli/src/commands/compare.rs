//! `diff`, `bisect` and `repin`.

use std::ffi::OsString;
use std::path::PathBuf;

use clap::Args;
use pinspike_render as render;
use pinspike_runner::{Exit, Failure, Options, ReleaseName, Result, Table, UserCommand, commands};
use semver::Version;

use crate::options::{Common, Filter, Measuring};
use crate::output;

#[derive(Debug, Args)]
pub struct Diff {
    /// The provider
    id: String,
    /// A release, or `latest`
    from: ReleaseName,
    /// The release to compare it with
    to: ReleaseName,
    /// Find where the source in this folder uses what changed
    #[arg(long, value_name = "DIR")]
    scan: Option<PathBuf>,
    /// Show every change in full, those that cannot break a host too
    #[arg(long)]
    all: bool,
    #[command(flatten)]
    filter: Filter,
    #[command(flatten)]
    common: Common,
    #[command(flatten)]
    measuring: Measuring,
}

impl Diff {
    pub fn run(self, table: Table) -> Result<Exit> {
        let options = self.measuring.options(&self.filter)?;
        let diff = self.common.with_runner(table, options, |runner| {
            commands::diff(runner, &self.id, &self.from, &self.to, self.scan.as_deref())
        })?;
        self.common.format.present(
            &diff,
            |diff| render::diff(diff, self.all),
            |diff| render::diff_markdown(diff, self.all),
        )?;
        Ok(diff.exit())
    }
}

#[derive(Debug, Args)]
pub struct Bisect {
    /// The provider
    id: String,
    /// A check's id or .spike file, unless there is a command; then the older release and the newer
    #[arg(value_names = ["CHECK", "FIRST", "LAST"], num_args = 2..=3, required = true)]
    words: Vec<String>,
    /// For a command: what the model does, in TOML
    #[arg(long, value_name = "FILE", requires = "command")]
    script: Option<PathBuf>,
    /// For a command: let this variable into the room; may be repeated
    #[arg(long, value_name = "NAME", value_delimiter = ',', requires = "command")]
    pass_env: Vec<String>,
    #[command(flatten)]
    common: Common,
    #[command(flatten)]
    measuring: Measuring,
    /// Your own command, in place of a check. It runs as under `exec`
    #[arg(last = true, value_name = "CMD")]
    command: Vec<OsString>,
}

impl Bisect {
    pub fn run(self, table: Table) -> Result<Exit> {
        let options = self.measuring.options(&Filter::default())?;
        let release = |name: &str| name.parse::<ReleaseName>().map_err(Failure::usage);
        let found = self.common.with_runner(table, options, |runner| match (&self.words[..], self.command.is_empty()) {
            ([check, first, last], true) => commands::bisect(runner, &self.id, check, [&release(first)?, &release(last)?]),
            ([first, last], false) => {
                let mut command = UserCommand::new(self.command, self.script.as_deref(), self.pass_env)?;
                command.stdout_to_stderr = true;
                commands::bisect_command(runner, &self.id, &command, [&release(first)?, &release(last)?])
            }
            _ => Err(Failure::usage("give a check or a command: `bisect ID CHECK FIRST LAST`, or `bisect ID FIRST LAST -- CMD`")),
        })?;
        self.common.format.present(&found, render::bisection, render::bisection)?;
        Ok(Exit::Fine)
    }
}

#[derive(Debug, Args)]
pub struct Repin {
    /// The provider
    id: String,
    /// The release to pin, or `latest`
    release: ReleaseName,
    /// The pin that it takes the place of [default: none; it is added]
    #[arg(long, value_name = "OLD")]
    replace: Option<Version>,
    /// Run this executable or wrapper in place of a download
    #[arg(long, value_name = "PATH")]
    bin: Option<PathBuf>,
    /// Also write the results as JUnit XML
    #[arg(long, value_name = "FILE")]
    junit: Option<PathBuf>,
    #[command(flatten)]
    common: Common,
    #[command(flatten)]
    measuring: Measuring,
}

impl Repin {
    pub fn run(self, table: Table) -> Result<Exit> {
        let options =
            Options { binary: self.bin, stock: false, ..self.measuring.options(&Filter::default())? };
        let repin = self.common.with_runner(table, options, |runner| {
            commands::repin(runner, &self.id, &self.release, self.replace.as_ref())
        })?;
        self.common.format.present(&repin, render::repin, render::repin_markdown)?;
        if let Some(path) = &self.junit {
            output::save(path, render::junit(&repin.run))?;
        }
        Ok(repin.run.exit())
    }
}
