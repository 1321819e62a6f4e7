//! Changing users' files, and keeping every byte that is not ours.

pub mod block;
pub mod files;
pub mod json;
mod replace;
mod step;
pub mod toml;

pub(crate) use replace::follow_links;
pub use step::Step;
