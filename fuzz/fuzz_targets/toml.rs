//! An edit to any TOML file succeeds, changes nothing else, and loses no text.
#![no_main]

use std::path::Path;

use pinspike_fuzz::{edit, seeds};
use pinspike_kit::edit::toml::TomlFile;

libfuzzer_sys::fuzz_target!(init: seeds::plant("toml", edit::seeds(seeds::configs(".toml"))), |input: &[u8]| {
    edit::check(input, |text| TomlFile::parse(Path::new("file"), text.into()).ok(), TomlFile::text);
});
