//! An edit to any JSON file succeeds, changes nothing else, and loses no text.
#![no_main]

use std::path::Path;

use pinspike_fuzz::{edit, seeds};
use pinspike_kit::edit::json::JsonFile;

libfuzzer_sys::fuzz_target!(init: seeds::plant("json", edit::seeds(seeds::configs(".json"))), |input: &[u8]| {
    edit::check(input, |text| JsonFile::parse(Path::new("file"), text.into()).ok(), JsonFile::text);
});
