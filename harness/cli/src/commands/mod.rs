//! The commands.

mod fetch;
mod list;
mod provider;
mod run;

use clap::Parser;
use pinspike_runner::{Exit, Result, Table};

const OVERVIEW: &str = "\
A TARGET is a provider's id (its pins), ID@1.2.3, ID@latest or ID@1.2.3..latest. With none, a command
takes every provider's pins. `pinspike list` shows the ids.

Exit status: 0 fine, 1 something changed or broke, 2 bad usage or input, 3 something could not be measured.";

/// Tells you which of your assumptions about a coding-agent CLI hold on which release
#[derive(Debug, Parser)]
#[command(name = "pinspike", version, after_help = OVERVIEW)]
pub enum Command {
    /// Run both tiers, then write the release files and compat.md
    #[command(
        after_help = "Examples:\n  pinspike record\n  pinspike record ID@1.2.3..latest    # resumes where it stopped"
    )]
    Record(run::Record),
    /// Run both tiers and compare with the records; write none
    #[command(
        after_help = "Examples:\n  pinspike check\n  pinspike check ID@latest --only 'keys.*'\n  pinspike check ID --adapter 'python3 meter.py' --only 'usage.*'"
    )]
    Check(run::Check),
    /// Show the providers, with their pins, releases and checks
    #[command(after_help = "Example:\n  pinspike list ID --only 'trust.*'")]
    List(list::List),
    /// Fill the cache, and print each binary's path
    #[command(after_help = "Example:\n  pinspike fetch ID@latest")]
    Fetch(fetch::Fetch),
    /// Call one provider operation
    #[command(
        after_help = "Examples:\n  pinspike provider ID usage --since 7d\n  pinspike provider ID read FILE --format json"
    )]
    Provider(provider::Call),
}

impl Command {
    pub fn run(self, table: Table) -> Result<Exit> {
        match self {
            Self::Record(command) => command.run(table),
            Self::Check(command) => command.run(table),
            Self::List(command) => command.run(table),
            Self::Fetch(command) => command.run(table),
            Self::Provider(command) => command.run(table),
        }
    }
}
