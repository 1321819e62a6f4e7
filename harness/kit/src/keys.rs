//! Terminal input for recipes.

use pinspike_contract::RecipeStep::{self, Keys, UntilGone, UntilShown};

/// The Enter key.
pub const ENTER: &str = "\r";
/// The Esc key.
pub const ESC: &str = "\x1b";
/// What opens a bracketed paste.
pub const PASTE_START: &str = "\x1b[200~";
/// What closes a bracketed paste.
pub const PASTE_END: &str = "\x1b[201~";

/// One character that no language in use has, so that it is on no screen otherwise.
const DRAFT: &str = "\u{2e4e}";
const BACKSPACE: &str = "\x7f";

/// Types a draft, takes `steps`, and deletes it. The draft shows only once the composer has the
/// keys, so a later Enter cannot answer a dialog that was open.
pub fn with_draft(steps: impl IntoIterator<Item = RecipeStep>) -> Vec<RecipeStep> {
    let typed = [Keys(DRAFT.into()), UntilShown(DRAFT.into())];
    typed.into_iter().chain(steps).chain([Keys(BACKSPACE.into()), UntilGone(DRAFT.into())]).collect()
}

/// `text` as a bracketed paste that it cannot end and that carries no control key.
///
/// Line ends become LF and tabs stay. Any other control character becomes its visible picture
/// (Esc is `␛`), or U+FFFD where it has none.
pub fn paste(text: &str) -> String {
    let inert = |character: char| match character {
        '\n' | '\t' => character,
        '\r' => '\n',
        other => crate::text::visible(other),
    };
    let text: String = text.replace("\r\n", "\n").chars().map(inert).collect();
    format!("{PASTE_START}{text}{PASTE_END}")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn text_cannot_end_the_paste_or_press_keys() {
        assert_eq!(paste("a\x1b[201~\x03\r\nb\r\tc\u{9b}"), "\x1b[200~a␛[201~␃\nb\n\tc\u{fffd}\x1b[201~");
    }
}
