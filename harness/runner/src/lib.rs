//! Runs checks in rooms, judges what they saw against the records, and keeps the records.
//!
//! Data flows one way: table → release → room → spike → observation → verdict → record.

mod adapter;
mod bisect;
mod comparison;
mod diff;
pub mod exec;
mod failure;
mod init;
pub mod inside;
mod inventory;
mod job;
mod judge;
mod progress;
mod recording;
pub mod records;
pub mod render;
mod repin;
mod rooms;
mod run;
mod schedule;
mod selection;
mod session;
mod table;
mod target;

pub use adapter::{AdapterCommand, ErrorReport};
pub use bisect::Bisection;
pub use diff::Diff;
pub use failure::{Exit, Failure, Result};
pub use inventory::Listed;
pub use judge::{Status, Verdict};
pub use progress::Progress;
pub use repin::Repin;
pub use run::Run;
pub use selection::Selection;
pub use session::{Options, Session};
pub use table::{Registration, Table};
pub use target::{ReleaseName, Releases, Target};
