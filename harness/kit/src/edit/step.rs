//! Places in a document.

/// One step on the way to a value in a JSON or TOML document.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Step<'a> {
    /// A member of an object or table.
    Key(&'a str),
    /// An element of an array.
    Index(usize),
}

impl<'a> Step<'a> {
    /// The key, unless it is an index.
    pub fn key(self) -> Option<&'a str> {
        if let Self::Key(key) = self { Some(key) } else { None }
    }
}
