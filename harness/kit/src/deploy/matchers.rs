//! Matchers that look as if they select a tool, and never do.

use regex::Regex;

/// Why a hook's `matcher` misses what it names, given the CLI's commonest `tools`. Plain words
/// joined by `|` match exactly, and anything else is a regular expression, tried on the name alone.
pub fn matcher_mistake(matcher: &str, tools: &[&str]) -> Option<String> {
    let is_plain = matcher.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_-|".contains(&byte));
    let selects =
        |pattern: &str| Regex::new(pattern).is_ok_and(|regex| tools.iter().any(|tool| regex.is_match(tool)));
    let has_arguments = |choice: &&str| {
        let name =
            choice.trim_start_matches('^').split_once('(').map(|(name, _)| name.trim_end_matches('\\'));
        name.is_some_and(|name| tools.contains(&name)) && !selects(choice)
    };
    let misnamed = |word: &str| match tools.iter().find(|tool| tool.eq_ignore_ascii_case(word)) {
        Some(tool) => (*tool != word).then(|| format!("the tool is spelt `{tool}`")),
        None => word
            .strip_prefix("mcp__")
            .filter(|server| !server.contains("__"))
            .map(|_| format!("it names a server and no tool; write `{word}__.*`")),
    };
    let why = if choices(matcher).iter().any(has_arguments) {
        "a matcher sees only the tool's name, so test the arguments in the hook".to_owned()
    } else if is_plain {
        matcher.split('|').map(misnamed).collect::<Option<Vec<_>>>()?.swap_remove(0)
    } else {
        return None;
    };
    Some(format!("the matcher {matcher:?} misses its tool: {why}"))
}

/// The parts of a pattern between the bars that are in no group.
fn choices(pattern: &str) -> Vec<&str> {
    let mut depth = 0;
    let parts = |character| {
        depth += i32::from(character == '(') - i32::from(character == ')');
        character == '|' && depth == 0
    };
    pattern.split(parts).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_permission_rule_a_wrong_case_and_a_bare_server_select_nothing() {
        let mistake = |matcher| matcher_mistake(matcher, &["Bash", "Edit", "Task", "TaskStop"]);
        for dead in
            ["Bash(git status*)", "Bash(git:*)", "Edit|Bash(rm *)", r"^Bash\(ls\)", "bash", "mcp__docs"]
        {
            assert!(mistake(dead).is_some(), "{dead}");
        }
        for live in
            ["", "*", "Bash(.*)", "Task(Stop|Go)", "(Bash|Edit)", "bash|Bash", "mcp__a__b", "mcp__a.*", "New"]
        {
            assert_eq!(mistake(live), None, "{live}");
        }
    }
}
