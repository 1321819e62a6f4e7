//! Wording for mistakes in users' files.

use std::ops::Range;
use std::path::PathBuf;

use pinspike_contract::Error;

use crate::text::line_at;

/// Why the JSON in `path` cannot be used, and on which line.
pub fn json_error(path: impl Into<PathBuf>, error: &serde_json::Error) -> Error {
    let message = error.to_string();
    let cause = without_values(message.rsplit_once(" at line ").map_or(&message, |(cause, _)| cause));
    let cause = if error.is_data() { cause } else { format!("not valid JSON: {cause}") };
    Error::invalid(path, Some(error.line()).filter(|line| *line > 0), cause)
}

/// Why the TOML `text` of `path` cannot be used, given the parser's `message` and `span`.
pub fn toml_error(path: impl Into<PathBuf>, text: &str, message: &str, span: Option<Range<usize>>) -> Error {
    Error::invalid(path, span.map(|span| line_at(text, span.start)), without_values(message))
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

/// The end of a message that names the one of `known` which `name` is a misspelling of, or nothing.
/// A name that is far from all may be one that a newer release has added.
pub fn did_you_mean(name: &str, known: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    let letters = |word: &str| word.to_lowercase().replace(['_', '-'], "");
    let rate =
        |other: &str| (other == name, similar::TextDiff::from_chars(letters(name), letters(other)).ratio());
    let rated = known.into_iter().map(|other| (rate(other.as_ref()), other));
    match rated.reduce(|best, next| if next.0 > best.0 { next } else { best }) {
        Some(((false, 0.85..), meant)) => format!("; did you mean `{}`?", meant.as_ref()),
        _ => String::new(),
    }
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
        assert_eq!(did_you_mean("pre_tool_use", known), "; did you mean `PreToolUse`?");
        assert_eq!(did_you_mean("PostTolUse", known), "; did you mean `PostToolUse`?");
        assert_eq!(did_you_mean("PostToolUseFailure", known), "");
        assert_eq!(did_you_mean("Stop", known), "");
    }
}
