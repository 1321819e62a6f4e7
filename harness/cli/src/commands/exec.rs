//! `exec`.

use std::ffi::OsString;
use std::path::PathBuf;

use clap::Args;
use pinspike_kit::text::printable;
use pinspike_runner::commands::RangeRow;
use pinspike_runner::{Exit, Options, Ran, Releases, Result, Table, Target, UserCommand, commands};

use crate::options::Common;
use crate::output::{self, Format};

#[derive(Debug, Args)]
pub struct Exec {
    /// ID (its newest pin), ID@RELEASE, ID@latest, or ID@FIRST..LAST for each release in turn
    target: Target,
    /// What the model does, in TOML [default: every prompt gets a plain answer]
    #[arg(long, value_name = "FILE")]
    script: Option<PathBuf>,
    /// Let this variable into the room; may be repeated
    #[arg(long, value_name = "NAME", value_delimiter = ',')]
    pass_env: Vec<String>,
    /// Let the room read and write this path outside; may be repeated
    #[arg(long, value_name = "PATH")]
    allow: Vec<PathBuf>,
    /// Put this executable or wrapper on PATH in place of a download
    #[arg(long, value_name = "PATH")]
    bin: Option<PathBuf>,
    /// Where the pins are [default: ./records, or else the built-in copy]
    #[arg(long, value_name = "DIR")]
    records: Option<PathBuf>,
    /// Where a failure's evidence goes [default: target/pinspike]
    #[arg(long, value_name = "DIR")]
    artifacts: Option<PathBuf>,
    /// Run the CLI as its users do, not as it is staged for speed
    #[arg(long)]
    stock: bool,
    /// Refuse to run without namespaces
    #[arg(long)]
    require_sealed: bool,
    /// The command, which runs in the current folder
    #[arg(last = true, required = true, value_name = "CMD")]
    command: Vec<OsString>,
}

impl Exec {
    /// Returns the exit status, which for one release is the command's own.
    pub fn run(self, table: Table) -> Result<i32> {
        let default = Options::default();
        let options = Options {
            binary: self.bin,
            allow: self.allow,
            artifacts: self.artifacts.unwrap_or(default.artifacts),
            stock: self.stock,
            require_sealed: self.require_sealed,
            ..default
        };
        let command = UserCommand::new(self.command, self.script.as_deref(), self.pass_env)?;
        Common { records: self.records, format: Format::Human }.with_runner(table, options, |runner| {
            if matches!(self.target.releases, Releases::Range(..)) {
                return summarise(
                    &self.target.provider,
                    &commands::exec_range(runner, &self.target, &command)?,
                );
            }
            let Ran { status, evidence } = commands::exec(runner, &self.target, &command)?;
            evidence.inspect(|folder| runner.progress.note(&format!("evidence: {}/", folder.display())));
            Ok(status)
        })
    }
}

/// Prints a line for each release, and returns the exit status of the whole range.
fn summarise(provider: &str, rows: &[RangeRow]) -> Result<i32> {
    let width = rows.iter().map(|row| row.release.to_string().len()).max().unwrap_or(0);
    let (mut table, mut exit) = (String::from("\n"), Exit::Fine);
    for RangeRow { release, ran } in rows {
        let (result, row_exit) = match ran {
            Ok(Ran { status: 0, .. }) => ("passes".to_owned(), Exit::Fine),
            Ok(ran) if ran.was_interrupted() => ("interrupted".to_owned(), Exit::Unmeasured),
            Ok(ran) if ran.was_not_tried() => (format!("unmeasured  exit {}", ran.status), Exit::Unmeasured),
            Ok(Ran { status, evidence }) => {
                let evidence = evidence.as_ref().map(|folder| format!("  {}/", folder.display()));
                (format!("fails   exit {status}{}", evidence.unwrap_or_default()), Exit::ChangedOrBroken)
            }
            Err(failure) => (format!("unmeasured  {failure}"), Exit::Unmeasured),
        };
        table += &format!("{provider} {:width$}  {}\n", release.to_string(), printable(&result));
        exit = exit.max(row_exit);
    }
    output::print(&table)?;
    let interruption = rows.iter().flat_map(|row| &row.ran).find(|ran| ran.was_interrupted());
    Ok(interruption.map_or(exit.code().into(), |ran| ran.status))
}
