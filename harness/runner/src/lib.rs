//! Runs checks in rooms, with one function for each command.
//!
//! Data flows one way: table → release → room → spike → observation → verdict → record.

mod adapter;
pub mod commands;
mod downloads;
mod exec;
mod failure;
pub mod inside;
mod job;
mod options;
mod progress;
mod results;
mod rooms;
mod runner;
mod scan;
mod schedule;
mod spike_files;
mod subjects;
mod suite;
mod table;
mod target;
mod values;

pub use adapter::{AdapterCommand, ErrorReport};
pub use exec::{Ran, UserCommand};
pub use failure::{Failure, Result};
pub use options::Options;
pub use pinspike_records::Exit;
pub use progress::Progress;
pub use runner::Runner;
pub use suite::Suite;
pub use table::{Registration, Table};
pub use target::{ReleaseName, Releases, Target};
