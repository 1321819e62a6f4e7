//! Which hooks Claude Code can fire.

use pinspike_contract::Result;
use pinspike_kit::deploy::{Mistake, hook_groups};
use pinspike_kit::edit::Step::{Index, Key};
use pinspike_kit::edit::json::JsonFile;
use pinspike_kit::mistakes::did_you_mean;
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
pub(crate) fn mistake(event: &str, matcher: Option<&str>) -> Option<Mistake> {
    let known = [&EVENTS[..], &LATER_EVENTS].concat();
    if !known.contains(&event) {
        let hint = did_you_mean(event, known);
        return Some((
            Some("event".into()),
            format!("Claude Code has no event {event:?}, and would open every session with a warning{hint}"),
        ));
    }
    let matcher = matcher.filter(|matcher| is_broken(matcher))?;
    Some((
        Some("matcher".into()),
        format!("the {event} matcher {matcher:?} is not a valid regular expression"),
    ))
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
    let (events, mut problems) = (settings.get(&[Key("hooks")])?, Vec::new());
    let groups = hook_groups(events.as_ref(), |_| false, |place, cause| settings.fault(place, cause))?;
    for &(event, index, group) in &groups {
        let place = [Key("hooks"), Key(event), Index(index)];
        if !group["hooks"].is_array() {
            return Err(settings.fault(&place, "a group must have a list of `hooks`"));
        }
        let found = mistake(event, group["matcher"].as_str());
        problems.extend(found.map(|(_, cause)| settings.fault(&place, cause).to_string()));
    }
    let switch = [Key("disableAllHooks")];
    if settings.get(&switch)? == Some(Value::Bool(true)) && !groups.is_empty() {
        problems.push(settings.fault(&switch, "`disableAllHooks` is on, so no hook can fire").to_string());
    }
    Ok(problems)
}
