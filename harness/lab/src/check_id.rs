//! A check's id.

use std::borrow::Borrow;
use std::fmt;
use std::ops::Deref;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

const MAX_LENGTH: usize = 100;

/// A check's id, such as `keys.esc-idle`. It also names a folder of evidence that gets deleted, so
/// it can hold nothing that leads elsewhere.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(try_from = "String")]
pub struct CheckId(String);

impl TryFrom<String> for CheckId {
    type Error = String;

    fn try_from(id: String) -> Result<Self, String> {
        let is_word = |word: &str| {
            word.starts_with(|first: char| first.is_ascii_alphanumeric())
                && word.bytes().all(|byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'-' | b'_'))
        };
        if id.len() <= MAX_LENGTH && id.split('.').all(is_word) {
            return Ok(Self(id));
        }
        Err(format!(
            "{id:?} is not a check's id; write it like `topic.some-name`, in at most {MAX_LENGTH} lowercase letters, digits, `-`, `_` and dots"
        ))
    }
}

impl FromStr for CheckId {
    type Err = String;

    fn from_str(id: &str) -> Result<Self, String> {
        id.to_owned().try_into()
    }
}

impl Deref for CheckId {
    type Target = str;

    fn deref(&self) -> &str {
        &self.0
    }
}

impl Borrow<str> for CheckId {
    fn borrow(&self) -> &str {
        self
    }
}

impl fmt::Display for CheckId {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(formatter)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_id_cannot_lead_to_another_folder() {
        for id in ["keys.esc-idle", "smoke", "a.b_c.2"] {
            assert_eq!(&*id.parse::<CheckId>().unwrap(), id);
        }
        for id in
            ["", ".", "..", "a..b", "a/b", "/a", "a.", "-a", "A.b", "a b", "a~2", "a*", &"a".repeat(101)]
        {
            assert!(id.parse::<CheckId>().is_err(), "{id:?}");
        }
    }
}
