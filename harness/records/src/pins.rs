//! `pins.toml`: the releases that the gate runs, each locked by its package's digest per platform.

use std::collections::BTreeMap;
use std::path::Path;

use pinspike_contract::Error;
use pinspike_kit::edit::toml::TomlFile;
use pinspike_kit::mistakes::toml_error;
use pinspike_kit::text::line_at;
use pinspike_rig::releases::Platform;
use semver::Version;
use serde::Deserialize;

use crate::format::Format;

/// Digests by platform.
pub type Digests = BTreeMap<String, String>;

#[derive(Debug, Clone, Default, Deserialize)]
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
        let pins: Self = toml_edit::de::from_str(text)
            .map_err(|error| toml_error(path, text, error.message(), error.span()))?;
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

    /// The pins of a new project, which relies on `checks`.
    pub fn text_for<'a>(
        checks: impl Iterator<Item = &'a str>,
        releases: &BTreeMap<Version, Digests>,
    ) -> String {
        let mut text = format!(
            "format = {}\n\n# The gate runs these checks and your own .spike files. `pinspike list --all` shows the rest.\nchecks = [\n",
            u32::from(Format)
        );
        text.extend(checks.map(|id| format!("  \"{id}\",\n")));
        text += "]\n\n# The releases that the gate runs, each locked by its package's digest. `pinspike repin` adds one.";
        for (release, digests) in releases {
            text += &format!("\n[pins.\"{release}\"]\n");
            text.extend(
                digests
                    .iter()
                    .map(|(platform, digest)| format!("{platform} = {}\n", toml_edit::Value::from(digest))),
            );
        }
        text
    }

    /// These pins with one added and perhaps one removed, and every other byte of the file at `path` as it was.
    pub fn with(
        &self,
        path: &Path,
        release: &Version,
        digests: &Digests,
        replace: Option<&Version>,
    ) -> Result<Self, Error> {
        let mut file = TomlFile::parse(path, self.text.clone())?;
        // A digest that is already on record is the lock, and the registry does not get to change it.
        let mut locked = digests.clone();
        locked.extend(self.releases.get(release).cloned().unwrap_or_default());
        if self.releases.get(release) != Some(&locked) {
            file.set(&["pins", &release.to_string()], &serde_json::json!(locked))?;
        }
        if let Some(old) = replace {
            file.remove(&["pins", &old.to_string()])?;
        }
        Self::parse(file.text(), path)
    }

    pub fn has(&self, release: &Version) -> bool {
        self.releases.contains_key(release)
    }

    /// A pin's digest on this platform.
    pub fn digest(&self, release: &Version) -> Option<&str> {
        self.releases.get(release)?.get(Platform::CURRENT.name()).map(String::as_str)
    }
}
