//! What `list` prints.

use std::fmt::Write;

use pinspike_kit::text::printable;
use semver::Version;

use crate::markup::{code, head, prose, row};
use crate::phrases::{BOLD, list};
use pinspike_records::Listed;

pub fn listing(providers: &[Listed]) -> String {
    let mut text = String::new();
    for provider in providers {
        let _ = writeln!(text, "{BOLD}{}{BOLD:#} ({})", provider.id, provider.title);
        for (label, releases) in release_lists(provider) {
            let _ = writeln!(text, "  {:11} {}", format!("{label}:"), list(releases));
        }
        let width = provider.checks.iter().map(|check| check.id.len()).max().unwrap_or(0);
        for check in &provider.checks {
            let _ = writeln!(
                text,
                "  {:11} {:width$}  {}",
                check.kind.to_string(),
                check.id,
                printable(&check.question)
            );
        }
        text.push('\n');
    }
    text
}

pub fn listing_markdown(providers: &[Listed]) -> String {
    let mut text = String::new();
    for provider in providers {
        let _ = writeln!(text, "## {} ({})\n", provider.title, code(&provider.id));
        for (label, releases) in release_lists(provider) {
            let _ = writeln!(text, "- {label}: {}", list(releases));
        }
        let _ = write!(text, "\n{}", head(&["check", "kind", "question"]));
        text.extend(
            provider
                .checks
                .iter()
                .map(|check| row([code(&check.id), check.kind.to_string(), prose(&check.question)])),
        );
        text.push('\n');
    }
    text
}

fn release_lists(provider: &Listed) -> impl Iterator<Item = (&str, &Vec<Version>)> {
    [("pins", &provider.pins), ("on record", &provider.releases)]
        .into_iter()
        .chain(provider.published.iter().map(|all| ("published", all)))
}
