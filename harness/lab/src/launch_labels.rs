//! What each terminal of a spike was launched for, so that a control is never shown as the result.

use std::fs;

use crate::Lab;

/// The extension of the file beside a recording that holds its label: a check's id, or [`CONTROL_LABEL`].
pub const LABEL_EXTENSION: &str = "for";
pub const CONTROL_LABEL: &str = "control";

impl Lab<'_> {
    /// Runs `work`, and labels the terminals that it launches as a control's.
    pub fn as_control<T>(&self, work: impl FnOnce() -> T) -> T {
        self.labelled(CONTROL_LABEL, work)
    }

    /// Where calls are nested, the innermost label stays.
    pub(crate) fn labelled<T>(&self, label: &str, work: impl FnOnce() -> T) -> T {
        let before = self.terminals.get();
        let result = work();
        for number in before + 1..=self.terminals.get() {
            let file = self.evidence().join(format!("terminal-{number}.{LABEL_EXTENSION}"));
            if !file.exists() {
                let _ = fs::write(file, label);
            }
        }
        result
    }
}
