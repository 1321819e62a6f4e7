//! The names and the format number of a record's files.

use std::path::{Path, PathBuf};

use pinspike_contract::Error;
use semver::Version;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

pub const PINS: &str = "pins.toml";
pub const RELEASES: &str = "releases";
pub const FIXTURES: &str = "fixtures";
pub const INVENTORIES: &str = "inventories";
pub const PUBLISHED: &str = "published.json";
pub const ABOUT: &str = "checks.json";
pub const COMPAT: &str = "compat.md";

/// The `format` number of a stored file, which must be the one that this pinspike knows.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "u32", into = "u32")]
pub struct Format;

impl From<Format> for u32 {
    fn from(_: Format) -> Self {
        1
    }
}

impl TryFrom<u32> for Format {
    type Error = String;

    fn try_from(number: u32) -> Result<Self, String> {
        let known = u32::from(Self);
        if number == known {
            Ok(Self)
        } else {
            Err(format!("this pinspike reads format {known}, not {number}; a newer one may"))
        }
    }
}

pub fn parse_json<T: DeserializeOwned>(text: &str, path: &Path) -> Result<T, Error> {
    serde_json::from_str(text.trim_start_matches('\u{feff}'))
        .map_err(|error| Error::invalid(path, Some(error.line()), error.to_string()))
}

pub fn json_text(value: &impl Serialize) -> String {
    serde_json::to_string_pretty(value).expect("records have string keys") + "\n"
}

pub fn release_path(release: &Version) -> PathBuf {
    Path::new(RELEASES).join(format!("{release}.json"))
}
