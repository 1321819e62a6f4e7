//! Short phrases that several outputs share.

use std::collections::{BTreeMap, BTreeSet};

use pinspike_records::{Run, Verdict};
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

/// What came and went between two values of an inventory: `+new -old`.
pub fn came_and_went(from: &str, to: &str) -> String {
    let [from, to] = [from, to].map(|value| BTreeSet::from_iter(value.split_whitespace()));
    let came = to.difference(&from).map(|word| format!("+{word}"));
    Vec::from_iter(came.chain(from.difference(&to).map(|word| format!("-{word}")))).join(" ")
}

/// A change of value in one line.
pub fn change(from: &str, to: &str, inventory: bool) -> String {
    if inventory { came_and_went(from, to) } else { format!("{from} → {to}") }
}

/// A value short enough for a table.
pub fn brief(value: &str, inventory: bool) -> String {
    if inventory { format!("{} entries", value.split_whitespace().count()) } else { value.to_owned() }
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
