//! No file makes a meter panic or loop, and its shortcuts through the usual layout change no total.
#![no_main]

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use pinspike::TABLE;
use pinspike_contract::Meter;
use pinspike_fuzz::seeds;
use serde_json::Value;

static PATHS: LazyLock<Vec<PathBuf>> = LazyLock::new(|| TABLE.0.iter().map(seeds::transcript_path).collect());

libfuzzer_sys::fuzz_target!(init: seeds::plant("usage", seeds::transcripts()), |input: &[u8]| {
    for (row, path) in TABLE.0.iter().zip(&*PATHS) {
        row.provider.meter().into_iter().for_each(|meter| check(meter, path, input));
    }
});

fn check(meter: &dyn Meter, path: &Path, input: &[u8]) {
    let home = tempfile::tempdir().unwrap();
    let file = home.path().join(path);
    fs::create_dir_all(file.parent().unwrap()).unwrap();
    let usage = |content: &[u8]| {
        fs::write(&file, content).unwrap();
        meter.usage(home.path(), None).ok()
    };
    usage(input);

    let lines = input.split(|byte| *byte == b'\n');
    let records: Vec<Value> = lines.filter_map(|line| serde_json::from_slice(line).ok()).collect();
    let compact: String = records.iter().map(|record| format!("{record}\n")).collect();
    let spaced: String =
        records.iter().map(|record| format!("{record:#}").replace('\n', "") + "\r\n").collect();
    assert_eq!(usage(compact.as_bytes()), usage(spaced.as_bytes()));
}
