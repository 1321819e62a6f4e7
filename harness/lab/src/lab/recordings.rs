//! Keeping fixtures in Tier 2 and loading them in Tier 1, with the room's own path taken out.

use anyhow::{Context, Result, ensure};
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::fixture::RecordedFiles;
use crate::{Lab, RawTranscript};

impl Lab<'_> {
    /// `[ROOT]` stands for the room's folder, and `[ROOT1]` and so on for the stage's respellings.
    fn root_placeholders(&self) -> Vec<(String, String)> {
        let respelled = self.stage.respellings(self.root()).into_iter().zip(1..);
        let plain = (self.root().to_string_lossy().into_owned(), "[ROOT]".to_owned());
        [plain].into_iter().chain(respelled.map(|(text, number)| (text, format!("[ROOT{number}]")))).collect()
    }

    /// Replaces what differs from one machine or run to the next with named placeholders.
    pub(super) fn normalise(&self, text: &str) -> String {
        let binary = self
            .setup
            .binary
            .iter()
            .map(|binary| (binary.to_string_lossy().into_owned(), "[BIN]".to_owned()));
        let volatile = binary
            .chain(self.root_placeholders())
            .chain([(self.model.url().to_owned(), "[MODEL]".to_owned())]);
        volatile.fold(text.to_owned(), |text, (real, placeholder)| text.replace(&real, &placeholder))
    }

    /// Transcripts as a fixture holds them, without the vendor's prompts.
    pub fn recorded_files(&self, transcripts: &[RawTranscript]) -> Result<RecordedFiles> {
        let redacted = |record: &serde_json::Value| {
            let mut record = record.clone();
            self.stage.redact(&mut record);
            serde_json::value::to_raw_value(&record)
        };
        let file = |transcript: &RawTranscript| {
            let records = transcript.records.iter().map(redacted).collect::<Result<_, _>>()?;
            Ok((transcript.path.strip_prefix(&self.home)?.to_owned(), records))
        };
        transcripts.iter().map(file).collect::<Result<_>>().map(RecordedFiles)
    }

    /// Offers a recording as the fixture `name`. It is stored if this release is a pin that lacks it.
    pub fn keep_fixture(&self, name: &str, fixture: &impl Serialize) -> Result<()> {
        let text = self.normalise(&serde_json::to_string_pretty(fixture)?) + "\n";
        self.sheet.borrow_mut().findings.fixtures.insert(name.to_owned(), text);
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

    /// The fixture of this name.
    pub fn fixture<T: DeserializeOwned>(&self, name: &str) -> Result<T> {
        Ok(self.fixtures(name)?.swap_remove(0).1)
    }
}
