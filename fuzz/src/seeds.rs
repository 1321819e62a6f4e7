//! Starting inputs, from the recorded fixtures and the stages' samples.

use std::fs;
use std::path::{Path, PathBuf};

use pinspike::{RECORDS, TABLE};
use pinspike_lab::RecordedSessions;
use pinspike_runner::Registration;
use pinspike_spikes_common::deploy::Deployable;
use pinspike_spikes_common::seed::TrustFile;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::value::RawValue;

/// Short inputs run faster, and a mutation is likelier to hit what matters.
const RECORDS_PER_SEED: usize = 12;

/// Writes `seeds` where `cargo fuzz run` looks for the corpus of `target`.
pub fn plant(target: &str, seeds: impl IntoIterator<Item = String>) {
    let corpus = Path::new(env!("CARGO_MANIFEST_DIR")).join("corpus").join(target);
    fs::create_dir_all(&corpus).unwrap();
    for (number, seed) in seeds.into_iter().enumerate() {
        fs::write(corpus.join(format!("seed-{number}")), seed).unwrap();
    }
}

/// The provider's fixtures, of any release, that have the shape `T`. There must be one.
pub fn fixtures<T: DeserializeOwned>(row: &Registration) -> Vec<T> {
    let releases = RECORDS.get_dir(format!("{}/fixtures", row.id())).into_iter().flat_map(|all| all.dirs());
    let files = releases.flat_map(|release| release.files());
    let found: Vec<T> = files.filter_map(|file| serde_json::from_slice(file.contents()).ok()).collect();
    assert!(!found.is_empty(), "a fixture is missing; run `pinspike record {}`", row.id());
    found
}

#[derive(Deserialize)]
struct Recording {
    files: RecordedSessions,
}

/// A path in the config home at which the provider looks for a transcript.
pub fn transcript_path(row: &Registration) -> PathBuf {
    fixtures::<Recording>(row).into_iter().flat_map(|recording| recording.files.0.into_keys()).next().unwrap()
}

/// Every recorded transcript, in pieces.
pub fn transcripts() -> impl Iterator<Item = String> {
    let text = |records: &[Box<RawValue>]| records.iter().flat_map(|record| [record.get(), "\n"]).collect();
    let recordings = TABLE.0.iter().flat_map(fixtures::<Recording>);
    let files = recordings.flat_map(|recording| recording.files.0.into_values());
    files.flat_map(move |records| Vec::from_iter(records.chunks(RECORDS_PER_SEED).map(text)))
}

/// The sample config files whose names end in `extension`.
pub fn configs(extension: &str) -> impl Iterator<Item = String> {
    let of_provider = |row: &Registration| {
        let (parts, folder) = (row.stage.parts(), Path::new("/work"));
        let trust = parts
            .get::<TrustFile>()
            .into_iter()
            .flat_map(|file| (file.spellings)(folder).into_iter().map(|one| (file.name, one.text)));
        let homes = parts.get::<Deployable>().into_iter().flat_map(|part| (part.homes)(folder));
        trust.chain(homes.flat_map(|home| home.files))
    };
    TABLE.0.iter().flat_map(of_provider).filter(move |(name, _)| name.ends_with(extension)).map(|file| file.1)
}
