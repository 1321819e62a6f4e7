//! The operations that a session host calls.

use std::fs;
use std::io;
use std::path::{Path, PathBuf};

use clap::{Args, ValueEnum};
use pinspike_contract::{Bypass, Error, Event, Intent, RecipeStep, Result, Seed, Spawn, TurnState};
use pinspike_runner::Exit;
use serde::de::DeserializeOwned;
use serde_json::json;

use super::place::{absolute, misuse};
use super::{Context, lines, word};

/// Reads an option's value by the name that it has in JSON.
fn named<T: DeserializeOwned>(text: &str) -> serde_json::Result<T> {
    serde_json::from_value(text.into())
}

pub fn describe(context: &Context) -> Result<Exit> {
    context.answer(&context.provider.describe(), |description| {
        let capabilities = json!(description.capabilities);
        let capabilities = |offered: bool| {
            let matching =
                capabilities.as_object().into_iter().flatten().filter(|(_, value)| **value == offered);
            Vec::from_iter(matching.map(|(name, _)| name.as_str())).join(" ")
        };
        let facts = [
            ("operations", Vec::from_iter(description.operations.iter().map(word)).join(" ")),
            ("capabilities", capabilities(true)),
            ("absent", capabilities(false)),
            ("context file", description.context_file.clone().unwrap_or("none".into())),
            ("login flow", description.login_flow.map_or("none".into(), word)),
        ];
        let patterns = description.scrub_patterns.iter().map(|pattern| ("scrub pattern", pattern.clone()));
        lines(
            facts
                .into_iter()
                .chain(patterns)
                .map(|(label, value)| format!("{:15}{value}", format!("{label}:"))),
        )
    })
}

#[derive(Debug, Args)]
pub struct Argv {
    /// No approvals and no sandbox: the host isolates the session
    #[arg(long)]
    unattended: bool,
    /// The model's slug
    #[arg(long)]
    model: Option<String>,
    /// The reasoning effort [default: the model's own]
    #[arg(long)]
    effort: Option<String>,
    /// How far to relax approvals: enable, activate or no-sandbox
    #[arg(long, value_name = "LEVEL", value_parser = named::<Bypass>)]
    bypass: Option<Bypass>,
    /// The first prompt
    prompt: Option<String>,
}

impl Argv {
    pub fn spawn(self) -> Spawn {
        let Self { unattended, model, effort, bypass, prompt } = self;
        Spawn { unattended, model, effort, bypass, prompt }
    }

    pub fn run(self, context: &Context) -> Result<Exit> {
        let argv = context.provider.argv(&context.cli(context.home_to_read()?)?, &self.spawn())?;
        context.answer(&json!({"argv": argv}), |_| shell_line(&argv))
    }
}

pub fn shell_line(words: &[String]) -> String {
    lines(shlex::Quoter::new().allow_nul(true).join(words.iter().map(String::as_str)))
}

#[derive(Debug, Args)]
pub struct SeedWorkspace {
    /// The folder in which the session will run
    workspace: PathBuf,
    /// The host's instructions for the model
    #[arg(long, value_name = "FILE")]
    context: Option<PathBuf>,
    /// A folder of skills to copy into the workspace
    #[arg(long, value_name = "DIR")]
    skills: Option<PathBuf>,
}

impl SeedWorkspace {
    pub fn run(self, context: &Context) -> Result<Exit> {
        let cli = context.cli(context.home_to_write()?)?;
        let text = self
            .context
            .map(|file| fs::read_to_string(&file).map_err(Error::io("read", &file)))
            .transpose()?;
        let seed = Seed { workspace: absolute(&self.workspace)?, context: text, skills: self.skills };
        let changed = context.provider.seed(&cli, &seed)?;
        context.answer(&json!({"changed": lossy(&changed)}), |_| changes(&changed, "changed"))
    }
}

fn lossy(paths: &[PathBuf]) -> Vec<std::borrow::Cow<'_, str>> {
    paths.iter().map(|path| path.to_string_lossy()).collect()
}

