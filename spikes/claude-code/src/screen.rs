//! Reading Claude Code's screen.

use pinspike_lab::{ScreenState, TerminalUi};

/// Later releases default to a mode that asks a model about each tool call.
pub const ASK: &str = "--permission-mode=default";

/// Lets the tools that scripts use run with no approval. Unlike a bypass, it works for root too.
pub const ALLOW_TOOLS: &str = "--allowedTools=Agent,Bash,Edit,NotebookEdit,Read,Write";

pub static UI: TerminalUi = TerminalUi {
    arguments: &[ASK],
    unconfined: &[ALLOW_TOOLS],
    state,
    title_is_busy: |_| false,
    composer: |screen| composer(screen).unwrap_or_default(),
    // See `keys.paste-multiline` and `keys.paste-accent`.
    comparable: |text| without_paste_tags(text).unwrap_or(text).replace("e\u{301}", "é"),
};

/// The last line of a dialog has one of these, in either case.
const DIALOG_HINTS: [&str; 3] = ["enter to confirm", "enter to continue", "esc to cancel"];

/// The frames of the spinner, which starts the line that says what a turn is doing.
const SPINNER: [char; 8] = ['·', '✢', '*', '✳', '✶', '✻', '✽', '●'];

fn state(screen: &str) -> ScreenState {
    let lines = || screen.lines().map(str::trim).filter(|line| !line.is_empty());
    let last = lines().next_back().unwrap_or_default();
    if DIALOG_HINTS.iter().any(|hint| last.to_lowercase().contains(hint)) {
        let question = lines().find_map(|line| Some(&line[..=line.find('?')?]));
        let question =
            question.or_else(|| lines().find(|line| line.contains(char::is_alphabetic))).unwrap_or(last);
        let about_trust = screen.contains("I trust this folder");
        return if about_trust {
            ScreenState::TrustPrompt(question.into())
        } else {
            ScreenState::Dialog(question.into())
        };
    }
    // A draft hides the footer's hint, and the first words of an answer hide the spinner.
    let spins = |line: &str| {
        line.starts_with(SPINNER) && line.split(' ').nth(1).is_some_and(|word| word.ends_with('…'))
    };
    if screen.contains("esc to interrupt") || lines().any(spins) {
        ScreenState::Working
    } else if composer(screen).is_some() {
        ScreenState::Ready
    } else {
        ScreenState::Starting
    }
}

/// The composer's first line. Its arrow also marks past prompts and a dialog's choice, but only
/// here does it come right under a rule.
pub fn composer(screen: &str) -> Option<&str> {
    let pairs = screen.lines().zip(screen.lines().skip(1));
    pairs
        .filter(|(above, _)| above.ends_with("──"))
        .find_map(|(_, line)| line.strip_prefix('❯'))
        .map(str::trim)
}

fn without_paste_tags(received: &str) -> Option<&str> {
    let (_, pasted) = received.strip_prefix("\n\n<pasted_content id=")?.split_once('\n')?;
    Some(pasted.rsplit_once("\n</pasted_content id=")?.0)
}
