//! Loading profiles, deploying them, reading hook payloads and metering usage.

mod config;
mod deploy;
mod json;
mod mistakes;
mod payload;
mod pricing;
mod records;
mod surrogates;
mod tally;

pub use config::{Profiles, blame};
pub use deploy::{Approval, Draft, Settings, deploy, unmet_need};
pub use json::JsonFile;
pub use mistakes::{json_error, near_miss, without_values};
pub use payload::Payload;
pub use pricing::price;
pub use records::for_each_record;
pub use tally::{Scan, Tally, meter};

/// One step on the way to a value in a JSON or TOML document.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Step<'a> {
    /// A member of an object or table.
    Key(&'a str),
    /// An element of an array.
    Index(usize),
}
