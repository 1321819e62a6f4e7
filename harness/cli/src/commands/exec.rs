//! `exec`.

use std::ffi::OsString;
use std::path::PathBuf;

use clap::Args;
use pinspike_runner::{Options, Result, Table, Target, lend};

use crate::options::Common;
use crate::output::Format;

#[derive(Debug, Args)]
pub struct Exec {
    /// ID (its newest pin), ID@RELEASE or ID@latest
    target: Target,
    /// What the model does, in TOML [default: every prompt gets a plain answer]
    #[arg(long, value_name = "FILE")]
    script: Option<PathBuf>,
    /// Let this variable into the room; may be repeated
    #[arg(long, value_name = "NAME", value_delimiter = ',')]
    pass_env: Vec<String>,
    /// Put this executable or wrapper on PATH in place of a download
    #[arg(long, value_name = "PATH")]
    bin: Option<PathBuf>,
    /// Where the pins are [default: ./records, or else the built-in copy]
    #[arg(long, value_name = "DIR")]
    records: Option<PathBuf>,
    /// Leave on the CLI's animations, update checks and other start-up work
    #[arg(long)]
    stock: bool,
    /// Refuse to run without namespaces
    #[arg(long)]
    require_sealed: bool,
    /// The command, which runs in the current folder
    #[arg(last = true, required = true, value_name = "CMD")]
    command: Vec<OsString>,
}

impl Exec {
    /// Returns the command's own exit status.
    pub fn run(self, table: Table) -> Result<i32> {
        let options = Options {
            binary: self.bin,
            stock: self.stock,
            require_sealed: self.require_sealed,
            ..Options::default()
        };
        let request = lend::Request { command: self.command, script: self.script, pass_env: self.pass_env };
        Common { records: self.records, format: Format::Human }
            .with_session(table, options, |session| session.lend(&self.target, request))
    }
}
