//! Every difference between releases that the provider acts on. Each bound was found by running
//! the releases on both sides of it.

use std::ops::Range;

use pinspike_contract::Version;

/// Where an Esc before the model's first words puts the prompt back in the composer.
pub(crate) const RESTORES_PROMPT: Range<Version> = Version::new(0, 137, 0)..Version::new(0, 145, 0);

/// The first release that accepts `--approve-for-me`.
pub(crate) const APPROVE_FOR_ME: Version = Version::new(0, 147, 0);

/// The first release that accepts `--no-daemon`.
pub(crate) const NO_DAEMON: Version = Version::new(0, 156, 0);

/// Models that Codex goes on opening a dialog for after it has dropped them from the catalog, each
/// with the successor that the dialog names.
pub(crate) fn retired_models(release: &Version) -> [(&'static str, &'static str); 2] {
    if has(release, &Version::new(0, 156, 1)) {
        [("gpt-5.4", "gpt-6-sol"), ("gpt-5.4-mini", "gpt-6-luna")]
    } else {
        [("gpt-5.4", "gpt-5.6-terra"), ("gpt-5.4-mini", "gpt-5.6-luna")]
    }
}

/// Whether `release` has what came in `first`. A pre-release of `first` may predate it.
pub(crate) fn has(release: &Version, first: &Version) -> bool {
    // A build from source calls itself 0.0.0, and is taken for the newest.
    release >= first || *release == Version::new(0, 0, 0)
}
