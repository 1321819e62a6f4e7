//! Reading and metering transcripts.

pub mod chat;
pub mod jsonl;
pub mod latest;
mod pricing;
mod records;
mod tally;
mod walk;

pub use pricing::price;
pub use records::for_each_record;
pub use tally::{Scan, Tally, meter};
pub use walk::walk;
