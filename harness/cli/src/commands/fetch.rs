//! `fetch`.

use clap::Args;
use pinspike_runner::{Exit, Options, Result, Table, Target, commands};
use serde_json::json;

use crate::options::Common;

#[derive(Debug, Args)]
pub struct Fetch {
    /// ID, ID@RELEASE, ID@latest or ID@FIRST..LAST [default: every provider's pins]
    #[arg(value_name = "TARGET")]
    targets: Vec<Target>,
    #[command(flatten)]
    common: Common,
}

impl Fetch {
    pub fn run(self, table: Table) -> Result<Exit> {
        let fetched = self
            .common
            .with_runner(table, Options::default(), |runner| commands::fetch(runner, &self.targets))?;
        let paths =
            |_: &_| String::from_iter(fetched.iter().map(|release| format!("{}\n", release.path.display())));
        self.common.format.present(&json!({"releases": fetched}), paths, paths)?;
        Ok(Exit::Fine)
    }
}
