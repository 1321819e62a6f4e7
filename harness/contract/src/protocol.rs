//! The command line of `pinspike provider ID`, which is also that of an adapter.
//!
//! One end parses a [`Request`] and the other writes one, both from the definitions here.
#![expect(missing_docs, reason = "the comments that there are make the help text")]

use std::path::PathBuf;

use clap::{Arg, Args, Command, Subcommand, ValueEnum};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::{Bypass, Error, Operation, Result, Spawn, TurnState};

/// The variable that gives each run of the CLI a time limit, in seconds.
pub const DEADLINE_VARIABLE: &str = "PINSPIKE_DEADLINE";

#[derive(Debug, Clone, Subcommand, Serialize)]
#[serde(tag = "operation", rename_all = "lowercase")]
pub enum Request {
    /// What the provider offers
    #[command(after_help = "Example:\n  pinspike provider ID describe --format json")]
    Describe,
    /// The command line that starts a session
    #[command(
        after_help = "Example:\n  pinspike provider ID argv --unattended --effort high -- 'Fix the build'"
    )]
    Argv(SpawnOptions),
    /// Prepare a workspace so that a session meets no dialog
    #[command(
        after_help = "Example:\n  pinspike provider ID seed ./worktree --home ./agent-home --context task.md"
    )]
    Seed {
        /// The folder in which the session will run
        workspace: PathBuf,
        /// The host's instructions for the model
        #[arg(long, value_name = "FILE")]
        context: Option<PathBuf>,
        /// A folder of skills to copy into the workspace
        #[arg(long, value_name = "DIR")]
        skills: Option<PathBuf>,
    },
    /// The newest transcript of a workspace
    #[command(after_help = "Example:\n  pinspike provider ID locate ./worktree")]
    Locate {
        /// The folder in which the session runs
        workspace: PathBuf,
    },
    /// The chat in a transcript
    #[command(after_help = "Example:\n  pinspike provider ID read FILE --format json")]
    Read {
        /// The transcript
        file: PathBuf,
        /// Resume from the `offset` that an earlier read gave
        #[arg(long, value_name = "N")]
        offset: Option<u64>,
    },
    /// The keys that make a running session do something
    #[command(
        after_help = "Example:\n  pinspike provider ID recipe reply --state working -- 'Use the other API'"
    )]
    Recipe {
        intent: IntentName,
        /// The turn's state, idle or working [default: working for an interrupt, otherwise idle]
        #[arg(long, value_parser = named::<TurnState>)]
        state: Option<TurnState>,
        /// The reply or the command [default: stdin]
        text: Option<String>,
    },
    /// Whether the home holds a login
    #[command(after_help = "Example:\n  pinspike provider ID status --home ./agent-home")]
    Status,
    /// Log in: print what the user needs, then wait for the end
    #[command(after_help = "Example:\n  pinspike provider ID login --home ./agent-home")]
    Login {
        /// Start even if that may destroy an existing login
        #[arg(long)]
        force: bool,
        /// An issuer, in place of the vendor's
        #[arg(long, value_name = "URL")]
        issuer: Option<String>,
        /// How long the user has [default: 900]
        #[arg(long, value_name = "SECONDS", value_parser = seconds)]
        deadline: Option<f64>,
        /// A pasted code, which a device-code login refuses
        #[arg(long)]
        code: Option<String>,
    },
    /// Remove the login
    #[command(after_help = "Example:\n  pinspike provider ID logout --home ./agent-home")]
    Logout,
    /// The models on offer
    #[command(after_help = "Example:\n  pinspike provider ID models")]
    Models {
        /// How long the binary has to answer, before the built-in list is used
        #[arg(long, value_name = "SECONDS", value_parser = seconds, default_value = "10")]
        deadline: f64,
    },
    /// Tokens used, by model
    #[command(after_help = "Example:\n  pinspike provider ID usage --profile work --since 7d")]
    Usage {
        /// Only what was used since then: 2027-01-31, 2027-01-31T09:00:00Z, or an age such as 7d or 12h
        #[arg(long, value_name = "TIME")]
        since: Option<String>,
    },
    /// Read a hook's payload from stdin, or deny the call
    #[command(
        after_help = "Example:\n  pinspike provider ID hook --deny 'That file is generated' < payload.json"
    )]
    Hook {
        /// Print what makes the CLI stop the call, and tell the model why
        #[arg(long, value_name = "REASON", allow_hyphen_values = true)]
        deny: Option<String>,
    },
    /// Merge a profile's instructions, hooks and MCP servers into its home
    #[command(after_help = "Example:\n  pinspike provider ID deploy --profile work --dry-run")]
    Deploy {
        /// Show the diff, and write nothing
        #[arg(long)]
        dry_run: bool,
    },
    /// Report on hook approval and on hooks that cannot fire
    #[command(after_help = "Example:\n  pinspike provider ID doctor")]
    Doctor,
    /// Run the CLI in a profile's home
    #[command(after_help = "Example:\n  pinspike provider ID launch --bypass activate")]
    Launch {
        /// Print the home and the command line, and run nothing
        #[arg(long)]
        dry_run: bool,
        #[command(flatten)]
        #[serde(flatten)]
        spawn: SpawnOptions,
    },
}

