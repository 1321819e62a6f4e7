//! No text makes the reader of `.spike` files panic, and a file means the same with a BOM and CRLF.
#![no_main]

use std::path::Path;

use pinspike::TABLE;
use pinspike_fuzz::seeds;
use pinspike_lab::spike_file::SpikeFile;

libfuzzer_sys::fuzz_target!(init: plant(), |input: &[u8]| {
    let Ok(text) = str::from_utf8(input) else { return };
    let read = |text: String| SpikeFile::parse(Path::new("a.spike"), text).ok().map(|file| file.fingerprint());
    let clean = read(text.to_owned());
    if !text.contains(['\r', '\u{feff}']) {
        assert_eq!(clean, read(format!("\u{feff}{}", text.replace('\n', "\r\n"))));
    }
});

fn plant() {
    let files = TABLE.0.iter().flat_map(|row| row.files.dirs()).flat_map(|topic| topic.files());
    seeds::plant("spike", files.filter_map(|file| file.contents_utf8()).map(str::to_owned));
}
