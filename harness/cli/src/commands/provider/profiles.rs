//! The operations that a profile manager calls.

use std::io::{self, Read};
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};

use clap::Args;
use pinspike_contract::{Diagnosis, Error, HookTrust, Result};
use pinspike_kit::transcript::jsonl::MAX_LINE;
use pinspike_runner::Exit;
use serde::Serialize;
use serde_json::json;

use super::place::{absolute, misuse};
use super::session::{Argv, changes, shell_line};
use super::{Context, lines, offered, word};
use crate::output;

#[derive(Debug, Args)]
pub struct Hook {
    /// Print what makes the CLI stop the call, and tell the model why
    #[arg(long, value_name = "REASON", allow_hyphen_values = true)]
    deny: Option<String>,
}

impl Hook {
    /// Always JSON, since a program reads it.
    pub fn run(self, context: &Context) -> Result<Exit> {
        let hooks = offered(context.provider.hooks(), "hook")?;
        let mut payload = Vec::new();
        io::stdin()
            .take(MAX_LINE as u64 + 1)
            .read_to_end(&mut payload)
            .map_err(Error::io("read", Path::new("stdin")))?;
        if payload.len() > MAX_LINE {
            return Err(Error::invalid(
                "stdin",
                None,
                format!("the payload is over the limit of {} MiB", MAX_LINE >> 20),
            ));
        }
        match &self.deny {
            Some(reason) => output::print_json(&hooks.deny(&payload, reason)?),
            None => output::print_json(&hooks.parse(&payload)?),
        }?;
        Ok(Exit::Fine)
    }
}

#[derive(Debug, Args)]
pub struct Deploy {
    /// Show the diff, and write nothing
    #[arg(long)]
    dry_run: bool,
}

impl Deploy {
    pub fn run(self, context: &Context) -> Result<Exit> {
        let deployer = offered(context.provider.deployer(), "deploy")?;
        let home = context.home_to_write()?;
        let profile = context
            .profile_of(&home)?
            .ok_or_else(|| misuse("no profile has that home; name one with --profile NAME"))?;
        context.answer(&deployer.deploy(&context.cli(home)?, &profile, self.dry_run)?, |deployment| {
            let (diff, verb) =
                if self.dry_run { (deployment.diff.as_str(), "would change") } else { ("", "changed") };
            format!(
                "{}{}{}",
                diff.replace("\r\n", "\n"),
                changes(&deployment.changed, verb),
                lines(&deployment.notes)
            )
        })
    }
}

#[derive(Serialize)]
struct Examined {
    profile: Option<String>,
    home: PathBuf,
    #[serde(flatten)]
    diagnosis: Diagnosis,
}

#[derive(Serialize)]
struct Examination {
    /// All the homes together.
    #[serde(flatten)]
    overall: Diagnosis,
    homes: Vec<Examined>,
}

/// Examines the home that was named or, failing that, each of the provider's profiles.
pub fn doctor(context: &Context) -> Result<Exit> {
    let deployer = offered(context.provider.deployer(), "doctor")?;
    let patients = match context.named_home()? {
        Some(home) => vec![(context.profile_of(&home)?, home)],
        None => match context.own_profiles()? {
            none if none.is_empty() => vec![(None, context.home_to_read()?)],
            profiles => {
                profiles.into_iter().map(|profile| (Some(profile.clone()), profile.config_dir)).collect()
            }
        },
    };
    let mut examination = Examination { overall: Diagnosis::default(), homes: Vec::new() };
    for (profile, home) in patients {
        let diagnosis = deployer.doctor(&context.cli(home.clone())?, profile.as_ref())?;
        examination.overall.hooks.extend_from_slice(&diagnosis.hooks);
        examination.overall.problems.extend_from_slice(&diagnosis.problems);
        examination.homes.push(Examined { profile: profile.map(|profile| profile.name), home, diagnosis });
    }
    context.answer(&examination, |examination| examination.homes.iter().map(describe_home).collect())?;
    Ok(if examination.overall.problems.is_empty() { Exit::Fine } else { Exit::ChangedOrBroken })
}

fn describe_home(Examined { profile, home, diagnosis }: &Examined) -> String {
    let title =
        profile.as_ref().map_or(home.display().to_string(), |name| format!("{name} ({})", home.display()));
    let hooks = diagnosis.hooks.iter().map(|hook| (word(hook.trust), hook.key.clone()));
    let problems = diagnosis.problems.iter().map(|problem| ("problem".to_owned(), problem.clone()));
    let awaiting =
        diagnosis.hooks.iter().any(|hook| matches!(hook.trust, HookTrust::Untrusted | HookTrust::Modified));
    let advice = awaiting.then(|| {
        ("next".to_owned(), "start the CLI in this home, and approve the hooks when it asks".to_owned())
    });
    let findings =
        hooks.chain(problems).chain([("credentials".to_owned(), word(diagnosis.credentials))]).chain(advice);
    format!("{title}\n{}", lines(findings.map(|(label, text)| format!("  {label:12} {text}"))))
}

#[derive(Debug, Args)]
pub struct Launch {
    /// Print the home and the command line, and run nothing
    #[arg(long)]
    dry_run: bool,
    #[command(flatten)]
    argv: Argv,
}

impl Launch {
    pub fn run(self, context: &Context) -> Result<Exit> {
        let identity = context.provider.identity();
        let home = match context.named_home()? {
            Some(home) => home,
            None => {
                context.profiles()?.for_folder(identity.id, &absolute(Path::new("."))?)?.config_dir.clone()
            }
        };
        let cli = context.cli(home.clone())?;
        let argv = context.provider.argv(&cli, &self.argv.spawn())?;
        if self.dry_run {
            let (name, value) = (identity.home_variable, cli.home_setting().map(Path::to_string_lossy));
            let setting = value.as_ref().map_or(format!("-u{name}"), |home| format!("{name}={home}"));
            let words = [&["env".to_owned(), setting], argv.as_slice()].concat();
            return context.answer(&json!({"argv": argv, "env": {name: value}}), |_| shell_line(&words));
        }
        std::fs::create_dir_all(&home).map_err(Error::io("create", &home))?;
        Err(Error::io("run", Path::new(&argv[0]))(cli.command_for(&argv).exec()))
    }
}
