//! Wording for mistakes in users' files.

use std::path::PathBuf;

use pinspike_contract::Error;

/// Why the JSON in `path` cannot be used, and on which line.
pub fn json_error(path: impl Into<PathBuf>, error: &serde_json::Error) -> Error {
    let message = error.to_string();
    let cause = without_values(message.rsplit_once(" at line ").map_or(&message, |(cause, _)| cause));
    let cause = if error.is_data() { cause } else { format!("not valid JSON: {cause}") };
    Error::invalid(path, Some(error.line()).filter(|line| *line > 0), cause)
}

/// A serde message without the value that it quotes, which may be a secret.
pub fn without_values(message: &str) -> String {
    let mismatch = message.strip_prefix("invalid type: ").or_else(|| message.strip_prefix("invalid value: "));
    match mismatch.and_then(|rest| rest.rsplit_once(", expected ")) {
        Some((found, expected)) => {
            let kind = found.split(['"', '`']).next().unwrap_or_default();
            format!("expected {expected}, but found this {}", kind.trim_end())
        }
        None => message.to_owned(),
    }
}

/// The one of `known` that `name` is a misspelling of. A name that is far from all may be one that
/// a newer release has added.
pub fn near_miss<'a>(name: &str, known: &[&'a str]) -> Option<&'a str> {
    if known.contains(&name) {
        return None;
    }
    let letters = |word: &str| word.to_lowercase().replace(['_', '-'], "");
    let likeness = |other: &str| similar::TextDiff::from_chars(letters(name), letters(other)).ratio();
    let closest = known.iter().copied().max_by(|a, b| likeness(a).total_cmp(&likeness(b)))?;
    (likeness(closest) >= 0.85).then_some(closest)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_value_that_imitates_the_message_is_dropped_whole() {
        let error = serde_json::from_value::<bool>("hunter2\", expected hunter3".into()).unwrap_err();
        assert_eq!(without_values(&error.to_string()), "expected a boolean, but found this string");
    }

    #[test]
    fn tells_a_misspelling_from_a_new_name() {
        let known = ["PreToolUse", "PostToolUse", "Stop"];
        assert_eq!(near_miss("pre_tool_use", &known), Some("PreToolUse"));
        assert_eq!(near_miss("PostTolUse", &known), Some("PostToolUse"));
        assert_eq!(near_miss("PostToolUseFailure", &known), None);
        assert_eq!(near_miss("Stop", &known), None);
    }
}
