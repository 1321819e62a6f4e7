//! Options that several commands share.

use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::time::Duration;

use clap::Args;
use pinspike_records::{Selection, Store};
use pinspike_runner::{Failure, Options, Result, Runner, Table};

use crate::RECORDS;
use crate::output::Format;
use crate::progress::Reporter;

#[derive(Debug, Args)]
pub struct Common {
    /// Where the records are [default: ./records, or else the built-in copy]
    #[arg(long, value_name = "DIR")]
    pub records: Option<PathBuf>,
    /// How to print the result
    #[arg(long, value_enum, default_value_t)]
    pub format: Format,
}

#[derive(Debug, Default, Args)]
pub struct Filter {
    /// Only this tier: 1 is hermetic, 2 runs the real binary
    #[arg(long, value_name = "1|2", value_parser = clap::value_parser!(u8).range(1..=2))]
    pub tier: Option<u8>,
    /// Only the checks whose id matches; may be repeated
    #[arg(long, value_name = "GLOB")]
    pub only: Vec<String>,
}

#[derive(Debug, Default, Args)]
#[command(next_help_heading = "Measuring")]
pub struct Measuring {
    /// How many rooms run at once [default: twice the cores, plus one]
    #[arg(long, short, value_name = "N")]
    pub jobs: Option<NonZeroUsize>,
    /// Run each check N times; results that disagree are unmeasured
    #[arg(long, value_name = "N")]
    pub repeat: Option<NonZeroUsize>,
    /// Where evidence goes [default: target/pinspike]
    #[arg(long, value_name = "DIR")]
    pub artifacts: Option<PathBuf>,
    /// How long one wait, or one call of an adapter, may take [default: 20]
    #[arg(long, value_name = "SECONDS", env = "PINSPIKE_DEADLINE", value_parser = seconds)]
    pub deadline: Option<Duration>,
    /// Run the CLI as its users do, not as it is staged for speed
    #[arg(long)]
    pub stock: bool,
    /// Refuse to run without namespaces
    #[arg(long)]
    pub require_sealed: bool,
    /// Let rooms read and write this path outside; may be repeated
    #[arg(long, value_name = "PATH")]
    pub allow: Vec<PathBuf>,
}

/// A time of up to a day.
pub fn seconds(text: &str) -> Result<Duration, String> {
    let seconds = text.parse().ok().filter(|seconds: &f64| *seconds > 0.0 && *seconds <= 86_400.0);
    seconds
        .map(Duration::from_secs_f64)
        .ok_or_else(|| "give a number of seconds above 0 and up to 86400".to_owned())
}

impl Measuring {
    pub fn options(&self, filter: &Filter) -> Result<Options> {
        let default = Options::default();
        Ok(Options {
            selection: Selection::new(filter.tier, &filter.only).map_err(Failure::usage)?,
            jobs: self.jobs.map_or(default.jobs, usize::from),
            repeat: self.repeat.map_or(default.repeat, usize::from),
            artifacts: self.artifacts.clone().unwrap_or(default.artifacts),
            deadline: self.deadline.unwrap_or(default.deadline),
            stock: self.stock,
            require_sealed: self.require_sealed,
            allow: self.allow.clone(),
            ..default
        })
    }
}

impl Common {
    /// Does `work` with a runner that reports its progress on stderr.
    pub fn with_runner<T>(
        &self,
        table: Table,
        options: Options,
        work: impl FnOnce(&Runner) -> Result<T>,
    ) -> Result<T> {
        let reporter = Reporter::default();
        let outcome =
            work(&Runner::new(table, Store::new(self.records.clone(), &RECORDS), options, &reporter)?);
        reporter.finish();
        outcome
    }
}
