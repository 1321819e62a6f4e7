//! No file makes a reader panic, and a follower sees what one read does.
#![no_main]

use std::fs;

use pinspike::TABLE;
use pinspike_contract::{Event, Provider};
use pinspike_fuzz::seeds;

libfuzzer_sys::fuzz_target!(init: seeds::plant("transcript", seeds::transcripts()), |input: &[u8]| {
    TABLE.0.iter().for_each(|row| check(row.provider, input));
});

fn check(provider: &dyn Provider, input: &[u8]) {
    let file = tempfile::NamedTempFile::new().unwrap();
    fs::write(&file, &input[..input.len() / 2]).unwrap();
    let start = provider.read(file.path(), 0);
    fs::write(&file, input).unwrap();
    let (Ok(whole), Ok(start)) = (provider.read(file.path(), 0), start) else { return };
    // A last line that is whole JSON is given, and no CLI goes on to spoil one.
    if !provider.describe().capabilities.follow || !input[..start.offset as usize].ends_with(b"\n") {
        return;
    }
    let rest = provider.read(file.path(), start.offset).unwrap();
    // A call comes again when its output arrives.
    let prose = |events: Vec<Event>| events.into_iter().filter(|event| !matches!(event, Event::Tool { .. }));
    assert!(prose(start.events).chain(prose(rest.events)).eq(prose(whole.events)));
    assert_eq!(
        (rest.session, rest.state, rest.offset, start.skipped + rest.skipped),
        (whole.session, whole.state, whole.offset, whole.skipped)
    );
}
