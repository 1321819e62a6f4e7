//! Changing users' files, and keeping every byte that is not ours.

pub mod block;
pub mod files;
pub mod json;
pub mod locks;
pub mod toml;

/// One step on the way to a value in a JSON or TOML document.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Step<'a> {
    /// A member of an object or table.
    Key(&'a str),
    /// An element of an array.
    Index(usize),
}
