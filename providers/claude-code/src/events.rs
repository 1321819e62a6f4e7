//! Which hooks Claude Code can fire.

use pinspike_contract::Result;
use pinspike_kit::edit::Step::{Index, Key};
use pinspike_kit::edit::json::JsonFile;
use pinspike_kit::mistakes::near_miss;
use serde_json::Value;

/// What a hook may say that it `needs`.
pub(crate) const OFFERS: [&str; 1] = ["transcript"];

/// The events of every known release.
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

/// Why a hook cannot fire, and the key of the declaration that is to blame.
pub(crate) fn fault(event: &str, matcher: Option<&str>) -> Option<(&'static str, String)> {
    let known = [&EVENTS[..], &LATER_EVENTS].concat();
    if !known.contains(&event) {
        let hint =
            near_miss(event, &known).map(|meant| format!("; did you mean {meant:?}?")).unwrap_or_default();
        return Some((
            "event",
            format!("Claude Code has no event {event:?}, and would open every session with a warning{hint}"),
        ));
    }
    let matcher = matcher.filter(|matcher| is_broken(matcher))?;
    Some(("matcher", format!("the {event} matcher {matcher:?} is not a valid regular expression")))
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
pub(crate) fn problems(settings: &JsonFile) -> Result<Vec<String>> {
    let Some(events) = settings.get(&[Key("hooks")]) else { return Ok(Vec::new()) };
    let events = events
        .as_object()
        .ok_or_else(|| settings.fault(&[Key("hooks")], "`hooks` must be an object of events"))?;
    let mut problems = Vec::new();
    for (event, groups) in events {
        let groups = groups.as_array().ok_or_else(|| {
            settings.fault(&[Key("hooks"), Key(event)], format!("`{event}` must be a list of groups"))
        })?;
        for (index, group) in groups.iter().enumerate() {
            let place = [Key("hooks"), Key(event), Index(index)];
            if !group["hooks"].is_array() {
                return Err(settings.fault(&place, "a group must have a list of `hooks`"));
            }
            let found = fault(event, group["matcher"].as_str());
            problems.extend(found.map(|(_, cause)| settings.fault(&place, cause).to_string()));
        }
    }
    let switch = [Key("disableAllHooks")];
    if settings.get(&switch) == Some(&Value::Bool(true)) && !events.is_empty() {
        problems.push(settings.fault(&switch, "`disableAllHooks` is on, so no hook can fire").to_string());
    }
    Ok(problems)
}
