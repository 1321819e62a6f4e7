//! `init`.

use clap::Args;
use pinspike_runner::{Exit, Result, Table, Target, commands};
use serde_json::json;

use crate::options::{Common, Filter, Measuring};

#[derive(Debug, Args)]
pub struct Init {
    /// The releases to pin: ID, ID@RELEASE or ID@latest [default: every provider's built-in pins]
    #[arg(value_name = "TARGET")]
    targets: Vec<Target>,
    #[command(flatten)]
    filter: Filter,
    #[command(flatten)]
    common: Common,
}

impl Init {
    pub fn run(self, table: Table) -> Result<Exit> {
        let unfiltered = self.filter.only.is_empty() && self.filter.tier.is_none();
        let options = Measuring::default().options(&self.filter)?;
        let init = self
            .common
            .with_runner(table, options, |runner| commands::init(runner, &self.targets, unfiltered))?;

        let records =
            self.common.records.as_ref().map_or("records".into(), |folder| folder.to_string_lossy());
        let option = self
            .common
            .records
            .as_ref()
            .and_then(|_| shlex::try_quote(&records).ok())
            .map(|folder| format!(" --records {folder}"));
        let option = option.unwrap_or_default();
        let workflow = include_str!("init-workflow.yml")
            .replace("PINS_GLOB", &format!("{records}/*/pins.toml").replace('\'', "''"))
            .replace("CHECK_COMMAND", &format!("pinspike check --require-sealed{option}"));
        let next = match init.unrecorded.as_slice() {
            [] => format!("pinspike check{option}"),
            unrecorded => format!("pinspike record {}{option}", unrecorded.join(" ")),
        };
        let text = |_: &_| {
            let written =
                String::from_iter(init.written.iter().map(|path| format!("wrote {}\n", path.display())));
            let example = init.examples.first().map(|path| {
                format!("\nFor a check of your own, start from `pinspike try {}`.", path.display())
            });
            let example = example.unwrap_or_default();
            format!(
                "{written}{example}\nRun `{next}`, commit these files, and add the gate to CI. For GitHub Actions:\n\n```yaml\n{workflow}```\n"
            )
        };
        self.common.format.present(
            &json!({"written": init.written, "next": next, "workflow": workflow}),
            text,
            text,
        )?;
        Ok(Exit::Fine)
    }
}
