//! The device-code login.

use pinspike_contract::{
    Auth, AuthState, AuthStatus, Error, Installation, Login, LoginOptions, LoginPrompt, PendingLogin,
    Refusal, Result,
};
use pinspike_kit::process::{Limits, Output, Running};

use crate::Codex;

impl Login for Codex {
    fn start(&self, cli: &Installation, options: &LoginOptions) -> Result<Box<dyn PendingLogin>> {
        if !options.force {
            protect_existing_login(cli)?;
        }
        std::fs::create_dir_all(cli.home()).map_err(Error::io("create", cli.home()))?;
        let mut command = cli.command();
        command.args(["login", "--device-auth"]);
        command.args(options.issuer.iter().flat_map(|issuer| ["--experimental_issuer", issuer]));
        let shorter = cli.deadline().filter(|deadline| *deadline < options.deadline);
        let limits = Limits { time: shorter.unwrap_or(options.deadline), ..Limits::default() };
        let mut running = Running::start(&mut command, limits)?;
        let prompt = read_prompt(&mut running);
        running.set_time_limit(options.deadline);
        match if shorter.is_some() { prompt } else { prompt.map_err(expiry_or) }? {
            Some(prompt) => Ok(Box::new(DeviceLogin { cli: cli.clone(), running, prompt })),
            None => Err(fault(cli, "gave no URL and code", &running.finish()?)),
        }
    }
}

/// Later releases revoke the old login as soon as the flow starts, whether or not it completes.
fn protect_existing_login(cli: &Installation) -> Result<()> {
    let found = match Codex.status(cli)?.state {
        AuthState::Out => return Ok(()),
        AuthState::In => "holds a login",
        AuthState::Error => "may hold a login (Codex could not tell)",
    };
    let message =
        format!("{} {found}, which a new one would destroy; use --force to go on", cli.home().display());
    Err(Error::refused(Refusal::AlreadyLoggedIn, message))
}

/// The URL has a line to itself, and the code is the next line of one word.
fn read_prompt(running: &mut Running) -> Result<Option<LoginPrompt>> {
    let mut url = None;
    while let Some(line) = running.next_line()? {
        // Codex colours the URL and the code even on a pipe.
        let plain = anstream::adapter::strip_str(&line).to_string();
        let [word] = plain.split_whitespace().collect::<Vec<_>>()[..] else { continue };
        if word.starts_with("https://") || word.starts_with("http://") {
            url = Some(word.to_owned());
        } else if let Some(url) = url {
            return Ok(Some(LoginPrompt { url, user_code: Some(word.to_owned()) }));
        }
    }
    Ok(None)
}

struct DeviceLogin {
    cli: Installation,
    running: Running,
    prompt: LoginPrompt,
}

impl PendingLogin for DeviceLogin {
    fn prompt(&self) -> &LoginPrompt {
        &self.prompt
    }

    fn finish(mut self: Box<Self>) -> Result<AuthStatus> {
        let output = self.running.finish().map_err(expiry_or)?;
        if output.success() {
            let status = Codex.status(&self.cli)?;
            return match status.state {
                AuthState::In => Ok(status),
                _ => Err(fault(&self.cli, "left no login behind", &output)),
            };
        }
        Err(match output.stderr.as_str() {
            stderr if stderr.contains("device auth timed out") => expired(),
            stderr if stderr.contains("device auth failed with status 4") => {
                Error::refused(Refusal::LoginDenied, "the login was denied; start it again for a new code")
            }
            _ => fault(&self.cli, "failed", &output),
        })
    }
}

fn expired() -> Error {
    Error::refused(
        Refusal::LoginExpired,
        "the login expired before it was approved; start it again for a new code",
    )
}

fn expiry_or(error: Error) -> Error {
    if error.timed_out() { expired() } else { error }
}

fn fault(cli: &Installation, predicate: &str, output: &Output) -> Error {
    // Its stdout is the banner and the one-time code; the cause is on stderr.
    let summary = Output { stdout: String::new(), ..output.clone() }.summary();
    Error::program(format!("{} login", cli.launcher().join(" ")), format!("{predicate}: it {summary}"))
}
