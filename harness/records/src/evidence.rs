//! Which run a folder of evidence is from.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use semver::Version;

/// Written last, so a run that was interrupted has none.
const VALUES: &str = "values.json";

/// The name of a release's folder of evidence.
pub fn evidence_name(provider: &str, release: &Version) -> String {
    format!("{provider}-{release}")
}

/// The finished runs in one release's folder of evidence, newest first, with the values that each gave.
pub struct EvidenceIndex(Vec<(PathBuf, BTreeMap<String, String>)>);

impl EvidenceIndex {
    /// Notes the values that a run on a checked download gave.
    pub fn note(folder: &Path, values: &BTreeMap<&str, String>) {
        let _ = fs::write(folder.join(VALUES), serde_json::json!(values).to_string());
    }

    pub fn read(release_folder: &Path) -> Self {
        let run = |folder: PathBuf| {
            let file = folder.join(VALUES);
            Some((
                file.metadata().ok()?.modified().ok()?,
                (folder, serde_json::from_slice(&fs::read(file).ok()?).ok()?),
            ))
        };
        let mut runs = Vec::from_iter(
            release_folder.read_dir().into_iter().flatten().flatten().filter_map(|entry| run(entry.path())),
        );
        runs.sort_by_key(|(time, _)| std::cmp::Reverse(*time));
        Self(runs.into_iter().map(|(_, run)| run).collect())
    }

    /// The folder of a run in which the check had this value.
    pub fn showing(&self, check: &str, value: &str) -> Option<&Path> {
        let shows = |values: &BTreeMap<String, String>| values.get(check).is_some_and(|given| given == value);
        self.0.iter().find(|(_, values)| shows(values)).map(|(folder, _)| folder.as_path())
    }
}
