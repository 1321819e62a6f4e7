//! Findings in words, for a terminal and for Markdown.

use std::collections::BTreeMap;
use std::fmt::Write;

use anstyle::{AnsiColor, Style};
use pinspike_kit::text::{clip, printable};
use pinspike_records::{Effect, Finding};
use semver::Version;

use crate::markup::{code, excerpt_line, prose};
use crate::phrases::{count, some_of};

/// Unless all is asked for, a list has this many lines, besides those that the user's source uses.
const MAX_LINES: usize = 20;
/// Of those lines, one inventory or one topic of behaviours has this many, so that each gets a word in.
const MAX_LINES_ON_A_TOPIC: usize = 3;
const MAX_NAMES: usize = 6;
const MAX_USES: usize = 3;
const MAX_VALUE: usize = 60;

/// Findings that are told in one line, such as the flags that one command lost.
pub struct Line<'a> {
    findings: Vec<&'a Finding>,
    /// Whether nothing is cut short.
    whole: bool,
}

/// The lines to show, and how many findings that can break a host did not fit.
pub fn lines<'a>(findings: &'a [Finding], all: bool) -> (Vec<Line<'a>>, usize) {
    let mut lines: Vec<Line> = Vec::new();
    for finding in findings.iter().filter(|finding| all || finding.breaking) {
        let is_alike = |line: &&mut Line| {
            let first = line.first();
            first.kind.is_some()
                && (first.effect, first.kind, &first.owners, &first.uses)
                    == (finding.effect, finding.kind, &finding.owners, &finding.uses)
        };
        match lines.iter_mut().find(is_alike) {
            Some(line) => line.findings.push(finding),
            None => lines.push(Line { findings: vec![finding], whole: all }),
        }
    }
    lines.sort_by_key(|line| !line.is_used());
    let is_crowded = lines.len() > MAX_LINES;
    let (mut shown, mut on_topic) = (0, BTreeMap::<_, usize>::new());
    let is_left_out = |line: &mut Line<'a>| {
        let first = line.findings[0];
        let topic = if first.kind.is_some() {
            &*first.check
        } else {
            first.check.split('.').next().unwrap_or_default()
        };
        let on_topic = on_topic.entry(topic).or_default();
        let fits =
            all || line.is_used() || (shown < MAX_LINES && (*on_topic < MAX_LINES_ON_A_TOPIC || !is_crowded));
        (shown, *on_topic) = (shown + usize::from(fits), *on_topic + 1);
        !fits
    };
    let left_out = lines.extract_if(.., is_left_out).map(|line| line.findings.len()).sum();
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
            let values = [finding.from.as_deref()?, finding.to.as_deref()?];
            let values = if self.whole { values.map(str::to_owned) } else { where_they_differ(values) };
            Some(values.map(|value| quote(&value)).join(" → "))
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

    /// Where the user's source uses it, and what the CLI now says. Each is `label: text`.
    fn details(&self) -> Vec<String> {
        let Finding { uses, excerpt, .. } = self.first();
        let shown = uses.iter().take(self.limit(MAX_USES));
        let mut lines =
            Vec::from_iter(shown.map(|one| format!("{}:{}: {}", one.path.display(), one.line, one.text)));
        lines.extend((uses.len() > lines.len()).then(|| format!("and {} more", uses.len() - lines.len())));
        let evidence = excerpt
            .iter()
            .filter(|line| self.whole || line.starts_with("screen:") || line.starts_with("stderr:"))
            .take(self.limit(1));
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

/// Two long values without the words that both start and end with, so that the difference shows.
fn where_they_differ(values: [&str; 2]) -> [String; 2] {
    if values.iter().all(|value| value.len() <= MAX_VALUE) {
        return values.map(str::to_owned);
    }
    let words = values.map(|value| Vec::from_iter(value.split(' ')));
    let [from, to] = &words;
    let head = from.iter().zip(to).take_while(|(left, right)| left == right).count();
    let tail = from[head..]
        .iter()
        .rev()
        .zip(to[head..].iter().rev())
        .take_while(|(left, right)| left == right)
        .count();
    // One word stays at each end, to show the place.
    let [head, tail] = [head, tail].map(|count| count.saturating_sub(1));
    let dots = |count| if count > 0 { "…" } else { "" };
    words.map(|words| {
        clip(&format!("{}{}{}", dots(head), words[head..words.len() - tail].join(" "), dots(tail)), MAX_VALUE)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn long_values_are_cut_to_where_they_differ() {
        let same = "word ".repeat(20);
        let [from, to] = ["", "new "].map(|extra| format!("{same}a {extra}b {same}"));
        assert_eq!(where_they_differ([&from, &to]), ["…a b…", "…a new b…"]);
        assert_eq!(where_they_differ(["a b c", "a b d"]), ["a b c", "a b d"]);
    }
}
