//! What a provider for a coding-agent CLI offers, in terms that name no CLI.
//!
//! Start at [`Provider`]. The types here are also the JSON of `pinspike provider ID OP`, and so the
//! protocol for a provider written in another language.
#![warn(missing_docs)]

mod auth;
mod catalog;
mod deployment;
mod description;
mod error;
mod error_report;
mod hook;
mod installation;
mod profile;
#[cfg(feature = "protocol")]
pub mod protocol;
mod provider;
mod recipe;
mod scrub;
mod session;
mod transcript;
mod usage;

pub use auth::*;
pub use catalog::*;
pub use deployment::*;
pub use description::*;
pub use error::*;
pub use error_report::*;
pub use hook::*;
pub use installation::*;
pub use profile::*;
pub use provider::*;
pub use recipe::*;
pub use scrub::*;
pub use semver::Version;
pub use session::*;
pub use transcript::*;
pub use usage::*;
