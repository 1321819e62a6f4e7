//! `try`.

use std::path::PathBuf;

use clap::Args;
use pinspike_render as render;
use pinspike_runner::{Exit, Options, Result, Table, Target, commands};

use crate::options::{Common, Filter, Measuring};

#[derive(Debug, Args)]
pub struct Try {
    /// The .spike file
    file: PathBuf,
    /// ID, ID@RELEASE, ID@latest or ID@FIRST..LAST [default: the pins of the CLI whose folder it is in]
    #[arg(value_name = "TARGET")]
    targets: Vec<Target>,
    /// Run this executable or wrapper in place of a download
    #[arg(long, value_name = "PATH")]
    bin: Option<PathBuf>,
    #[command(flatten)]
    common: Common,
    #[command(flatten)]
    measuring: Measuring,
}

impl Try {
    pub fn run(self, table: Table) -> Result<Exit> {
        // One room at a time, so that the steps of two are not mixed.
        let jobs = self.measuring.jobs.map_or(1, usize::from);
        let options = Options { binary: self.bin, jobs, ..self.measuring.options(&Filter::default())? };
        let run = self
            .common
            .with_runner(table, options, |runner| commands::try_file(runner, &self.file, &self.targets))?;
        self.common.format.present(&run, render::tried, render::markdown)?;
        Ok(run.exit())
    }
}
