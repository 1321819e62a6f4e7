//! An adapter's `login`, which prints its prompt and later its result.

use pinspike_contract::{
    AuthStatus, Error, Installation, Login, LoginOptions, LoginPrompt, Operation, PendingLogin, Result,
};
use pinspike_kit::process::{Running, blame};

use super::Adapter;
use super::call::{Call, parse};

impl Login for Adapter {
    fn start(&self, cli: &Installation, options: &LoginOptions) -> Result<Box<dyn PendingLogin>> {
        let call = || -> Result<Call> {
            Ok(self.call(Operation::Login)?.cli(cli).option("--issuer", options.issuer.as_ref()))
        };
        let deadline = options.deadline.as_secs_f64().to_string();
        let (name, mut running) =
            call()?.flag("--force", options.force).option("--deadline", Some(deadline)).start()?;
        match running
            .next_line()
            .map_err(|error| blame(&name, error))?
            .and_then(|line| serde_json::from_str(&line).ok())
        {
            Some(prompt) => Ok(Box::new(Pending { name, running, prompt, with_code: Some(call()?) })),
            None => {
                let output = running.finish().map_err(|error| blame(&name, error))?;
                parse::<LoginPrompt>(&name, &output, &output.stdout)?;
                Err(Error::program(name, "did not print its prompt on one line"))
            }
        }
    }
}

struct Pending {
    name: String,
    running: Running,
    prompt: LoginPrompt,
    with_code: Option<Call>,
}

impl PendingLogin for Pending {
    fn prompt(&self) -> &LoginPrompt {
        &self.prompt
    }

    fn submit_code(&mut self, code: &str) -> Result<()> {
        let call = self.with_code.take().ok_or_else(|| Error::Absent("a second code".into()))?;
        call.option("--code", Some(code)).answer::<serde_json::Value>().map(drop)
    }

    fn finish(mut self: Box<Self>) -> Result<AuthStatus> {
        let output = self.running.finish().map_err(|error| blame(&self.name, error))?;
        // All that follows the prompt, so that announcing the end twice does not parse.
        parse(&self.name, &output, output.stdout.split_once('\n').map_or("", |(_, rest)| rest))
    }
}
