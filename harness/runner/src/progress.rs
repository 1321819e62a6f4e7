//! How a run reports its progress.

use pinspike_lab::CheckId;

/// Hears how a run is going.
pub trait Progress: Sync {
    /// Something that the user should know, such as which records are in use.
    fn note(&self, _text: &str) {}
    /// This many more checks are to be run.
    fn planned(&self, _checks: usize) {}
    /// These checks have been run.
    fn advanced(&self, _subject: &str, _checks: &[CheckId]) {}
}

impl Progress for () {}
