//! The commands.

mod compare;
mod exec;
mod fetch;
mod init;
mod list;
mod provider;
mod report;
mod run;
mod try_file;

use clap::{CommandFactory, Parser};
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
    Record(run::RecordArgs),
    /// Run both tiers and compare with the records; write none
    #[command(
        after_help = "Examples:\n  pinspike check\n  pinspike check ID@latest --only 'keys.*'\n  pinspike check ID --adapter 'python3 meter.py' --only 'usage.*'"
    )]
    Check(run::CheckArgs),
    /// Run one .spike file, and show each step as it begins
    #[command(after_help = "Example:\n  pinspike try spikes/ID/my.check.spike ID@1.2.3 ID@latest")]
    Try(try_file::Try),
    /// Show the providers, with their pins, releases and checks
    #[command(after_help = "Example:\n  pinspike list ID --only 'trust.*'")]
    List(list::List),
    /// Fill the cache, and print each binary's path
    #[command(after_help = "Example:\n  pinspike fetch ID@latest")]
    Fetch(fetch::Fetch),
    /// Show what differs between two releases
    #[command(after_help = "Example:\n  pinspike diff ID 1.2.3 latest --format markdown")]
    Diff(compare::Diff),
    /// Find the release at which a check's value, or your command's result, changes
    #[command(
        override_usage = "pinspike bisect [OPTIONS] <ID> <CHECK> <FIRST> <LAST>\n       pinspike bisect [OPTIONS] <ID> <FIRST> <LAST> -- <CMD>...",
        after_help = "Examples:\n  pinspike bisect ID trust.wording 1.2.3 latest\n  pinspike bisect ID 1.2.3 latest -- npm test"
    )]
    Bisect(compare::Bisect),
    /// Measure a release, and pin it if every guarantee holds
    #[command(after_help = "Example:\n  pinspike repin ID latest --replace 1.2.3")]
    Repin(compare::Repin),
    /// Write the records as one self-contained HTML page
    #[command(after_help = "Example:\n  pinspike report --output report.html")]
    Report(report::Report),
    /// Run your own command in a room, with the CLI on PATH and the model's stand-in ready
    #[command(
        after_help = "Example:\n  pinspike exec ID@1.2.3 --script turns.toml --pass-env CI -- python3 -m unittest"
    )]
    Exec(exec::Exec),
    /// Start a project's own pins and list of checks, and print a CI job
    #[command(
        after_help = "With no --only or --tier, the list is every fact.\n\nExample:\n  pinspike init ID@1.2.3 --only 'trust.*' --only keys.paste-enter"
    )]
    Init(init::Init),
    /// Print a shell's completion script
    #[command(
        after_help = "Example:\n  pinspike completions bash > ~/.local/share/bash-completion/completions/pinspike"
    )]
    Completions { shell: clap_complete::Shell },
    /// Call one provider operation
    #[command(
        after_help = "Examples:\n  pinspike provider ID usage --since 7d\n  pinspike provider ID read FILE --format json"
    )]
    Provider(provider::Call),
}

impl Command {
    /// Returns the exit status.
    pub fn run(self, table: Table) -> Result<u8> {
        let exit = match self {
            Self::Record(command) => command.run(table),
            Self::Check(command) => command.run(table),
            Self::Try(command) => command.run(table),
            Self::List(command) => command.run(table),
            Self::Fetch(command) => command.run(table),
            Self::Diff(command) => command.run(table),
            Self::Bisect(command) => command.run(table),
            Self::Repin(command) => command.run(table),
            Self::Report(command) => command.run(table),
            Self::Exec(command) => return command.run(table).map(|status| status as u8),
            Self::Init(command) => command.run(table),
            Self::Completions { shell } => completions(shell),
            Self::Provider(command) => command.run(table),
        };
        exit.map(Exit::code)
    }
}

fn completions(shell: clap_complete::Shell) -> Result<Exit> {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Command::command(), "pinspike", &mut script);
    crate::output::print(&String::from_utf8_lossy(&script))?;
    Ok(Exit::Fine)
}
