//! One run of an adapter: building its command line, and reading its answer.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use pinspike_contract::protocol::{DEADLINE_VARIABLE, Place, Request};
use pinspike_contract::{
    AuthStatus, Error, ErrorReport, LoginPrompt, Operation, PendingLogin, Refusal, Result,
};
use pinspike_kit::process::{self, Limits, Output, Running, blame};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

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

/// One request, ready to run.
pub(super) struct Call {
    pub command: Command,
    name: String,
    limits: Limits,
    pub operation: Operation,
}

impl Call {
    pub fn new(adapter: &AdapterCommand, request: &Request, place: &Place, limits: Limits) -> Result<Self> {
        let (operation, words) = request.words(place)?;
        let mut command = Command::new(&adapter.words[0]);
        command.args(&adapter.words[1..]).args(words).current_dir(&adapter.folder);
        Ok(Self { command, name: format!("{} {operation}", adapter.words.join(" ")), limits, operation })
    }

    /// Runs it in `folder`, where its words must still name the files that they did.
    pub fn run_in(&mut self, folder: &Path, adapter: &AdapterCommand) {
        let whole = |word: &String| {
            Some(adapter.folder.join(word)).filter(|path| path.is_file()).unwrap_or(word.into())
        };
        let (mut command, own) = (Command::new(whole(&adapter.words[0])), &adapter.words[1..]);
        command.args(own.iter().map(whole)).args(self.command.get_args().skip(own.len())).current_dir(folder);
        self.command = command;
    }

    /// The adapter may run the CLI a few times, and must outlast it to say that it was slow.
    pub fn allow_for_cli(&mut self, deadline: Duration) {
        self.command.env(DEADLINE_VARIABLE, deadline.as_secs_f64().to_string());
        self.limits.time = self.limits.time.saturating_add(deadline.saturating_mul(3));
    }

    pub fn answer<T: DeserializeOwned>(mut self, input: &[u8]) -> Result<T> {
        let output =
            process::run(&mut self.command, input, self.limits).map_err(|error| blame(&self.name, error))?;
        self.parse(&output, &output.stdout)
    }

    /// Starts a login, which prints its prompt and later its result. `with_code` is the call that
    /// passes on a pasted code, but for the code.
    pub fn start_login(
        mut self,
        with_code: impl Fn(&str) -> Result<Self> + Send + 'static,
    ) -> Result<Box<dyn PendingLogin>> {
        let mut running = Running::start(&mut self.command, self.limits)?;
        let first = running.next_line().map_err(|error| blame(&self.name, error))?;
        let Some(prompt) = first.and_then(|line| serde_json::from_str(&line).ok()) else {
            let output = running.finish().map_err(|error| blame(&self.name, error))?;
            self.parse::<LoginPrompt>(&output, &output.stdout)?;
            return Err(Error::program(self.name, "did not print its prompt on one line"));
        };
        Ok(Box::new(RunningLogin { call: self, running, prompt, with_code }))
    }

    /// Reads `json`, which is all or part of the output. Exit status 1 may come with an answer, as it
    /// does from a doctor that found problems.
    fn parse<T: DeserializeOwned>(&self, output: &Output, json: &str) -> Result<T> {
        let name = &self.name;
        #[derive(Deserialize)]
        struct Failed {
            error: ErrorReport,
        }
        let fault = |cause| Error::program(name, cause);
        if let Ok(Failed { error }) = serde_json::from_str(json) {
            return Err(error.into_error());
        }
        match (output.code, serde_json::from_str(json)) {
            (Some(0), Ok(answer)) => Ok(answer),
            (Some(1), Ok(answer)) if self.operation == Operation::Doctor => Ok(answer),
            (Some(0), Err(mistake)) => {
                Err(fault(format!("{}, which is not the JSON asked for: {mistake}", output.summary())))
            }
            (Some(_), _) => Err(Error::refused(Refusal::Other, format!("`{name}` {}", output.summary()))),
            (None, _) => Err(fault(output.summary())),
        }
    }
}

struct RunningLogin<F> {
    call: Call,
    running: Running,
    prompt: LoginPrompt,
    with_code: F,
}

impl<F: Fn(&str) -> Result<Call> + Send> PendingLogin for RunningLogin<F> {
    fn prompt(&self) -> &LoginPrompt {
        &self.prompt
    }

    fn submit_code(&mut self, code: &str) -> Result<()> {
        (self.with_code)(code)?.answer::<serde_json::Value>(b"").map(drop)
    }

    fn finish(mut self: Box<Self>) -> Result<AuthStatus> {
        let output = self.running.finish().map_err(|error| blame(&self.call.name, error))?;
        // All that follows the prompt, so that announcing the end twice does not parse.
        self.call.parse(&output, output.stdout.split_once('\n').map_or("", |(_, rest)| rest))
    }
}