pub fn changes(paths: &[PathBuf], verb: &str) -> String {
    if paths.is_empty() {
        "nothing to change\n".into()
    } else {
        lines(paths.iter().map(|path| format!("{verb} {}", path.display())))
    }
}

#[derive(Debug, Args)]
pub struct Locate {
    /// The folder in which the session runs
    workspace: PathBuf,
}

impl Locate {
    pub fn run(self, context: &Context) -> Result<Exit> {
        let found = context.provider.locate(&context.home_to_read()?, &absolute(&self.workspace)?)?;
        let found = found.as_deref().map(Path::to_string_lossy);
        context.answer(&json!({"path": found}), |_| lines(&found))
    }
}

#[derive(Debug, Args)]
pub struct Read {
    /// The transcript
    file: PathBuf,
    /// Resume from the `offset` that an earlier read gave
    #[arg(long, value_name = "N", default_value_t)]
    offset: u64,
}

impl Read {
    pub fn run(self, context: &Context) -> Result<Exit> {
        context.answer(&context.provider.read(&self.file, self.offset)?, |transcript| {
            let entry = |label: &str, text: &str| {
                format!("{label:>11}  {}\n", text.trim_end().replace('\n', "\n             "))
            };
            let show = |event: &Event| match event {
                Event::User { text } => entry("user", text),
                Event::Assistant { text } => entry("assistant", text),
                Event::Thinking { text } => entry("thinking", text),
                Event::Interrupted { text } => entry("interrupted", text),
                Event::Tool { text, name, output, .. } => {
                    entry("tool", &format!("{name} {text}"))
                        + &output.as_ref().map(|output| entry("output", output)).unwrap_or_default()
                }
            };
            let end = format!(
                "{} (offset {}, {} records skipped)",
                word(transcript.state),
                transcript.offset,
                transcript.skipped
            );
            transcript.events.iter().map(show).chain([entry("state", &end)]).collect()
        })
    }
}

#[derive(Debug, Args)]
pub struct Keys {
    #[arg(value_enum)]
    intent: IntentName,
    /// The turn's state, idle or working [default: working for an interrupt, otherwise idle]
    #[arg(long, value_parser = named::<TurnState>)]
    state: Option<TurnState>,
    /// The reply or the command [default: stdin]
    text: Option<String>,
}

#[derive(Debug, Clone, Copy, ValueEnum)]
enum IntentName {
    Reply,
    Command,
    Clear,
    Interrupt,
}

impl Keys {
    pub fn run(self, context: &Context) -> Result<Exit> {
        let or_stdin = |text: Option<String>| {
            text.map_or_else(
                || io::read_to_string(io::stdin()).map_err(Error::io("read", Path::new("stdin"))),
                Ok,
            )
        };
        let (intent, usual_state) = match (self.intent, self.text) {
            (IntentName::Reply, text) => (Intent::Reply(or_stdin(text)?), TurnState::Idle),
            (IntentName::Command, text) => {
                (Intent::Command(or_stdin(text)?.trim_end().to_owned()), TurnState::Idle)
            }
            (IntentName::Clear, None) => (Intent::Clear, TurnState::Idle),
            (IntentName::Interrupt, None) => (Intent::Interrupt, TurnState::Working),
            (_, Some(_)) => return Err(misuse("only `reply` and `command` take text")),
        };
        let cli = context.cli(context.home_to_read()?)?;
        context.answer(
            &context.provider.recipe(&cli, &intent, self.state.unwrap_or(usual_state))?,
            |recipe| {
                lines(recipe.steps.iter().map(|step| match step {
                    RecipeStep::Keys(keys) => format!("send {}", json!(keys)),
                    RecipeStep::PauseMs(pause) => format!("pause {pause} ms"),
                    RecipeStep::UntilShown(text) => format!("wait until the screen shows {}", json!(text)),
                    RecipeStep::UntilGone(text) => {
                        format!("wait until the screen does not show {}", json!(text))
                    }
                }))
            },
        )
    }
}
