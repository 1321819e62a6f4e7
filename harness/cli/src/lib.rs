//! The `pinspike` command, and the registration table that it runs on.

mod commands;
mod options;
mod output;
mod progress;
mod table;

use std::process::ExitCode;

use clap::Parser;
use include_dir::{Dir, include_dir};
use pinspike_runner::Table;

pub use self::table::TABLE;

/// The records that ship with pinspike.
pub static RECORDS: Dir = include_dir!("$CARGO_MANIFEST_DIR/records");

/// Runs the command line for the providers in `table`.
pub fn run(table: Table) -> ExitCode {
    pinspike_runner::inside::play_part_if_asked(table);
    let status = commands::Command::parse().run(table).unwrap_or_else(|failure| {
        output::complain(&failure.message);
        failure.exit.code()
    });
    status.into()
}
