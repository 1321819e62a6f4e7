//! `record` and `check`.

use std::path::PathBuf;

use clap::Args;
use pinspike_runner::{AdapterCommand, Exit, Options, Result, Run, Table, Target, render};

use crate::options::{Common, Filter, Measuring};
use crate::output;

#[derive(Debug, Args)]
pub struct Record {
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
pub struct Check {
    /// Hold this program, in the provider's place, to the obligations and guarantees
    #[arg(long, value_name = "CMD")]
    adapter: Option<String>,
    #[command(flatten)]
    shared: Record,
}

impl Record {
    pub fn run(self, table: Table) -> Result<Exit> {
        self.present(
            &self.common.with_session(table, self.options()?, |session| session.record(&self.targets))?,
        )
    }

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

impl Check {
    pub fn run(self, table: Table) -> Result<Exit> {
        let shared = &self.shared;
        let options = Options {
            adapter: self.adapter.as_deref().map(AdapterCommand::parse).transpose()?,
            ..shared.options()?
        };
        shared.present(&shared.common.with_session(table, options, |session| session.check(&shared.targets))?)
    }
}
