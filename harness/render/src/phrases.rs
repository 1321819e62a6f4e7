//! Short phrases that several outputs share.

use std::collections::BTreeMap;

use pinspike_lab::Inventory;
use pinspike_records::{NOT_APPLICABLE, Run, Verdict};
use pinspike_rig::room::Isolation;
use semver::Version;

pub const BOLD: anstyle::Style = anstyle::Style::new().bold();

/// How many verdicts have each status, worst first: `1 changed, 40 ok`.
pub fn tally(verdicts: &[Verdict]) -> String {
    let mut counts = BTreeMap::new();
    verdicts.iter().for_each(|verdict| *counts.entry(verdict.status).or_insert(0) += 1);
    let parts: Vec<_> = counts.iter().rev().map(|(status, count)| format!("{count} {status}")).collect();
    if parts.is_empty() { "nothing to run".to_owned() } else { parts.join(", ") }
}

pub fn isolation(run: &Run) -> &'static str {
    match run.isolation {
        Some(Isolation::Sealed) => " (sealed rooms)",
        Some(Isolation::Unsealed) => " (unsealed rooms)",
        None => "",
    }
}

/// A value short enough for a table.
pub fn brief(value: &str, inventory: bool) -> String {
    match value.split_once(", ").filter(|_| Inventory::digest_in(value).is_some()) {
        Some((size, _)) => size.to_owned(),
        None if inventory && value != NOT_APPLICABLE => {
            format!("{} entries", value.split_whitespace().count())
        }
        None => value.to_owned(),
    }
}

pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// A list of at most `most` items, and how many more there are.
pub fn some_of(items: impl ExactSizeIterator<Item = impl ToString>, most: usize) -> String {
    let more = items.len().saturating_sub(most);
    list(items.take(most)) + &if more > 0 { format!(" and {more} more") } else { String::new() }
}

/// The command that runs one check again.
pub fn rerun(provider: &str, release: Option<&Version>, check: &str) -> String {
    let release = release.map(|release| format!("@{release}")).unwrap_or_default();
    format!("pinspike check {provider}{release} --only {check}")
}

pub fn list(items: impl IntoIterator<Item = impl ToString>) -> String {
    Vec::from_iter(items.into_iter().map(|item| item.to_string())).join(", ")
}

pub fn between(first: &Version, last: &Version) -> String {
    if first == last { first.to_string() } else { format!("{first} to {last}") }
}
