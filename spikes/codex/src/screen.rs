//! Reading Codex's screen.

use pinspike_rig::Sight;

/// Shown for as long as a turn runs.
pub const WORKING: &str = "to interrupt";

pub fn sight(screen: &str) -> Sight {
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
                Sight::TrustPrompt(question.to_owned())
            }
            _ => Sight::Dialog(question.unwrap_or(option).to_owned()),
        };
    }
    // The composer is drawn before it takes input. The footer, `<model> <effort> · <folder>`, is not.
    let has_footer = lines()
        .rev()
        .take_while(|line| !line.starts_with('›'))
        .any(|line| line.contains(" · /") || line.contains(" · ~"));
    if screen.contains(WORKING) {
        Sight::Working
    } else if has_footer && !screen.contains("loading") {
        Sight::Ready
    } else {
        Sight::Starting
    }
}
