//! Keeping fixtures in Tier 2 and loading them in Tier 1, with the room's own path taken out.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

use crate::{Lab, Session, SessionStore};

/// Sessions by their path in the config home, without the vendor's prompts.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct RecordedSessions(pub BTreeMap<PathBuf, Vec<Box<RawValue>>>);

impl RecordedSessions {
    /// Each session's path in `home`, with its records.
    pub fn in_home(&self, home: &Path) -> impl Iterator<Item = (PathBuf, Vec<&str>)> {
        self.0.iter().map(move |(name, records)| {
            (home.join(name), records.iter().map(|record| record.get()).collect())
        })
    }
}

impl Lab<'_> {
    /// `[ROOT]` stands for the room's folder, and `[ROOT1]` and so on for the stage's respellings.
    fn root_placeholders(&self) -> Vec<(String, String)> {
        let respelled = self
            .part::<SessionStore>()
            .into_iter()
            .flat_map(|store| (store.respellings)(self.root()))
            .zip(1..);
        let plain = (self.root().to_string_lossy().into_owned(), "[ROOT]".to_owned());
        [plain].into_iter().chain(respelled.map(|(text, number)| (text, format!("[ROOT{number}]")))).collect()
    }

    /// Replaces what differs from one machine or run to the next with named placeholders.
    pub(crate) fn normalise(&self, text: &str) -> String {
        let binary = self
            .setup
            .binary
            .iter()
            .map(|binary| (binary.to_string_lossy().into_owned(), "[BIN]".to_owned()));
        let volatile = binary
            .chain(self.root_placeholders())
            .chain([(self.model().url().to_owned(), "[MODEL]".to_owned())]);
        volatile.fold(text.to_owned(), |text, (real, placeholder)| text.replace(&real, &placeholder))
    }

    /// Sessions as a fixture holds them.
    pub fn recorded(&self, sessions: &[Session]) -> Result<RecordedSessions> {
        let redact = self.part::<SessionStore>()?.redact;
        let redacted = |record: &serde_json::Value| {
            let mut record = record.clone();
            redact(&mut record);
            serde_json::value::to_raw_value(&record)
        };
        let entry = |session: &Session| {
            let records = session.records.iter().map(redacted).collect::<Result<_, _>>()?;
            Ok((session.path.strip_prefix(self.home())?.to_owned(), records))
        };
        sessions.iter().map(entry).collect::<Result<_>>().map(RecordedSessions)
    }

    /// Offers a recording as the fixture `name`. It is stored if this release is a pin that lacks it.
    pub fn keep_fixture(&self, name: &str, fixture: &impl Serialize) -> Result<()> {
        let text = self.normalise(&serde_json::to_string_pretty(fixture)?) + "\n";
        self.answers.borrow_mut().fixtures.insert(name.to_owned(), text);
        Ok(())
    }

    /// The fixtures whose names start with `prefix`, moved into this room. None at all is an error.
    pub fn fixtures<T: DeserializeOwned>(&self, prefix: &str) -> Result<Vec<(String, T)>> {
        let placeholders = self.root_placeholders();
        let load = |(name, text): (&String, &String)| {
            let text = placeholders
                .iter()
                .fold(text.clone(), |text, (real, placeholder)| text.replace(placeholder, real));
            let fixture = serde_json::from_str(&text).with_context(|| {
                format!("the fixture `{name}` is damaged; delete it and run `pinspike record`")
            })?;
            Ok((name.clone(), fixture))
        };
        let found: Vec<_> = self
            .setup
            .fixtures
            .iter()
            .filter(|(name, _)| name.starts_with(prefix))
            .map(load)
            .collect::<Result<_>>()?;
        ensure!(
            !found.is_empty(),
            "no `{prefix}` fixture is on record; `pinspike record` makes it in Tier 2"
        );
        Ok(found)
    }

    /// Whether this release has the fixture. Records made by an earlier pinspike may lack it.
    pub fn has_fixture(&self, name: &str) -> bool {
        self.setup.fixtures.contains_key(name)
    }

    /// The fixture of this name.
    pub fn fixture<T: DeserializeOwned>(&self, name: &str) -> Result<T> {
        Ok(self.fixtures(name)?.swap_remove(0).1)
    }
}