#[derive(Debug, Clone, Args, Serialize)]
pub struct SpawnOptions {
    /// No approvals and no sandbox: the host isolates the session
    #[arg(long)]
    pub unattended: bool,
    /// The model's slug
    #[arg(long)]
    pub model: Option<String>,
    /// The reasoning effort [default: the model's own]
    #[arg(long)]
    pub effort: Option<String>,
    /// How far to relax approvals: enable, activate or no-sandbox
    #[arg(long, value_name = "LEVEL", value_parser = named::<Bypass>)]
    pub bypass: Option<Bypass>,
    /// The first prompt
    pub prompt: Option<String>,
}

impl From<SpawnOptions> for Spawn {
    fn from(SpawnOptions { unattended, model, effort, bypass, prompt }: SpawnOptions) -> Self {
        Self { unattended, model, effort, bypass, prompt }
    }
}

#[derive(Debug, Clone, Copy, ValueEnum, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum IntentName {
    Reply,
    Command,
    Clear,
    Interrupt,
}

// Which binary, config home and profile a request is about.
#[derive(Debug, Clone, Default, Args, Serialize)]
pub struct Place {
    /// The CLI's config home. Reading defaults to the CLI's own; writing needs this or --profile
    #[arg(long, global = true, value_name = "DIR")]
    pub home: Option<PathBuf>,
    /// The CLI's executable [default: the one on PATH]
    #[arg(long, global = true, value_name = "PATH")]
    pub bin: Option<PathBuf>,
    /// The file of profiles [default: pinspike.toml]
    #[arg(long, global = true, value_name = "FILE")]
    pub config: Option<PathBuf>,
    /// The profile, whose config_dir is the home
    #[arg(long, global = true, value_name = "NAME")]
    pub profile: Option<String>,
}

/// The answer to `argv`.
#[derive(Debug, Serialize, Deserialize)]
pub struct CommandLine {
    pub argv: Vec<String>,
}

/// The answer to `seed`.
#[derive(Debug, Serialize, Deserialize)]
pub struct Seeded {
    pub changed: Vec<String>,
}

/// The answer to `locate`.
#[derive(Debug, Serialize, Deserialize)]
pub struct Located {
    pub path: Option<String>,
}

impl Request {
    /// The operation, and the words that ask for its answer as JSON: its name, its operands, its
    /// options, and any free text after `--`.
    pub fn words(&self, place: &Place) -> Result<(Operation, Vec<String>)> {
        let unwritable = |error: serde_json::Error| Error::invalid("the request", None, error.to_string());
        let values = serde_json::to_value((self, place)).map_err(unwritable)?;
        let operation = Operation::deserialize(&values[0]["operation"]).map_err(unwritable)?;
        let all = Self::augment_subcommands(Place::augment_args(Command::new("adapter")));
        let own = all.find_subcommand(operation.to_string()).expect("each variant is a subcommand");

        let (mut operands, mut options, mut text) = (vec![operation.to_string()], Vec::new(), Vec::new());
        let with = |side: usize| move |argument| (side, argument);
        for (side, argument) in all.get_arguments().map(with(1)).chain(own.get_arguments().map(with(0))) {
            let (name, value) = (Arg::get_long(argument), &values[side][argument.get_id().as_str()]);
            let word = value.as_str().map_or_else(|| value.to_string(), str::to_owned);
            match (name.map(|name| format!("--{name}")), value) {
                (_, Value::Null | Value::Bool(false)) => {}
                (Some(name), Value::Bool(true)) => options.push(name),
                (Some(name), Value::Number(_)) => options.extend([name, word.trim_end_matches(".0").into()]),
                (Some(name), _) => options.extend([name, word]),
                (None, _) if argument.is_required_set() => operands.push(word),
                (None, _) => text.extend(["--".into(), word]),
            }
        }
        Ok((operation, [operands, options, vec!["--format".into(), "json".into()], text].concat()))
    }
}

/// Reads an option's value by the name that it has in JSON.
fn named<T: DeserializeOwned>(text: &str) -> serde_json::Result<T> {
    serde_json::from_value(text.into())
}

/// Reads a time limit.
pub fn seconds(text: &str) -> Result<f64, &'static str> {
    let seconds = text.parse().ok().filter(|seconds| *seconds > 0.0 && *seconds <= 86_400.0);
    seconds.ok_or("give a number of seconds above 0 and up to 86400")
}

#[cfg(test)]
mod tests {
    use clap::{FromArgMatches, arg};

    use super::*;

    #[test]
    fn a_request_is_written_as_it_is_read() {
        for line in [
            "describe --format json",
            "argv --home h --bin b --unattended --model m --bypass no-sandbox --format json -- --help",
            "seed w --context c --skills s --format json",
            "read f --offset 100 --format json",
            "recipe reply --state working --format json -- -x",
            "login --force --deadline 900 --format json",
            "models --deadline 0.5 --format json",
            "deploy --config c --profile p --dry-run --format json",
            "launch --dry-run --effort high --format json",
        ] {
            let command = Command::new("adapter").no_binary_name(true).arg(arg!(--format <F>).global(true));
            let found =
                Request::augment_subcommands(Place::augment_args(command)).get_matches_from(line.split(' '));
            let (request, place) = (Request::from_arg_matches(&found), Place::from_arg_matches(&found));
            assert_eq!(request.unwrap().words(&place.unwrap()).unwrap().1.join(" "), line);
        }
    }
}
