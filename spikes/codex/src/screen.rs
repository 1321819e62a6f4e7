//! Reading Codex's screen.

use pinspike_lab::{ScreenState, TerminalUi};

pub static UI: TerminalUi = TerminalUi {
    arguments: &[],
    unconfined: &["--ask-for-approval", "never", "--sandbox", "danger-full-access"],
    state,
    // With the default footer, a spinner of Braille dots in the title can be the only sign of a turn.
    title_is_busy: |title| title.starts_with(|first| ('\u{2800}'..='\u{28ff}').contains(&first)),
    composer,
    comparable: str::to_owned,
};

/// One of these is in the staged footer for as long as a turn runs.
const WORKING: [&str; 5] = ["to interrupt", "to queue", "Working · ", "Thinking · ", "Waiting · "];
/// The end of the line above the composer, while the model is silent.
const SPINNER: &str = "esc to interrupt)";

pub fn state(screen: &str) -> ScreenState {
    let lines = || screen.lines().map(str::trim);
    // A dialog's options are numbered, and the chosen one has the composer's arrow.
    let is_chosen_option = |line: &str| {
        line.strip_prefix("› ")
            .and_then(|option| option.split_once(". "))
            .is_some_and(|(number, _)| number.parse::<u8>().is_ok())
    };
    if let Some(option) = lines().find(|line| is_chosen_option(line)) {
        let question = lines()
            .take_while(|line| *line != option)
            .filter_map(|line| line.split_inclusive('?').next().filter(|start| start.ends_with('?')))
            .last();
        return match question {
            Some(question) if question.to_lowercase().contains("trust") => {
                ScreenState::TrustPrompt(question.to_owned())
            }
            _ => ScreenState::Dialog(question.unwrap_or(option).to_owned()),
        };
    }
    if let Some(notice) = lines().find(|line| line.contains("enter/esc con")) {
        return ScreenState::Dialog(notice.to_owned());
    }
    // The composer is drawn before it takes input. The footer, which ends ` · <folder>`, is not.
    let has_footer = lines()
        .rev()
        .take_while(|line| !line.starts_with('›'))
        .any(|line| line.contains(" · /") || line.contains(" · ~"));
    // Only the footer and the header are searched, since a random tip may use any of these words.
    let in_footer = |signs: &[&str]| signs.iter().any(|sign| composer(screen).contains(sign));
    let loading = lines()
        .any(|line| line == "loading" || line.split_whitespace().take(3).eq(["│", "model:", "loading"]));
    if in_footer(&WORKING) || screen.contains(SPINNER) {
        ScreenState::Working
    } else if has_footer && !loading && !in_footer(&["Starting · ", "Browsing transcript"]) {
        ScreenState::Ready
    } else {
        ScreenState::Starting
    }
}

/// The draft in the composer, and the footer below it.
pub fn composer(screen: &str) -> &str {
    screen.rsplit_once('›').map_or("", |(_, rest)| rest)
}
