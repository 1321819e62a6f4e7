//! The command line of an interactive session.

use pinspike_contract::{Bypass, Error, Installation, Refusal, Result, Spawn, Version};
use pinspike_kit::edit::toml::{self, TomlFile};
use pinspike_kit::process::{self, Limits};
use pinspike_kit::workspace::Start;
use serde_json::{Map, Value};

use crate::models::{self, Entry};
use crate::project::Project;
use crate::{CONFIG, dialogs, releases, seed};

/// Linux starts no program with a longer argument.
const MAX_PROMPT_BYTES: usize = (128 << 10) - 1;

const EFFORT: &str = "model_reasoning_effort";
const FALLBACK_NAMES: &str = "project_doc_fallback_filenames";

pub(crate) fn argv(cli: &Installation, spawn: &Spawn) -> Result<Vec<String>> {
    check_text(spawn)?;
    let release = process::release(cli, Limits::of(cli))?;
    let mut argv = cli.launcher().to_vec();
    argv.extend(approval_flags(spawn, release)?.iter().map(|flag| (*flag).to_owned()));
    if releases::has(release, &releases::NO_DAEMON) {
        argv.push("--no-daemon".to_owned());
    }
    argv.extend(spawn.model.iter().flat_map(|model| ["--model".to_owned(), model.clone()]));
    let config = TomlFile::read(&cli.home().join(CONFIG))?;
    let start = Start::of(cli)?.filter(|start| start.stated || dialogs::is_trusted(&config, start));
    let project =
        start.as_ref().map(|start| Project::at(cli, &config, start)).transpose()?.unwrap_or_default();
    for (key, value) in overrides(cli, spawn, &config, &project.config)? {
        argv.extend(["-c".to_owned(), format!("{key}={}", toml::inline(&value))]);
    }
    // An attended session is where the user answers them.
    if spawn.unattended {
        dialogs::refuse(cli, &config, start.as_ref(), &project)?;
    }
    argv.extend(spawn.prompt.iter().flat_map(|prompt| ["--".to_owned(), prompt.clone()]));
    Ok(argv)
}

fn check_text(spawn: &Spawn) -> Result<()> {
    let is_name = |text: &str| {
        text.starts_with(|first| first != '-')
            && !text.contains(|other: char| other.is_control() || other == '[')
    };
    let prompt = spawn.prompt.as_deref().unwrap_or_default();
    let fault = if prompt.starts_with('!') {
        "Codex runs a prompt that starts with `!` as a shell command; put a space before it".to_owned()
    } else if prompt.len() > MAX_PROMPT_BYTES || prompt.contains('\0') {
        format!("an argument holds at most {MAX_PROMPT_BYTES} bytes and no NUL; send this prompt as a reply")
    } else if let Some(model) = spawn.model.as_deref().filter(|model| !is_name(model)) {
        format!("{model:?} is not a model's slug; give the slug alone, and any effort apart")
    } else if let Some(effort) = spawn.effort.as_deref().filter(|effort| !is_name(effort)) {
        format!("{effort:?} is not an effort; give one such as \"high\"")
    } else {
        return Ok(());
    };
    Err(Error::refused(Refusal::UnsafeText, fault))
}

fn approval_flags(spawn: &Spawn, release: &Version) -> Result<&'static [&'static str]> {
    let unsupported = |message: &str| Err(Error::refused(Refusal::Unsupported, message));
    match (spawn.bypass, spawn.unattended) {
        (None, false) => Ok(&[]),
        // The workspace sandbox cannot commit, so an unattended session relies on the host's own.
        (None, true) => Ok(&["--ask-for-approval", "never", "--sandbox", "danger-full-access"]),
        (Some(Bypass::NoSandbox), _) => Ok(&["--dangerously-bypass-approvals-and-sandbox"]),
        (Some(Bypass::Enable), _) => {
            unsupported("Codex has no equivalent of bypass level `enable`; use `activate`, or no level")
        }
        (Some(Bypass::Activate), true) => unsupported(
            "bypass level `activate` keeps the sandbox and an unattended session has none; choose one",
        ),
        (Some(Bypass::Activate), false) if releases::has(release, &releases::APPROVE_FOR_ME) => {
            Ok(&["--approve-for-me"])
        }
        (Some(Bypass::Activate), false) => unsupported(&format!(
            "bypass level `activate` needs Codex {} or later, and this is {release}",
            releases::APPROVE_FOR_ME
        )),
    }
}

