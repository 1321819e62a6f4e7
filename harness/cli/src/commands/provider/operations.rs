//! Carries out a request.

use std::io::{self, Read};
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::time::{Duration, SystemTime};

use jiff::civil::DateTime;
use jiff::tz::TimeZone;
use jiff::{Span, Timestamp, ZonedDateTime};
use pinspike_contract::protocol::{CommandLine, IntentName, Located, Request, Seeded};
use pinspike_contract::{AuthState, Diagnosis, Error, Intent, LoginOptions, Result, Seed, Spawn, TurnState};
use pinspike_kit::transcript::jsonl::MAX_LINE;
use pinspike_kit::transcript::price;
use pinspike_runner::Exit;
use serde_json::json;

use super::context::{Context, absolute, misuse};
use super::text::{self, CREDENTIALS};
use crate::output;

pub fn run(context: &Context, request: Request) -> Result<Exit> {
    let provider = context.provider;
    let (reading, writing) =
        (|| context.cli(context.home_to_read()?), || context.cli(context.home_to_write()?));
    match request {
        Request::Describe => context.answer(&provider.describe(), text::description),
        Request::Argv(spawn) => {
            let argv = provider.argv(&reading()?, &spawn.into())?;
            context.answer(&CommandLine { argv }, |line| text::shell_line(&line.argv))
        }
        Request::Seed { workspace, context: file, skills } => {
            let cli = writing()?;
            let text = file.map(|file| std::fs::read_to_string(&file).map_err(Error::io("read", &file)));
            let paths = provider
                .seed(&cli, &Seed { workspace: absolute(&workspace)?, context: text.transpose()?, skills })?;
            let changed = paths.iter().map(|path| path.display().to_string()).collect();
            context.answer(&Seeded { changed }, |_| text::changes(&paths, "changed"))
        }
        Request::Locate { workspace } => {
            let path = provider.locate(&context.home_to_read()?, &absolute(&workspace)?)?;
            context.answer(&Located { path: path.map(|path| path.display().to_string()) }, |found| {
                text::lines(&found.path)
            })
        }
        Request::Read { file, offset } => {
            context.answer(&provider.read(&file, offset.unwrap_or(0))?, text::chat)
        }
        Request::Recipe { intent, state, text } => {
            let (intent, usual_state) = intent_of(intent, text)?;
            context
                .answer(&provider.recipe(&reading()?, &intent, state.unwrap_or(usual_state))?, text::recipe)
        }
        Request::Status => {
            context.answer(&offered(provider.auth(), "status")?.status(&reading()?)?, text::status)
        }
        Request::Logout => {
            let status = offered(provider.auth(), "logout")?.logout(&writing()?)?;
            context.answer(&status, text::status)?;
            Ok(if status.state == AuthState::Out { Exit::Fine } else { Exit::ChangedOrBroken })
        }
        Request::Login { force, issuer, deadline, code } => {
            let flow = offered(provider.login(), "login")?;
            // Before the flow starts, so that no login is disturbed on the way to this answer.
            if code.is_some() {
                return Err(Error::pasted_code());
            }
            let deadline = deadline.map_or(LoginOptions::default().deadline, Duration::from_secs_f64);
            let pending = flow.start(&writing()?, &LoginOptions { force, issuer, deadline })?;
            context.answer(pending.prompt(), text::login_prompt)?;
            context.answer(&pending.finish()?, text::status)
        }
        Request::Models { deadline } => {
            let catalog = offered(provider.catalog(), "models")?;
            context.answer(&catalog.models(&reading()?, Duration::from_secs_f64(deadline))?, text::models)
        }
        Request::Usage { since } => {
            let (since, home) = (since.as_deref().map(moment).transpose()?, context.home_to_read()?);
            let profile = context.profile_of(&home)?;
            let usage = offered(provider.meter(), "usage")?.usage(&home, since)?;
            context.answer(&profile.iter().fold(usage, price), text::usage)
        }
        // Always JSON, since a program reads it.
        Request::Hook { deny } => {
            let (hooks, payload) = (offered(provider.hooks(), "hook")?, payload()?);
            match deny {
                Some(reason) => output::print_json(&hooks.deny(&payload, &reason)?),
                None => output::print_json(&hooks.parse(&payload)?),
            }?;
            Ok(Exit::Fine)
        }
        Request::Deploy { dry_run } => {
            let (deployer, cli) = (offered(provider.deployer(), "deploy")?, writing()?);
            let profile = context.profile_of(cli.home())?;
            let profile =
                profile.ok_or_else(|| misuse("no profile has that home; name one with --profile NAME"))?;
            context.answer(&deployer.deploy(&cli, &profile, dry_run)?, |done| text::deployment(done, dry_run))
        }
        Request::Doctor => doctor(context),
        Request::Launch { dry_run, spawn } => launch(context, &spawn.into(), dry_run),
    }
}

