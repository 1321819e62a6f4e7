//! One run of an adapter: building its command line, and reading its answer.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::Command;

use pinspike_contract::{Error, Installation, Operation, Refusal, Result};
use pinspike_kit::process::{self, Limits, Output, Running};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::ErrorReport;
use crate::Failure;

/// An outside program that stands in for a provider.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct AdapterCommand {
    words: Vec<String>,
    /// Where it was named, and so where it runs.
    folder: PathBuf,
}

impl AdapterCommand {
    /// Splits `line` as a shell would, without running one.
    pub fn parse(line: &str) -> crate::Result<Self> {
        let words = shlex::split(line).filter(|words| !words.is_empty());
        let words = words
            .ok_or_else(|| Failure::usage(format!("--adapter {line:?} is empty or has an unclosed quote")))?;
        Ok(Self { words, folder: std::env::current_dir().map_err(Failure::usage)? })
    }

    pub(crate) fn words(&self) -> &[String] {
        &self.words
    }

    pub(crate) fn folder(&self) -> &Path {
        &self.folder
    }
}

pub(super) struct Call {
    command: Command,
    name: String,
    limits: Limits,
    text: Option<String>,
}

impl Call {
    pub fn new(adapter: &AdapterCommand, operation: Operation, limits: Limits) -> Self {
        let mut command = Command::new(&adapter.words[0]);
        command.args(&adapter.words[1..]).arg(operation.to_string()).current_dir(&adapter.folder);
        Self { command, name: format!("{} {operation}", adapter.words.join(" ")), limits, text: None }
    }

    pub fn word(mut self, word: impl AsRef<OsStr>) -> Self {
        self.command.arg(word);
        self
    }

    pub fn flag(self, name: &str, given: bool) -> Self {
        if given { self.word(name) } else { self }
    }

    pub fn option(self, name: &str, value: Option<impl AsRef<OsStr>>) -> Self {
        match value {
            Some(value) => self.word(name).word(value),
            None => self,
        }
    }

    pub fn cli(mut self, cli: &Installation) -> Self {
        if let Some(deadline) = cli.deadline() {
            self.command.env("PINSPIKE_DEADLINE", deadline.as_secs_f64().to_string());
            // The adapter may run the CLI a few times, and must outlast it to say that it was slow.
            self.limits.time = self.limits.time.saturating_add(deadline.saturating_mul(3));
        }
        self.option("--home", Some(cli.home())).option("--bin", cli.launcher().first())
    }

    /// Free text, which goes last, after `--`.
    pub fn text(self, text: Option<&String>) -> Self {
        Self { text: text.cloned(), ..self }
    }

    fn finish_line(&mut self) -> &mut Command {
        self.command.args(["--format", "json"]).args(self.text.iter().flat_map(|text| ["--", text]))
    }

    pub fn answer<T: DeserializeOwned>(self) -> Result<T> {
        self.answer_to(b"")
    }

    pub fn answer_to<T: DeserializeOwned>(mut self, input: &[u8]) -> Result<T> {
        let limits = self.limits;
        let output = process::run(self.finish_line(), input, limits)
            .map_err(|error| process::blame(&self.name, error))?;
        parse(&self.name, &output, &output.stdout)
    }

    /// Starts an operation that answers in several lines.
    pub fn start(mut self) -> Result<(String, Running)> {
        let limits = self.limits;
        let running = Running::start(self.finish_line(), limits)?;
        Ok((self.name, running))
    }
}

/// Reads `json`, which is all or part of the output. Exit status 1 may come with an answer, as it
/// does from a doctor that found problems.
pub(super) fn parse<T: DeserializeOwned>(name: &str, output: &Output, json: &str) -> Result<T> {
    #[derive(Deserialize)]
    struct Failed {
        error: ErrorReport,
    }
    let fault = |cause| Error::program(name, cause);
    if let Ok(Failed { error }) = serde_json::from_str(json) {
        return Err(error.into());
    }
    match (output.code, serde_json::from_str(json)) {
        (Some(0), Ok(answer)) => Ok(answer),
        (Some(1), Ok(answer)) if name.ends_with(" doctor") => Ok(answer),
        (Some(0), Err(mistake)) => {
            Err(fault(format!("{}, which is not the JSON asked for: {mistake}", output.summary())))
        }
        (Some(_), _) => Err(Error::refused(Refusal::Other, format!("`{name}` {}", output.summary()))),
        (None, _) => Err(fault(output.summary())),
    }
}
