//! What `exec` and its room send each other, over a socket that the command does not inherit.
//!
//! The room gets one line of JSON, since arguments are there for every user of the machine to read.
//! It answers with a tar archive of the files to keep, each under [`EVIDENCE`] or [`NEW`].

use std::ffi::OsString;
use std::path::PathBuf;

use pinspike_lab::Setup;
use serde::{Deserialize, Serialize};

/// The argument that says that a room is for `exec`. The socket's descriptor follows.
pub const ARGUMENT: &str = "exec";

/// The evidence of a command that failed.
pub const EVIDENCE: &str = "evidence";
/// What the command wrote at the new paths that it named, each at its absolute path below this.
pub const NEW: &str = "new";

/// What a shell reports for a command that Ctrl-C ended.
pub const INTERRUPTED: i32 = 130;
/// Likewise for one that cannot be run. Running another release than the room's counts as that.
pub const CANNOT_RUN: i32 = 126;
pub const NOT_FOUND: i32 = 127;

#[derive(Serialize, Deserialize)]
pub struct ExecJob {
    pub provider: String,
    pub setup: Setup,
    pub folder: PathBuf,
    pub words: Vec<OsString>,
    pub script: String,
    pub variables: Vec<(String, OsString)>,
}
