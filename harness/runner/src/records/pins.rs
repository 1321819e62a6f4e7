//! `pins.toml`: the releases that the gate runs, each locked by its package's digest per platform.

use std::collections::BTreeMap;
use std::path::Path;

use pinspike_contract::Error;
use pinspike_kit::text::line_at;
use pinspike_rig::releases::Platform;
use semver::Version;
use serde::Deserialize;

use super::Format;

/// Digests by platform.
pub type Digests = BTreeMap<String, String>;

#[derive(Debug, Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Pins {
    #[serde(rename = "format")]
    _format: Format,
    /// Patterns for the checks that this project relies on. With none, it relies on all.
    #[serde(default)]
    pub checks: Vec<String>,
    #[serde(rename = "pins")]
    pub releases: BTreeMap<Version, Digests>,
    /// The file as it was saved, so that an edit keeps its comments.
    #[serde(skip)]
    pub text: String,
}

impl Pins {
    pub fn parse(text: &str, path: &Path) -> Result<Self, Error> {
        let pins: Self = toml_edit::de::from_str(text).map_err(|error| {
            Error::invalid(path, error.span().map(|span| line_at(text, span.start)), error.message())
        })?;
        if pins.releases.is_empty() {
            return Err(Error::invalid(path, None, "it pins no release"));
        }
        if let Some(digest) =
            pins.releases.values().flat_map(Digests::values).find(|digest| !digest.starts_with("sha512-"))
        {
            let line = text.find(digest).map(|offset| line_at(text, offset));
            return Err(Error::invalid(
                path,
                line,
                "a digest starts with `sha512-`, as npm's `dist.integrity` does",
            ));
        }
        Ok(Self { text: text.to_owned(), ..pins })
    }

    pub fn has(&self, release: &Version) -> bool {
        self.releases.contains_key(release)
    }

    /// A pin's digest on this platform.
    pub fn digest(&self, release: &Version) -> Option<&str> {
        self.releases.get(release)?.get(Platform::CURRENT.name()).map(String::as_str)
    }
}
