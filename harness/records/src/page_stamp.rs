//! The last line of compat.md, which ties the page to the values that it shows.
//!
//! A page is stale once it or those values change. It is not compared with a fresh rendering, or a
//! pinspike that words anything otherwise would fail every project's gate.

use sha2::{Digest, Sha256};

const START: &str = "<!-- values and page: ";

fn lines(page: &str) -> std::str::Lines<'_> {
    // By lines, since git may have checked it out with CRLF.
    page.trim_start_matches('\u{feff}').trim_end().lines()
}

pub fn stamped(page: &str, values: &str) -> String {
    let digest = lines(page)
        .fold(Sha256::new_with_prefix(values), |digest, line| digest.chain_update("\n").chain_update(line));
    let digest = String::from_iter(digest.finalize()[..8].iter().map(|byte| format!("{byte:02x}")));
    format!("{}\n\n{START}{digest} -->\n", page.trim_end())
}

/// A page from before there were stamps cannot be judged, and passes.
pub fn is_current(page: &str, values: &str) -> bool {
    page.rfind(START).is_none_or(|stamp| is_same(page, &stamped(&page[..stamp], values)))
}

pub fn is_same(page: &str, other: &str) -> bool {
    lines(page).eq(lines(other))
}
