//! `record` and `check`.

use std::path::PathBuf;

use clap::Args;
use pinspike_records::Run;
use pinspike_render as render;
use pinspike_runner::{AdapterCommand, Exit, Options, Result, Table, Target, commands};

use crate::options::{Common, Filter, Measuring};
use crate::output;

// What `record` and `check` share.
#[derive(Debug, Args)]
struct Gate {
    /// ID, ID@RELEASE, ID@latest or ID@FIRST..LAST [default: every provider's pins]
    #[arg(value_name = "TARGET")]
    targets: Vec<Target>,
    /// Run this executable or wrapper in place of a download
    #[arg(long, value_name = "PATH")]
    bin: Option<PathBuf>,
    /// Also write the results as JUnit XML
    #[arg(long, value_name = "FILE")]
    junit: Option<PathBuf>,
    #[command(flatten)]
    filter: Filter,
    #[command(flatten)]
    common: Common,
    #[command(flatten)]
    measuring: Measuring,
}

#[derive(Debug, Args)]
pub struct CheckArgs {
    /// Hold this program, in the provider's place, to the obligations and guarantees
    #[arg(long, value_name = "CMD")]
    adapter: Option<String>,
    #[command(flatten)]
    gate: Gate,
}

#[derive(Debug, Args)]
pub struct RecordArgs {
    /// Also forget the values of checks that no longer exist
    #[arg(long)]
    prune: bool,
    #[command(flatten)]
    gate: Gate,
}

impl RecordArgs {
    pub fn run(self, table: Table) -> Result<Exit> {
        let gate = &self.gate;
        gate.present(&gate.common.with_runner(table, gate.options()?, |runner| {
            commands::record(runner, &gate.targets, self.prune)
        })?)
    }
}

impl Gate {
    fn options(&self) -> Result<Options> {
        Ok(Options { binary: self.bin.clone(), ..self.measuring.options(&self.filter)? })
    }

    fn present(&self, run: &Run) -> Result<Exit> {
        self.common.format.present(run, render::human, render::markdown)?;
        if let Some(path) = &self.junit {
            output::save(path, render::junit(run))?;
        }
        Ok(run.exit())
    }
}

impl CheckArgs {
    pub fn run(self, table: Table) -> Result<Exit> {
        let gate = &self.gate;
        let options = Options {
            adapter: self.adapter.as_deref().map(AdapterCommand::parse).transpose()?,
            ..gate.options()?
        };
        gate.present(
            &gate.common.with_runner(table, options, |runner| commands::check(runner, &gate.targets))?,
        )
    }
}
