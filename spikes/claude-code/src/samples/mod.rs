//! Claude Code's inputs for the common spikes and the obligations.

mod bypass;
mod core;
mod edits;
mod history;
mod profiles;
mod sessions;

pub use self::core::{LOGIN_STATES, samples as core};
pub use self::profiles::{listed_servers, samples as profiles};
pub use self::sessions::samples as sessions;
