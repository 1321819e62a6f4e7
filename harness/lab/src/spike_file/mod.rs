//! Checks as text: reading a `.spike` file, and playing it.

mod action;
mod file;
mod pattern;
mod play;
mod sections;
mod syntax;
#[cfg(test)]
mod tests;
mod variables;

pub use self::file::{EXTENSION, MAX_BYTES, SpikeFile};
pub use self::play::{FAILS, PASSES};