/// These outrank the home's `config` and the `project`'s alike.
fn overrides(
    cli: &Installation,
    spawn: &Spawn,
    config: &TomlFile,
    project: &Value,
) -> Result<Vec<(&'static str, Value)>> {
    let setting = |key: &str| project.get(key).or_else(|| config.get(&[key]));
    let catalog = models::probe(cli, Limits::of(cli).time)?.unwrap_or_default();
    let model = spawn.model.as_deref().or_else(|| setting("model")?.as_str());
    let mut overrides = vec![(FALLBACK_NAMES, fallback_names(setting(FALLBACK_NAMES)))];
    if spawn.effort.is_some() || project.get(EFFORT).is_none() {
        overrides.push((EFFORT, effort(spawn, config, &catalog, model)?.into()));
    }
    // A person who chose nothing here may as well hear of a newer model.
    let notices = seen_migrations(process::release(cli, Limits::of(cli))?, &catalog, model);
    if !notices.is_empty() && (spawn.unattended || spawn.model.is_some() || spawn.prompt.is_some()) {
        overrides.push(("notice.model_migrations", notices.into()));
    }
    if spawn.unattended {
        overrides.push(("check_for_update_on_startup", false.into()));
        overrides.push(("notice.hide_rate_limit_model_nudge", true.into()));
    }
    Ok(overrides)
}

/// An override replaces the configured list, so that is repeated, and first.
fn fallback_names(configured: Option<&Value>) -> Value {
    let mut names = configured.and_then(Value::as_array).cloned().unwrap_or_default();
    if !names.iter().any(|name| name == seed::PLACES.context_file) {
        names.push(seed::PLACES.context_file.into());
    }
    names.into()
}

fn effort<'a>(
    spawn: &'a Spawn,
    config: &'a TomlFile,
    catalog: &'a [Entry],
    model: Option<&str>,
) -> Result<&'a str> {
    let entry = catalog.iter().find(|entry| model.map_or(entry.is_listed(), |slug| entry.slug == slug));
    let Some(asked) = &spawn.effort else {
        // A person who starts their own model keeps the effort that they set beside it.
        let own = config
            .get(&[EFFORT])
            .and_then(Value::as_str)
            .filter(|_| !spawn.unattended && spawn.model.is_none());
        return Ok(own.or_else(|| entry?.default_reasoning_level.as_deref()).unwrap_or(models::USUAL_EFFORT));
    };
    match entry.map(|entry| (&entry.slug, entry.efforts())) {
        Some((slug, efforts)) if !efforts.is_empty() && !efforts.contains(asked) => {
            let message = format!("{slug} has no effort {asked:?}; choose from {}", efforts.join(", "));
            Err(Error::refused(Refusal::Unsupported, message))
        }
        _ => Ok(asked),
    }
}

/// Codex stops at a dialog for a model that has a successor, unless the pair is marked as seen.
/// With no model named, a workspace's own config may choose any.
fn seen_migrations(release: &Version, catalog: &[Entry], model: Option<&str>) -> Map<String, Value> {
    let retired = releases::retired_models(release).into_iter().filter(|(old, _)| model == Some(old));
    let upgrades = catalog
        .iter()
        .filter_map(|entry| Some((entry.slug.as_str(), entry.upgrade.as_ref()?.model.as_str())));
    retired.chain(upgrades).map(|(old, new)| (old.to_owned(), new.into())).collect()
}
