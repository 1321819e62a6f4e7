//! `list`.

use clap::Args;
use pinspike_render as render;
use pinspike_runner::{Exit, Result, Table, Target, commands};
use serde_json::json;

use crate::options::{Common, Filter, Measuring};

#[derive(Debug, Args)]
pub struct List {
    /// The providers to show [default: all]
    #[arg(value_name = "ID")]
    targets: Vec<Target>,
    /// Also ask npm for every stable release
    #[arg(long)]
    published: bool,
    /// Also the checks that pins.toml does not list
    #[arg(long)]
    all: bool,
    #[command(flatten)]
    filter: Filter,
    #[command(flatten)]
    common: Common,
}

impl List {
    pub fn run(self, table: Table) -> Result<Exit> {
        let options = Measuring::default().options(&self.filter)?;
        let providers = self.common.with_runner(table, options, |runner| {
            commands::list(runner, &self.targets, self.published, self.all)
        })?;
        self.common.format.present(
            &json!({"providers": providers}),
            |_| render::listing(&providers),
            |_| render::listing_markdown(&providers),
        )?;
        Ok(Exit::Fine)
    }
}