fn offered<T>(capability: Option<T>, operation: &str) -> Result<T> {
    capability.ok_or_else(|| Error::Absent(format!("`{operation}`")))
}

/// The intent, and the state in which it is usual.
fn intent_of(name: IntentName, text: Option<String>) -> Result<(Intent, TurnState)> {
    let stdin = || io::read_to_string(io::stdin()).map_err(Error::io("read", Path::new("stdin")));
    Ok(match (name, text) {
        (IntentName::Reply, text) => (Intent::Reply(text.map_or_else(stdin, Ok)?), TurnState::Idle),
        (IntentName::Command, text) => {
            (Intent::Command(text.map_or_else(stdin, Ok)?.trim_end().into()), TurnState::Idle)
        }
        (IntentName::Clear, None) => (Intent::Clear, TurnState::Idle),
        (IntentName::Interrupt, None) => (Intent::Interrupt, TurnState::Working),
        (_, Some(_)) => return Err(misuse("only `reply` and `command` take text")),
    })
}

fn moment(text: &str) -> Result<SystemTime> {
    let local = || text.parse::<DateTime>().ok()?.to_zoned_datetime(TimeZone::system()).ok();
    let ago = || ZonedDateTime::now().checked_sub(text.parse::<Span>().ok()?.abs()).ok();
    let moment = text.parse::<Timestamp>().ok().or_else(|| Some(local().or_else(ago)?.timestamp()));
    moment
        .and_then(|moment| moment.try_into().ok())
        .ok_or_else(|| misuse(format!("--since {text:?}: give a date, a time, or an age such as 7d")))
}

fn payload() -> Result<Vec<u8>> {
    let mut payload = Vec::new();
    match io::stdin()
        .take(MAX_LINE as u64 + 1)
        .read_to_end(&mut payload)
        .map_err(Error::io("read", "stdin".as_ref()))?
    {
        0..=MAX_LINE => Ok(payload),
        _ => Err(Error::invalid(
            "stdin",
            None,
            format!("the payload is over the limit of {} MiB", MAX_LINE >> 20),
        )),
    }
}

/// Examines the home that was named or, failing that, each of the provider's profiles.
fn doctor(context: &Context) -> Result<Exit> {
    let deployer = offered(context.provider.deployer(), "doctor")?;
    let mut targets = match context.named_home()? {
        Some(home) => vec![(home.clone(), context.profile_of(&home)?)],
        None => context
            .own_profiles()?
            .into_iter()
            .map(|profile| (profile.config_dir.clone(), Some(profile)))
            .collect(),
    };
    if targets.is_empty() {
        targets.push((context.home_to_read()?, None));
    }
    let (mut all, mut homes, mut report) = (Diagnosis::default(), Vec::new(), String::new());
    for (home, profile) in targets {
        let found = deployer.doctor(&context.cli(home.clone())?, profile.as_ref())?;
        let (name, home) = (profile.map(|profile| profile.name), home.display().to_string());
        report += &text::diagnosis(name.as_deref(), &home, &found);
        let Diagnosis { hooks, problems } = found;
        homes.push(json!({ "profile": name, "home": home, "hooks": hooks, "problems": problems, "credentials": CREDENTIALS }));
        all.hooks.extend(hooks);
        all.problems.extend(problems);
    }
    let answer =
        json!({ "hooks": all.hooks, "problems": all.problems, "credentials": CREDENTIALS, "homes": homes });
    context.answer(&answer, |_| report)?;
    Ok(if all.problems.is_empty() { Exit::Fine } else { Exit::ChangedOrBroken })
}

fn launch(context: &Context, spawn: &Spawn, dry_run: bool) -> Result<Exit> {
    let identity = context.provider.identity();
    let home = match context.named_home()? {
        Some(home) => home,
        None => context.profiles()?.for_folder(identity.id, &absolute(Path::new("."))?)?.config_dir.clone(),
    };
    let cli = context.cli(home.clone())?;
    if dry_run {
        let argv = context.provider.argv(&cli, spawn)?;
        let (name, value) = (identity.home_variable, cli.home_setting().map(Path::to_string_lossy));
        let setting = value.as_ref().map_or(format!("-u{name}"), |home| format!("{name}={home}"));
        let (mut words, mut env) = (vec!["env".to_owned()], json!({name: value}));
        for name in
            context.provider.session_variables().iter().filter(|name| std::env::var_os(name).is_some())
        {
            words.push(format!("-u{name}"));
            env[name] = json!(null);
        }
        let words = [words, vec![setting], argv.clone()].concat();
        return context.answer(&json!({"argv": argv, "env": env}), |_| text::shell_line(&words));
    }
    let mut command = context.provider.launch(&cli.with_workspace("."), spawn)?;
    std::fs::create_dir_all(&home).map_err(Error::io("create", &home))?;
    let cause = command.exec();
    Err(Error::io("run", command.get_program().as_ref())(cause))
}
