//! Login, logout, status and the model catalog.

use std::time::Duration;

use clap::Args;
use pinspike_contract::{AuthState, AuthStatus, Error, LoginFlow, LoginOptions, Refusal, Result};
use pinspike_runner::Exit;

use super::{Context, lines, offered, word};
use crate::options::seconds;

fn report(context: &Context, status: &AuthStatus) -> Result<Exit> {
    context.answer(status, |status| match (status.state, &status.method) {
        (AuthState::In, Some(method)) => format!("logged in ({method})\n"),
        (AuthState::In, None) => "logged in\n".into(),
        (AuthState::Out, _) => "logged out\n".into(),
        (AuthState::Error, _) => "error: the CLI could not tell; its credentials may be damaged\n".into(),
    })
}

pub fn status(context: &Context) -> Result<Exit> {
    report(
        context,
        &offered(context.provider.auth(), "status")?.status(&context.cli(context.home_to_read()?)?)?,
    )
}

pub fn logout(context: &Context) -> Result<Exit> {
    let status =
        offered(context.provider.auth(), "logout")?.logout(&context.cli(context.home_to_write()?)?)?;
    report(context, &status)?;
    Ok(if status.state == AuthState::Out { Exit::Fine } else { Exit::ChangedOrBroken })
}

#[derive(Debug, Args)]
pub struct Login {
    /// Start even if that may destroy an existing login
    #[arg(long)]
    force: bool,
    /// An issuer, in place of the vendor's
    #[arg(long, value_name = "URL")]
    issuer: Option<String>,
    /// How long the user has [default: 900]
    #[arg(long, value_name = "SECONDS", value_parser = seconds)]
    deadline: Option<Duration>,
    /// A code that the user pasted, for a flow that takes one
    #[arg(long)]
    code: Option<String>,
}

impl Login {
    pub fn run(self, context: &Context) -> Result<Exit> {
        let flow = offered(context.provider.login(), "login")?;
        // Known beforehand, so that no login is disturbed on the way to this answer.
        if self.code.is_some() && context.provider.describe().login_flow == Some(LoginFlow::DeviceCode) {
            return Err(Error::refused(
                Refusal::PastedCode,
                "a device-code login takes no pasted code; enter it in the browser",
            ));
        }
        let options = LoginOptions {
            force: self.force,
            issuer: self.issuer,
            deadline: self.deadline.unwrap_or(LoginOptions::default().deadline),
        };
        let mut pending = flow.start(&context.cli(context.home_to_write()?)?, &options)?;
        context.answer(pending.prompt(), |prompt| match &prompt.user_code {
            Some(code) => format!("open {} and enter {code}\n", prompt.url),
            None => format!("open {}\n", prompt.url),
        })?;
        if let Some(code) = &self.code {
            pending.submit_code(code)?;
        }
        report(context, &pending.finish()?)
    }
}

#[derive(Debug, Args)]
pub struct Models {
    /// How long the binary has to answer, before the built-in list is used
    #[arg(long, value_name = "SECONDS", value_parser = seconds, default_value = "10")]
    deadline: Duration,
}

impl Models {
    pub fn run(self, context: &Context) -> Result<Exit> {
        let catalog = offered(context.provider.catalog(), "models")?;
        context.answer(&catalog.models(&context.cli(context.home_to_read()?)?, self.deadline)?, |found| {
            let width = found.models.iter().map(|model| model.slug.len()).max().unwrap_or(0);
            let models = found.models.iter().map(|model| {
                let mark = |effort: &String| {
                    if model.default_effort.as_ref() == Some(effort) {
                        format!("[{effort}]")
                    } else {
                        effort.clone()
                    }
                };
                format!("{:width$}  {}", model.slug, Vec::from_iter(model.efforts.iter().map(mark)).join(" "))
            });
            lines(models.chain([format!("source: {}", word(found.source))]))
        })
    }
}
