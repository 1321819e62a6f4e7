//! Which hooks Codex can fire.

use pinspike_kit::deploy::matcher_mistake;
use regex::Regex;

/// The events of the newest known release. Older ones lack the last three, and pass over them.
pub(crate) const EVENTS: [&str; 13] = [
    "PreToolUse",
    "PermissionRequest",
    "PostToolUse",
    "SessionStart",
    "UserPromptSubmit",
    "PreCompact",
    "PostCompact",
    "SubagentStart",
    "SubagentStop",
    "Stop",
    "SessionEnd",
    "Interrupt",
    "PreModelRequest",
];

const TOOL_EVENTS: [&str; 3] = ["PreToolUse", "PermissionRequest", "PostToolUse"];
const IGNORE_MATCHERS: [&str; 4] = ["UserPromptSubmit", "Stop", "Interrupt", "PreModelRequest"];

/// What a hook may say that it `needs`. Codex writes no goal record.
pub(crate) const OFFERS: [&str; 1] = ["transcript"];

/// The names, aliases included, of the tools that hooks are commonly written for.
const TOOLS: [&str; 6] = ["Bash", "apply_patch", "Edit", "Write", "spawn_agent", "Agent"];

/// Other CLIs' tools. Codex does such work through the shell or a patch, or not at all.
const ABSENT_TOOLS: [&str; 10] = [
    "Read",
    "Grep",
    "Glob",
    "LS",
    "MultiEdit",
    "NotebookRead",
    "NotebookEdit",
    "TodoWrite",
    "Task",
    "WebFetch",
];

/// Whether Codex would drop a group of this event for its matcher.
pub(crate) fn is_bad_matcher(event: &str, matcher: &str) -> bool {
    !IGNORE_MATCHERS.contains(&event) && matcher != "*" && Regex::new(matcher).is_err()
}

/// Why a valid matcher misses the tool that it names.
pub(crate) fn missed_tool(event: &str, matcher: &str) -> Option<String> {
    let is_list = matcher.contains(',') && matcher.split(',').all(|word| TOOLS.contains(&word.trim()));
    let as_list = is_list.then(|| format!("the matcher {matcher:?} misses its tools: join them with `|`"));
    let found = as_list.or_else(|| matcher_mistake(matcher, &TOOLS));
    found.filter(|_| TOOL_EVENTS.contains(&event))
}

/// A sentence naming the hook, if it can never fire.
pub(crate) fn cannot_fire(event: &str, matcher: Option<&str>) -> Option<String> {
    if !EVENTS.contains(&event) {
        return Some(format!("a hook on {event:?} cannot fire: Codex has no such event"));
    }
    let matcher = matcher?;
    let why = if is_bad_matcher(event, matcher) {
        "its matcher is not a valid regular expression"
    } else if TOOL_EVENTS.contains(&event) && selects_only_absent_tools(matcher) {
        "Codex has no such tool; it reads and searches through Bash, and edits through apply_patch"
    } else {
        return missed_tool(event, matcher).map(|why| format!("a {event} hook cannot fire: {why}"));
    };
    Some(format!("the {event} hook for {matcher:?} cannot fire: {why}"))
}

/// Plain words joined by `|` match exactly, and anything else is a regular expression.
fn selects_only_absent_tools(matcher: &str) -> bool {
    if matcher.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_|".contains(&byte)) {
        return matcher.split('|').all(|tool| ABSENT_TOOLS.contains(&tool));
    }
    let Ok(regex) = Regex::new(matcher) else { return false };
    let selects = |tools: &[&str]| tools.iter().any(|tool| regex.is_match(tool));
    selects(&ABSENT_TOOLS) && !selects(&TOOLS) && !matcher.contains("mcp")
}

/// The event as the keys of `[hooks.state]` spell it.
pub(crate) fn snake_case(event: &str) -> String {
    let mut snake = String::new();
    for letter in event.chars() {
        if letter.is_ascii_uppercase() && !snake.is_empty() {
            snake.push('_');
        }
        snake.push(letter.to_ascii_lowercase());
    }
    snake
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_matcher_is_dead_only_if_nothing_in_it_can_match() {
        for dead in ["Read", "Read|Grep", "^(Read|Glob)$", "(", "Bash(ls*)", "Edit, Write"] {
            assert!(cannot_fire("PreToolUse", Some(dead)).is_some(), "{dead}");
        }
        for live in ["", "*", ".*", "Read|Edit", "Read|view_image", "view_image", "^Read$|mcp__docs__.*"] {
            assert_eq!(cannot_fire("PreToolUse", Some(live)), None, "{live}");
        }
        assert_eq!(cannot_fire("Stop", Some("(")), None);
    }
}
