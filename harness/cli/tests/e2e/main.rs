//! The `pinspike` command from end to end, with Codex as its subject.
//!
//! Those that use the real binary fetch it like any run, and fail if they cannot.

mod adapters;
mod bad_input;
mod docs;
mod downloads;
mod exec;
mod history;
mod killed_writers;
mod operations;
mod records;
mod registry;
mod repin;
mod rooms;
mod scan;
mod scratch;
mod sdks;
mod slow;
mod spike_files;
mod stand_in;
mod stock;
mod untried;
mod wrappers;
