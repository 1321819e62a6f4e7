//! Inputs for the checks on spawning, recipes, trust and login status.

use std::path::{Path, PathBuf};

use anyhow::Result;
use pinspike_contract::AuthState;
use pinspike_kit::process::Output;
use semver::Version;

use crate::Lab;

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
    /// One form for a reply and for the model's copy of it: it takes out just the differences that
    /// facts put on record.
    pub comparable: fn(&str) -> String,
    /// The arguments that ask for the login status.
    pub status_arguments: &'static [&'static str],
    /// The value of a fact about that command's output.
    pub status_value: fn(&Output) -> String,
    /// The login states that can be arranged without an account, logged out first.
    pub login_states: &'static [LoginState],
}

#[derive(Debug, Clone, Copy)]
pub struct LoginState {
    pub case: &'static str,
    pub state: AuthState,
    /// Makes a config home that is in this state, and returns it.
    pub arrange: fn(&Lab) -> Result<PathBuf>,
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
