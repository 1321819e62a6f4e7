//! `provider`: each operation is a thin call into one provider.

mod account;
mod place;
mod profiles;
mod session;
mod usage;

use clap::{Args, Subcommand};
use pinspike_contract::{Error, Provider, Result};
use pinspike_kit::text::printable;
use pinspike_runner::{ErrorReport, Exit, Table};
use serde::Serialize;
use serde_json::json;

use self::place::Place;
use crate::output::{self, Format};

#[derive(Debug, Args)]
pub struct Call {
    /// The provider
    id: String,
    #[command(subcommand)]
    operation: Operation,
    #[command(flatten)]
    place: Place,
    /// How to print the result
    #[arg(long, global = true, value_enum, default_value_t)]
    format: Format,
}

#[derive(Debug, Subcommand)]
enum Operation {
    /// What the provider offers
    #[command(after_help = "Example:\n  pinspike provider ID describe --format json")]
    Describe,
    /// The command line that starts a session
    #[command(
        after_help = "Example:\n  pinspike provider ID argv --unattended --effort high -- 'Fix the build'"
    )]
    Argv(session::Argv),
    /// Prepare a workspace so that a session meets no dialog
    #[command(
        after_help = "Example:\n  pinspike provider ID seed ./worktree --home ./agent-home --context task.md"
    )]
    Seed(session::SeedWorkspace),
    /// The newest transcript of a workspace
    #[command(after_help = "Example:\n  pinspike provider ID locate ./worktree")]
    Locate(session::Locate),
    /// The chat in a transcript
    #[command(after_help = "Example:\n  pinspike provider ID read FILE --format json")]
    Read(session::Read),
    /// The keys that make a running session do something
    #[command(
        after_help = "Example:\n  pinspike provider ID recipe reply --state working -- 'Use the other API'"
    )]
    Recipe(session::Keys),
    /// Whether the home holds a login
    #[command(after_help = "Example:\n  pinspike provider ID status --home ./agent-home")]
    Status,
    /// Log in: print what the user needs, then wait for the end
    #[command(after_help = "Example:\n  pinspike provider ID login --home ./agent-home")]
    Login(account::Login),
    /// Remove the login
    #[command(after_help = "Example:\n  pinspike provider ID logout --home ./agent-home")]
    Logout,
    /// The models on offer
    #[command(after_help = "Example:\n  pinspike provider ID models")]
    Models(account::Models),
    /// Tokens used, by model
    #[command(after_help = "Example:\n  pinspike provider ID usage --profile work --since 7d")]
    Usage(usage::Meter),
    /// Read a hook's payload from stdin, or deny the call
    #[command(
        after_help = "Example:\n  pinspike provider ID hook --deny 'That file is generated' < payload.json"
    )]
    Hook(profiles::Hook),
    /// Merge a profile's instructions, hooks and MCP servers into its home
    #[command(after_help = "Example:\n  pinspike provider ID deploy --profile work --dry-run")]
    Deploy(profiles::Deploy),
    /// Report on hook approval and on hooks that cannot fire
    #[command(after_help = "Example:\n  pinspike provider ID doctor")]
    Doctor,
    /// Run the CLI in a profile's home
    #[command(after_help = "Example:\n  pinspike provider ID launch --bypass activate")]
    Launch(profiles::Launch),
}

/// What an operation works with.
struct Context<'a> {
    provider: &'static dyn Provider,
    place: &'a Place,
    format: Format,
}

impl Context<'_> {
    /// Prints `value` as JSON, or what `text` makes of it for people.
    fn answer<T: Serialize>(&self, value: &T, text: impl FnOnce(&T) -> String) -> Result<Exit> {
        match self.format {
            Format::Json => output::print_json(value),
            Format::Human | Format::Markdown => output::print(&printable(&text(value))),
        }?;
        Ok(Exit::Fine)
    }
}

fn offered<T>(capability: Option<T>, operation: &str) -> Result<T> {
    capability.ok_or_else(|| Error::Absent(format!("`{operation}`")))
}

fn lines(items: impl IntoIterator<Item = impl std::fmt::Display>) -> String {
    items.into_iter().map(|item| format!("{item}\n")).collect()
}

/// The name under which a value appears in JSON.
fn word(value: impl Serialize) -> String {
    json!(value).as_str().unwrap_or_default().to_owned()
}

impl Call {
    pub fn run(self, table: Table) -> pinspike_runner::Result<Exit> {
        let context =
            Context { provider: table.find(&self.id)?.provider, place: &self.place, format: self.format };
        let outcome = match self.operation {
            Operation::Describe => session::describe(&context),
            Operation::Argv(operation) => operation.run(&context),
            Operation::Seed(operation) => operation.run(&context),
            Operation::Locate(operation) => operation.run(&context),
            Operation::Read(operation) => operation.run(&context),
            Operation::Recipe(operation) => operation.run(&context),
            Operation::Status => account::status(&context),
            Operation::Login(operation) => operation.run(&context),
            Operation::Logout => account::logout(&context),
            Operation::Models(operation) => operation.run(&context),
            Operation::Usage(operation) => operation.run(&context),
            Operation::Hook(operation) => operation.run(&context),
            Operation::Deploy(operation) => operation.run(&context),
            Operation::Doctor => profiles::doctor(&context),
            Operation::Launch(operation) => operation.run(&context),
        };
        if let (Err(error), Format::Json) = (&outcome, self.format) {
            output::print_json(&json!({"error": ErrorReport::from(error)}))?;
        }
        Ok(outcome?)
    }
}
