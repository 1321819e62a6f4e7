//! Which hooks Claude Code can fire.

use pinspike_contract::{Hook, Result};
use pinspike_kit::deploy::{Mistake, hook_groups, matcher_mistake};
use pinspike_kit::edit::Step::{Index, Key};
use pinspike_kit::edit::json::JsonFile;
use pinspike_kit::mistakes::did_you_mean;
use serde_json::Value;

/// What a hook may say that it `needs`.
pub(crate) const OFFERS: [&str; 1] = ["transcript"];

/// The events of every known release, for when there is no binary to ask.
const EVENTS: [&str; 30] = [
    "PreToolUse",
    "PostToolUse",
    "PostToolUseFailure",
    "PostToolBatch",
    "PermissionRequest",
    "PermissionDenied",
    "UserPromptSubmit",
    "UserPromptExpansion",
    "SessionStart",
    "SessionEnd",
    "Setup",
    "Stop",
    "StopFailure",
    "SubagentStart",
    "SubagentStop",
    "PreCompact",
    "PostCompact",
    "Notification",
    "MessageDisplay",
    "TeammateIdle",
    "TaskCreated",
    "TaskCompleted",
    "Elicitation",
    "ElicitationResult",
    "ConfigChange",
    "InstructionsLoaded",
    "WorktreeCreate",
    "WorktreeRemove",
    "CwdChanged",
    "FileChanged",
];

/// Those that 2.1.358 has and 2.1.198 lacks.
pub(crate) const LATER_EVENTS: [&str; 5] =
    ["Interrupt", "PreModelSwitch", "PostModelSwitch", "DirectoryAdded", "PreSkillShellCommand"];

const TOOLS: [&str; 11] = [
    "Bash",
    "Read",
    "Edit",
    "Write",
    "NotebookEdit",
    "Glob",
    "Grep",
    "WebFetch",
    "WebSearch",
    "Agent",
    "Skill",
];

/// Why a hook of a profile cannot fire, and the key that is to blame. Its event is judged only if
/// no binary was `asked`.
pub(crate) fn mistake(hook: &Hook, asked: bool) -> Option<Mistake> {
    let timeout = (hook.timeout == Some(0)).then(|| (Some("timeout".into()), NO_TIME.into()));
    group_mistake(&hook.event, hook.matcher.as_deref(), asked).or(timeout)
}

const NO_TIME: &str = "Claude Code rejects a `timeout` that is not a number above 0";

fn group_mistake(event: &str, matcher: Option<&str>, asked: bool) -> Option<Mistake> {
    let known = [&EVENTS[..], &LATER_EVENTS].concat();
    if !asked && !known.contains(&event) {
        let hint = did_you_mean(event, known);
        return Some((
            Some("event".into()),
            format!("Claude Code has no event {event:?}, and would open every session with a warning{hint}"),
        ));
    }
    let cause = match matcher? {
        matcher if is_broken(matcher) => {
            format!("the {event} matcher {matcher:?} is not a valid regular expression")
        }
        matcher if event.contains("ToolUse") || event.starts_with("Permission") => {
            matcher_mistake(matcher, &TOOLS)?
        }
        _ => return None,
    };
    Some((Some("matcher".into()), cause))
}

/// JavaScript allows much that `regex` does not, so only the mistakes common to both count.
fn is_broken(matcher: &str) -> bool {
    use regex_syntax::ast::ErrorKind::{ClassUnclosed, GroupUnclosed, GroupUnopened};
    let unbalanced = |error: regex_syntax::ast::Error| {
        matches!(error.kind(), ClassUnclosed | GroupUnclosed | GroupUnopened)
    };
    (matcher != "*" && matcher.starts_with(['*', '+', '?']))
        || regex_syntax::ast::parse::Parser::new().parse(matcher).is_err_and(unbalanced)
}

/// What keeps hooks in a settings file from firing. A file of the wrong shape is an error.
/// What the binary judges better is left out if it was `asked`.
pub(crate) fn problems(settings: &JsonFile, asked: bool) -> Result<Vec<String>> {
    let (events, mut problems) = (settings.get(&[Key("hooks")])?, Vec::new());
    let groups = hook_groups(events.as_ref(), |_| false, |place, cause| settings.fault(place, cause))?;
    for &(event, index, group) in &groups {
        let place = [Key("hooks"), Key(event), Index(index)];
        if !group["hooks"].is_array() {
            return Err(settings.fault(&place, "a group must have a list of `hooks`"));
        }
        let found = group_mistake(event, group["matcher"].as_str(), asked).map(|(_, cause)| cause);
        let found = found.or_else(|| wrong_type(group).filter(|_| !asked).map(str::to_owned));
        problems.extend(found.map(|cause| settings.fault(&place, cause).to_string()));
    }
    let switch = [Key("disableAllHooks")];
    if settings.get(&switch)? == Some(Value::Bool(true)) && !groups.is_empty() {
        problems.push(settings.fault(&switch, "`disableAllHooks` is on, so no hook can fire").to_string());
    }
    Ok(problems)
}

fn wrong_type(group: &Value) -> Option<&'static str> {
    if group.get("matcher").is_some_and(|matcher| !matcher.is_string()) {
        return Some("Claude Code rejects a `matcher` that is not a string");
    }
    let mut timeouts = group["hooks"].as_array()?.iter().filter_map(|hook| hook.get("timeout"));
    timeouts.any(|seconds| seconds.as_f64().is_none_or(|seconds| seconds <= 0.0)).then_some(NO_TIME)
}
