//! `releases/<version>.json`: what was measured on one release.

use std::collections::BTreeMap;
use std::path::Path;

use pinspike_contract::Error;
use pinspike_kit::text::clip;
use pinspike_lab::{Inventory, Observation, Outcome};
use pinspike_rig::releases::Platform;
use semver::Version;
use serde::{Deserialize, Serialize};

use crate::CheckInfo;
use crate::format::{Format, parse_json};

/// The recorded values of guarantees and obligations.
pub const HOLDS: &str = "holds";
pub const BROKEN: &str = "broken";
pub const NOT_APPLICABLE: &str = "n/a";

const MAX_EXCERPT: usize = 240;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct ReleaseFile {
    format: Format,
    pub release: Version,
    pub platform: String,
    /// Absent if only an executable given with `--bin` was ever measured.
    pub digest: Option<String>,
    pub checks: BTreeMap<String, Entry>,
    /// Why each check that was tried and has no value has none.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub unmeasured: BTreeMap<String, String>,
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Entry {
    pub value: String,
    /// Short lines, each `label: text`.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub excerpt: Vec<String>,
    /// The fingerprint of the project's `.spike` file that measured it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub steps: Option<String>,
    /// The items that the value stands for, if they were measured in this run.
    #[serde(skip)]
    pub inventory: Option<Inventory>,
}

impl Entry {
    /// What an observation puts on record, if anything.
    pub fn of(seen: &Observation) -> Option<Self> {
        let value = match &seen.outcome {
            Outcome::Value(value) => value,
            Outcome::Holds => HOLDS,
            Outcome::Broken => BROKEN,
            Outcome::Absent => NOT_APPLICABLE,
            Outcome::Unsealed | Outcome::Unmeasured => return None,
        };
        Some(Self {
            value: value.to_owned(),
            excerpt: excerpt(seen),
            steps: None,
            inventory: seen.inventory.clone(),
        })
    }
}

pub fn excerpt(seen: &Observation) -> Vec<String> {
    let one_line = |text: &str| clip(&Vec::from_iter(text.split_whitespace()).join(" "), MAX_EXCERPT);
    seen.notes.iter().map(|note| format!("{}: {}", note.label, one_line(&note.text))).collect()
}

impl ReleaseFile {
    pub fn new(release: Version) -> Self {
        let platform = Platform::CURRENT.to_string();
        Self {
            format: Format,
            release,
            platform,
            digest: None,
            checks: BTreeMap::new(),
            unmeasured: BTreeMap::new(),
        }
    }

    pub fn parse(text: &str, path: &Path) -> Result<Self, Error> {
        let file: Self = parse_json(text, path)?;
        if path.file_stem().is_none_or(|stem| *stem != *file.release.to_string()) {
            return Err(Error::invalid(
                path,
                None,
                format!("it holds release {}, which is not its name", file.release),
            ));
        }
        Ok(file)
    }

    /// The check's value, unless it was measured with other steps.
    pub fn entry(&self, check: &CheckInfo) -> Option<&Entry> {
        self.checks.get(&*check.id).filter(|entry| check.trusts(entry.steps.as_deref()))
    }

    /// Takes in an observation. An excerpt stays while its value does, so recording twice gives the
    /// same bytes; and only a value replaces a value.
    pub fn merge(&mut self, check: &CheckInfo, seen: &Observation) {
        let id = check.id.to_string();
        match Entry::of(seen) {
            Some(entry) if self.entry(check).is_some_and(|old| old.value == entry.value) => {}
            Some(entry) => {
                self.unmeasured.remove(&id);
                self.checks
                    .insert(id, Entry { steps: check.file.as_ref().and(check.steps.clone()), ..entry });
            }
            None if seen.outcome == Outcome::Unmeasured && self.entry(check).is_none() => {
                self.unmeasured.entry(id).or_insert_with(|| excerpt(seen).join("; "));
            }
            None => {}
        }
    }

    /// Forgets every check for which `keep` is false.
    pub fn retain(&mut self, keep: impl Fn(&str) -> bool) {
        self.checks.retain(|id, _| keep(id));
        self.unmeasured.retain(|id, _| keep(id));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn fact(id: &str) -> CheckInfo {
        CheckInfo::sample(id, "fact")
    }

    #[test]
    fn only_a_new_value_changes_an_entry() {
        let mut file = ReleaseFile::new(Version::new(1, 0, 0));
        file.merge(&fact("a"), &Observation::seen("shown").citing("screen", "first\n  run"));
        let first = file.clone();
        assert_eq!(first.checks["a"].excerpt, ["screen: first run"]);

        file.merge(&fact("a"), &Observation::seen("shown").citing("screen", "second run"));
        file.merge(&fact("a"), &Observation::unmeasured("timed out"));
        file.merge(&fact("a"), &Observation::of(Outcome::Unsealed));
        assert_eq!(file, first);

        file.merge(&fact("a"), &Observation::seen("absent"));
        assert_eq!(file.checks["a"], Entry { value: "absent".into(), ..Entry::default() });
    }

    #[test]
    fn a_value_is_trusted_only_with_the_steps_that_measured_it() {
        let own = |steps: &str| CheckInfo {
            steps: Some(steps.into()),
            built_in: false,
            file: Some("a.spike".into()),
            ..fact("a")
        };
        let mut file = ReleaseFile::new(Version::new(1, 0, 0));
        file.merge(&fact("a"), &Observation::seen("yes"));
        assert_eq!(file.entry(&own("first")), None);
        file.merge(&own("first"), &Observation::seen("yes"));
        assert_eq!(
            [own("first"), own("second"), fact("a")].map(|check| file.entry(&check).is_some()),
            [true, false, false]
        );
    }

    #[test]
    fn a_gap_is_explained_until_it_is_filled() {
        let mut file = ReleaseFile::new(Version::new(1, 0, 0));
        file.merge(&fact("a"), &Observation::unmeasured("timed out"));
        assert_eq!(
            (file.entry(&fact("a")).map(|entry| &*entry.value), file.unmeasured["a"].as_str()),
            (None, "reason: timed out")
        );
        file.merge(&fact("a"), &Observation::holds());
        assert_eq!(
            (file.entry(&fact("a")).map(|entry| &*entry.value), file.unmeasured.len()),
            (Some(HOLDS), 0)
        );
    }

    #[test]
    fn a_file_must_be_named_for_its_release() {
        let file = ReleaseFile::new(Version::new(1, 0, 0));
        let parse = |name| ReleaseFile::parse(&serde_json::to_string(&file).unwrap(), Path::new(name));
        assert_eq!(parse("1.0.0.json").unwrap(), file);
        assert!(
            parse("1.0.1.json")
                .unwrap_err()
                .to_string()
                .ends_with("it holds release 1.0.0, which is not its name")
        );
    }

    #[test]
    fn a_check_that_is_forgotten_leaves_neither_value_nor_gap() {
        let mut file = ReleaseFile::new(Version::new(1, 0, 0));
        file.merge(&fact("kept"), &Observation::holds());
        file.merge(&fact("value"), &Observation::holds());
        file.merge(&fact("gap"), &Observation::unmeasured("timed out"));
        file.retain(|id| id == "kept");
        assert_eq!(
            (Vec::from_iter(file.checks.into_keys()), file.unmeasured.len()),
            (vec!["kept".into()], 0)
        );
    }
}
