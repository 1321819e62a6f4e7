//! `diff`, `bisect` and `repin`.

use std::path::PathBuf;

use clap::Args;
use pinspike_runner::{Exit, Options, ReleaseName, Result, Table, render};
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
        let diff = self
            .common
            .with_session(table, options, |session| session.diff(&self.id, &self.from, &self.to))?;
        self.common.format.present(&diff, render::diff, render::diff_markdown)?;
        Ok(diff.exit())
    }
}

#[derive(Debug, Args)]
pub struct Bisect {
    /// The provider
    id: String,
    /// The check's id
    check: String,
    /// The older release
    first: ReleaseName,
    /// The newer release, or `latest`
    last: ReleaseName,
    #[command(flatten)]
    common: Common,
    #[command(flatten)]
    measuring: Measuring,
}

impl Bisect {
    pub fn run(self, table: Table) -> Result<Exit> {
        let options = self.measuring.options(&Filter::default())?;
        let found = self.common.with_session(table, options, |session| {
            session.bisect(&self.id, &self.check, &self.first, &self.last)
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
        let repin = self.common.with_session(table, options, |session| {
            session.repin(&self.id, &self.release, self.replace.as_ref())
        })?;
        self.common.format.present(&repin, render::repin, render::repin_markdown)?;
        if let Some(path) = &self.junit {
            output::save(path, render::junit(&repin.run))?;
        }
        Ok(repin.run.exit())
    }
}
