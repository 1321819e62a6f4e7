//! `report`.

use std::io::IsTerminal;
use std::path::PathBuf;

use clap::Args;
use pinspike_runner::{Exit, Result, Table, Target, commands};

use crate::options::{Common, Filter, Measuring};
use crate::output::{self, Format};

#[derive(Debug, Args)]
pub struct Report {
    /// ID, ID@RELEASE or ID@FIRST..LAST [default: everything on record]
    #[arg(value_name = "TARGET")]
    targets: Vec<Target>,
    /// The page's file [default: stdout or, on a terminal, report.html in the artifacts folder]
    #[arg(long, short, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Where a run left the recordings to replay [default: target/pinspike]
    #[arg(long, value_name = "DIR")]
    artifacts: Option<PathBuf>,
    /// Where the records are [default: ./records, or else the built-in copy]
    #[arg(long, value_name = "DIR")]
    records: Option<PathBuf>,
    #[command(flatten)]
    filter: Filter,
}

impl Report {
    pub fn run(self, table: Table) -> Result<Exit> {
        let options =
            Measuring { artifacts: self.artifacts, ..Measuring::default() }.options(&self.filter)?;
        let artifacts = options.artifacts.clone();
        let common = Common { records: self.records, format: Format::Human };
        let page = common.with_runner(table, options, |runner| commands::report(runner, &self.targets))?;
        match self.output.or_else(|| std::io::stdout().is_terminal().then(|| artifacts.join("report.html"))) {
            Some(path) => {
                output::save(&path, page).and_then(|()| output::print(&format!("wrote {}\n", path.display())))
            }
            None => output::print(&page),
        }?;
        Ok(Exit::Fine)
    }
}
