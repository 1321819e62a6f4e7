//! Reading and metering transcripts.

pub mod chat;
pub mod jsonl;
pub mod latest;
mod meter;
mod pricing;
mod records;
mod tally;
mod walk;

pub use meter::{Scan, meter};
pub use pricing::price;
pub use records::for_each_record;
pub use tally::{Id, Response, Tally};
pub use walk::walk;
