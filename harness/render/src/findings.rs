//! Findings in words, for a terminal and for Markdown.

use std::fmt::Write;

use anstyle::{AnsiColor, Style};
use pinspike_kit::text::{clip, printable};
use pinspike_records::{Effect, Finding};
use semver::Version;

use crate::markup::{code, excerpt_line, prose};
use crate::phrases::{count, some_of};

/// Unless all is asked for, a list has this many lines, besides those that the user's source uses.
const MAX_LINES: usize = 20;
const MAX_NAMES: usize = 6;
const MAX_USES: usize = 3;

/// Findings that are told in one line, such as the flags that one command lost.
pub struct Line<'a> {
    findings: Vec<&'a Finding>,
    /// Whether nothing is cut short.
    whole: bool,
}

/// The lines to show, and how many findings that can break a host did not fit.
pub fn lines(findings: &[Finding], all: bool) -> (Vec<Line<'_>>, usize) {
    let mut lines: Vec<Line> = Vec::new();
    for finding in findings.iter().filter(|finding| all || finding.breaking) {
        let is_alike = |line: &&mut Line| {
            let first = line.first();
            [first, finding].iter().all(|one| one.kind.is_some() && one.uses.is_empty())
                && (first.effect, first.kind, &first.owners)
                    == (finding.effect, finding.kind, &finding.owners)
        };
        match lines.iter_mut().find(is_alike) {
            Some(line) => line.findings.push(finding),
            None => lines.push(Line { findings: vec![finding], whole: all }),
        }
    }
    lines.sort_by_key(|line| !line.is_used());
    let room =
        if all { usize::MAX } else { MAX_LINES.max(lines.iter().filter(|line| line.is_used()).count()) };
    let left_out = lines.drain(room.min(lines.len())..).map(|line| line.findings.len()).sum();
    (lines, left_out)
}

/// `2 changes that can break you, 14 others`.
pub fn summary(findings: &[Finding]) -> String {
    let breaking = findings.iter().filter(|finding| finding.breaking).count();
    match findings.len() - breaking {
        0 => format!("{} that can break you", count(breaking, "change")),
        others => format!("{} that can break you, {}", count(breaking, "change"), count(others, "other")),
    }
}

impl Line<'_> {
    fn first(&self) -> &Finding {
        self.findings[0]
    }

    pub fn is_used(&self) -> bool {
        !self.first().uses.is_empty()
    }

    fn limit(&self, most: usize) -> usize {
        if self.whole { usize::MAX } else { most }
    }

    /// What changed. `quote` marks the CLI's own words, and `plain` all others.
    fn what(&self, quote: fn(&str) -> String, plain: fn(&str) -> String) -> String {
        let change = |finding: &Finding| {
            let value = |value: &Option<String>| Some(quote(&clip(value.as_ref()?, self.limit(100))));
            Some(format!("{} → {}", value(&finding.from)?, value(&finding.to)?))
        };
        let first = self.first();
        let Some(kind) = first.kind else {
            return format!("{}  {}", plain(&first.name), change(first).unwrap_or_default());
        };
        let name = |finding: &&Finding| {
            quote(&finding.name) + &change(finding).map(|change| format!(" ({change})")).unwrap_or_default()
        };
        let (owners, kind) = (some_of(first.owners.iter(), self.limit(2)), kind.to_string());
        let noun = kind.rsplit(' ').next().unwrap_or_default();
        let plural = if self.findings.len() > 1 { "s" } else { "" };
        format!(
            "{} {noun}{plural} {}",
            plain(&owners),
            some_of(self.findings.iter().map(name), self.limit(MAX_NAMES))
        )
    }

    /// When, if the records say more than that it was between `ends`.
    fn when(&self, ends: Option<[&Version; 2]>) -> String {
        let first = self.first();
        let is_news = |[last, next]: &[Version; 2]| {
            ends.is_some_and(|ends| ends != [last, next])
                && self.findings.iter().all(|one| one.between == first.between)
        };
        match (first.between.as_ref().filter(|between| is_news(between)), &first.since) {
            (Some(_), Some(release)) => format!(", in {release}"),
            (Some([last, next]), None) => format!(", between {last} and {next}"),
            (None, _) => String::new(),
        }
    }

    /// Where the user's source uses it or, failing that, a line of evidence. Each is `label: text`.
    fn details(&self) -> Vec<String> {
        let Finding { uses, excerpt, .. } = self.first();
        let shown = uses.iter().take(self.limit(MAX_USES));
        let mut lines =
            Vec::from_iter(shown.map(|one| format!("{}:{}: {}", one.path.display(), one.line, one.text)));
        lines.extend((uses.len() > lines.len()).then(|| format!("and {} more", uses.len() - lines.len())));
        let evidence = excerpt.iter().filter(|line| !line.starts_with("control:")).take(self.limit(1));
        lines.extend(evidence.map(|line| clip(line, self.limit(110))));
        lines.extend(
            (self.whole && self.first().kind.is_none()).then(|| format!("check: {}", self.first().check)),
        );
        lines
    }

    /// With no colour, and on one line.
    pub fn plain(&self) -> String {
        format!("{} {}", self.first().effect, self.what(str::to_owned, str::to_owned))
    }

    pub fn for_terminal(&self, ends: [&Version; 2]) -> String {
        let effect = self.first().effect;
        let colour = match effect {
            Effect::Removed | Effect::Required => AnsiColor::Red.on_default().bold(),
            Effect::Changed | Effect::Sent => AnsiColor::Yellow.on_default().bold(),
            Effect::Added | Effect::Eased => Style::new().dimmed(),
        };
        let mut text = self.what(str::to_owned, str::to_owned) + &self.when(Some(ends));
        self.details().iter().for_each(|line| _ = write!(text, "\n{:9}{line}", ""));
        format!("{colour}{:8}{colour:#} {}\n", effect.to_string(), printable(&text))
    }

    /// On one line, with no evidence.
    pub fn markdown(&self, ends: Option<[&Version; 2]>) -> String {
        format!("**{}** {}{}", self.first().effect, self.what(code, prose), self.when(ends))
    }

    pub fn markdown_item(&self, ends: [&Version; 2]) -> String {
        let details = self.details().into_iter().map(|line| format!("  - {}\n", excerpt_line(&line)));
        format!("- {}\n{}", self.markdown(Some(ends)), String::from_iter(details))
    }
}
