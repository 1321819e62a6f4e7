//! Inputs for the obligations on spawning, recipes and trust.

use std::path::Path;

use semver::Version;

pub struct CoreSamples {
    /// What `--version` prints for a release.
    pub version_line: fn(&Version) -> String,
    /// One of the CLI's subcommands, which as a prompt must stay a prompt.
    pub subcommand: &'static str,
    /// A model and an effort that every pin takes.
    pub model: (&'static str, &'static str),
    /// Text that no argument but the prompt may hold.
    pub forbidden_arguments: &'static [&'static str],
    /// Text that no argument may hold unless a relaxed posture was asked for.
    pub relaxing_arguments: &'static [&'static str],
    /// The file in the config home to which `seed` adds trust.
    pub trust_file: &'static str,
    /// That file as people save it, given the workspace's path.
    pub trust_spellings: fn(&Path) -> Vec<Spelling>,
    /// Whether that file's text parses and trusts the workspace, judged without the provider.
    pub trusts: fn(&str, &Path) -> bool,
}

/// One way of saving a config file.
#[derive(Debug, Clone)]
pub struct Spelling {
    pub name: &'static str,
    pub text: String,
    pub condition: Condition,
}

/// What a config file is like before it is seeded.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Condition {
    Untrusted,
    Trusted,
    /// The CLI rejects it.
    Damaged,
}
