//! Shows a change as a unified diff that holds no secret.

use std::collections::HashSet;
use std::time::Duration;

use regex::{Captures, Regex};
use similar::{ChangeTag, TextDiff};

use super::ledger::Ledger;
use crate::edit::block::BOM;
use crate::edit::files::{Change, Content};
use pinspike_contract::Profile;

/// Everything in JSON or TOML that can hold a secret: a string, a comment, or a long number. The
/// group is what shows a string to be a key.
const LITERAL: &str = r#"(?sx)
    """ (?: \\. | [^\\] )*? "{3,5}
  | ''' .*? '{3,5}
  | (?<string> " (?: \\. | [^"\\] )* " | ' [^']* ' ) (?<key> [\ \t]* [:=.] )?
  | \# [^\r\n]*
  | [=:] [\ \t]* [0-9]{6,}
"#;

const HIDDEN: &str = "***";

/// Hides every value in a settings file except those known to be harmless. No rule can tell a
/// secret by its look or by its key: it may be an argument, part of a URL, or in a comment.
pub(super) struct Mask {
    literal: Regex,
    harmless: HashSet<String>,
}

impl Mask {
    /// Leaves visible our hooks, which the user is about to review, and the names of our servers,
    /// their programs and their flags.
    pub fn new(profile: &Profile, ledger: &Ledger) -> Self {
        let declared =
            profile.hooks.iter().flat_map(|hook| [Some(hook.command.as_str()), hook.matcher.as_deref()]);
        let deployed = ledger.hooks.values().flat_map(|groups| groups.values());
        let deployed =
            deployed.flat_map(|group| [group["matcher"].as_str(), group["hooks"][0]["command"].as_str()]);
        let mut harmless: Vec<_> = declared.chain(deployed).flatten().chain(["command"]).collect();
        for (name, server) in &profile.mcp_servers {
            let program = server.get("command").and_then(|command| command.as_str());
            let arguments = server.get("args").and_then(|args| args.as_array()).into_iter().flatten();
            harmless.push(name);
            harmless.extend(program.filter(|program| !program.contains([' ', '='])));
            harmless.extend(
                arguments.filter_map(|argument| argument.as_str()).filter(|argument| is_flag(argument)),
            );
        }
        Self {
            literal: Regex::new(LITERAL).expect("valid"),
            harmless: harmless.into_iter().map(String::from).collect(),
        }
    }

    /// `text` with as many lines as before.
    fn apply(&self, text: &str) -> String {
        let hide = |found: &Captures| {
            let decoded =
                found.name("string").and_then(|string| serde_json::from_str::<String>(string.as_str()).ok());
            if found.name("key").is_some() || decoded.is_some_and(|string| self.harmless.contains(&string)) {
                return found[0].to_owned();
            }
            let lines = vec![HIDDEN; found[0].split('\n').count()].join("\n");
            match &found[0][..1] {
                quote @ ("\"" | "'") => format!("{quote}{lines}{quote}"),
                sign => format!("{sign} {lines}"),
            }
        };
        self.literal.replace_all(text, hide).into_owned()
    }
}

fn is_flag(argument: &str) -> bool {
    let word = |name: &str| name.bytes().all(|byte| byte.is_ascii_lowercase() || byte == b'-');
    argument.strip_prefix("--").is_some_and(word) || (argument.starts_with('-') && argument.len() == 2)
}

/// The real lines are compared and the masked ones shown, so that a changed secret is a change.
pub(super) fn unified(change: &Change, mask: Option<&Mask>) -> String {
    let name =
        |content: &Content| content.as_ref().map_or("/dev/null".into(), |_| change.path.to_string_lossy());
    let texts = [&change.before, &change.after]
        .map(|content| String::from_utf8_lossy(content.as_deref().map_or(&[], |bytes| bytes)));
    let [before, after] = texts.each_ref().map(|text| text.trim_start_matches(BOM));
    // No literal in JSON spans lines, so there only the lines that are shown need masking.
    let is_json = change.path.extension().is_some_and(|ending| ending == "json");
    let (line_mask, file_mask) = if is_json { (mask, None) } else { (None, mask) };
    let masked = [before, after].map(|text| file_mask.map(|mask| mask.apply(text)));
    let masked = masked.each_ref().map(|text| text.as_ref().map(|text| Vec::from_iter(text.lines())));
    let [before, after] = [before, after].map(|text| Vec::from_iter(text.lines()));
    let [shown_before, shown_after] =
        [masked[0].as_ref().unwrap_or(&before), masked[1].as_ref().unwrap_or(&after)];

    let mut diff = format!("--- {}\n+++ {}\n", name(&change.before), name(&change.after));
    // Past the deadline the diff is still right, though it may not be the shortest.
    let compared = TextDiff::configure().timeout(Duration::from_secs(1)).diff_slices(&before, &after);
    for hunk in compared.unified_diff().iter_hunks() {
        diff += &format!("{}\n", hunk.header());
        for line in hunk.iter_changes() {
            let shown = match line.tag() {
                ChangeTag::Delete => line.old_index().map(|index| shown_before[index]),
                ChangeTag::Equal | ChangeTag::Insert => line.new_index().map(|index| shown_after[index]),
            };
            let shown = shown.unwrap_or_default();
            diff += &format!("{}{}\n", line.tag(), line_mask.map_or(shown.into(), |mask| mask.apply(shown)));
        }
    }
    diff
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn hides_every_kind_of_literal_and_keeps_keys_and_lines() {
        let mask = Mask::new(&Profile::default(), &Ledger::default());
        for (text, expected) in [
            (r#"a."b c" = "x\" = y" # it's z"#, r#"a."b c" = "***" # ***"#),
            (r#"args = ['x\', "y"]"#, r#"args = ['***', "***"]"#),
            ("a = \"\"\"\nx = \\\"\"\"\n\"y\"\"\"\"\nb = 1", "a = \"***\n***\n***\"\nb = 1"),
            ("a = '''x\n'y': z'''\npin = 12345678", "a = '***\n***'\npin = ***"),
            (r##"{"type": "command", "k" : "#x"}"##, r#"{"type": "command", "k" : "***"}"#),
        ] {
            assert_eq!(mask.apply(text), expected);
        }
    }

    #[test]
    fn a_flag_that_carries_its_value_is_no_mere_flag() {
        let arguments = ["-y", "--read-only", "-psecret", "--key=secret", "42"];
        assert_eq!(arguments.map(is_flag), [true, true, false, false, false]);
    }
}
