//! Text that Claude Code would act on, where the host means it as a message.

use pinspike_contract::{Error, Refusal, Result};

/// A message that is just one of these ends the session, however it is padded.
const EXIT_WORDS: [&str; 6] = ["exit", "quit", ":q", ":q!", ":wq", ":wq!"];

/// The subcommands of every known release, hidden ones included.
const SUBCOMMANDS: &str = "accept-program agents attach auth auto-mode bridge daemon doctor gateway import \
    import-conversations install kill logs mcp plugin plugins project purge rc remote remote-control respawn rm \
    setup-token stop sync ultrareview update upgrade";

/// Whether JavaScript, or a terminal, may take it for white space.
pub(crate) fn is_space(character: char) -> bool {
    character.is_whitespace() || character == '\u{feff}'
}

/// Refuses text that no padding makes a message on every release.
pub(crate) fn check(text: &str) -> Result<()> {
    let text = text.trim_matches(is_space);
    let first_word = text.split(char::is_whitespace).next().unwrap_or_default();
    let fault = if text.is_empty() {
        "the text is blank, and Claude Code would send nothing".to_owned()
    } else if EXIT_WORDS.contains(&text) {
        format!("Claude Code exits on the message {text:?}; say it in more words")
    } else if first_word.strip_prefix('/').is_some_and(|name| !name.contains('/')) {
        "Claude Code takes text that starts like `/name` for a command; start it with a word".to_owned()
    } else {
        return Ok(());
    };
    Err(Error::refused(Refusal::UnsafeText, fault))
}

/// `text` as the last argument. Even after `--`, Claude Code finds its subcommands and some of its
/// flags, so such a word gets a space.
pub(crate) fn for_argv(text: &str) -> String {
    if resembles_flag(text) {
        format!(" {text}")
    } else if resembles_subcommand(text) {
        format!("{text} ")
    } else {
        text.to_owned()
    }
}

/// Help and version are left to the parser, which does stop at `--`.
fn resembles_flag(text: &str) -> bool {
    let name = text.split('=').next().unwrap_or_default();
    name.starts_with('-') && is_word(name) && !matches!(name, "--help" | "-h" | "--version" | "-v")
}

/// One slip away from a subcommand is an error, and `code` is dropped.
fn resembles_subcommand(text: &str) -> bool {
    let near = |name| strsim::osa_distance(&text.to_lowercase(), name) <= 1;
    text == "code" || (is_word(text) && SUBCOMMANDS.split(' ').any(near))
}

fn is_word(text: &str) -> bool {
    text.bytes().all(|byte| byte.is_ascii_alphabetic() || byte == b'-')
}

/// `text` as a paste. A space goes before a `!`, which would run it in a shell, or a path's `/`.
pub(crate) fn for_composer(text: &str) -> String {
    close_last_word(&[if text.starts_with(['!', '/']) { " " } else { "" }, text].concat())
}

/// Enter completes a last word that is a mention, a channel, an emoji or a command, and after a
/// backslash it starts a new line. Claude Code trims the space that prevents both.
pub(crate) fn close_last_word(text: &str) -> String {
    let word = text.rsplit(char::is_whitespace).next().unwrap_or_default();
    let open = word.starts_with(['@', '#', ':', '/']) || word.ends_with('\\');
    [text, if open { " " } else { "" }].concat()
}
