//! `compat.md`: one CLI's record, for people. The layout is in the template beside this file.

use std::collections::BTreeMap;

use minijinja::value::Serde;
use minijinja::{Environment, context};
use pinspike_contract::{RecipeStep, Result};
use pinspike_lab::Kind;
use pinspike_records::{BROKEN, CheckInfo, Diff, Record};
use semver::Version;
use serde::Serialize;

use crate::diff::findings_markdown;
use crate::findings::{lines, summary};
use crate::markup::{code, excerpt_line, prose};
use crate::phrases::{between, brief};

#[derive(Serialize)]
struct Check<'a> {
    #[serde(flatten)]
    info: &'a CheckInfo,
    link: String,
    spans: Vec<Span<'a>>,
    /// Its value on each pin.
    on_pins: Vec<Option<&'a str>>,
    pins_differ: bool,
    was_broken: bool,
    /// The releases with no value, by the reason if one is on record.
    gaps: Vec<(Option<&'a String>, Vec<&'a Version>)>,
}

#[derive(Serialize)]
struct Span<'a> {
    first: &'a Version,
    releases: String,
    value: String,
    /// For an inventory, what changed since the span before, as Markdown.
    changes: Vec<String>,
    excerpt: &'a [String],
    belies_belief: bool,
}

pub fn compat(record: &Record) -> Result<String> {
    let checks: Vec<_> = record.shown().map(|info| describe(record, info)).collect::<Result<_>>()?;
    let pins = Vec::from_iter(record.pins.releases.keys());
    let steps: Vec<_> =
        pins.windows(2).rev().map(|pair| step_between(record, [pair[0], pair[1]])).collect::<Result<_>>()?;
    let mut timeline = BTreeMap::<_, Vec<_>>::new();
    // Worth its space only when there is more on record than the pins.
    if record.releases.keys().any(|release| !record.pins.has(release)) {
        for check in checks.iter().filter(|check| !check.info.inventory) {
            for span in check.spans.iter().skip(1) {
                timeline.entry(span.first).or_default().push(format!(
                    "{}: {}",
                    check.link,
                    code(&span.value)
                ));
            }
        }
    }
    let recipes = record
        .about
        .recipes
        .iter()
        .map(|(name, recipe)| (name, Vec::from_iter(recipe.steps.iter().map(step))));
    let skipped = record.published.available.iter().filter(|release| !record.releases.contains_key(release));
    let page = context! {
        id => record.id(),
        title => record.about.title.as_str(),
        pins => Serde(&pins),
        steps => Serde(&steps),
        releases => record.releases.len(),
        range => record.releases.keys().next().zip(record.releases.keys().next_back()).map(|(first, last)| between(first, last)),
        platform => record.releases.values().next().map(|file| file.platform.as_str()),
        checks => Serde(&checks),
        timeline => Serde(Vec::from_iter(timeline.iter().rev())),
        recipes => Serde(Vec::from_iter(recipes)),
        not_measured => Serde(&record.about.not_measured),
        unpackaged => Serde(&record.published.unpackaged),
        skipped => Serde(Vec::from_iter(skipped)),
    };
    let mut templates = Environment::new();
    templates.add_filter("code", |text: &str| code(text));
    templates.add_filter("prose", |text: &str| prose(text));
    templates.add_filter("excerpt", |line: &str| excerpt_line(line));
    templates.add_filter("cell", |text: &str| text.replace('|', "\\|"));
    Ok(templates.render_str(include_str!("compat.md.jinja"), page).expect("the template is valid"))
}

/// The two pins, a summary of what changed between them, and the list.
fn step_between<'a>(record: &Record, pins: [&'a Version; 2]) -> Result<([&'a Version; 2], String, String)> {
    let on_both = record.shown().filter(|check| check.kind != Kind::Obligation).filter_map(|check| {
        let [from, to] = pins.map(|pin| record.entry(pin, check).cloned());
        Some((check, [Ok(from?), Ok(to?)]))
    });
    let diff = Diff::new(record, pins, on_both)?;
    Ok((pins, summary(&diff.findings), findings_markdown(&diff, false)))
}

fn describe<'a>(record: &'a Record, info: &'a CheckInfo) -> Result<Check<'a>> {
    let (mut spans, mut previous) = (Vec::new(), None);
    for span in record.spans(info) {
        let mut changes = Vec::new();
        if let Some(previous) = previous.replace(span.entry).filter(|_| info.inventory) {
            let findings = record.findings(info, previous, span.entry)?;
            changes.push(summary(&findings));
            changes.extend(lines(&findings, false).0.iter().map(|line| line.markdown(None)));
        }
        spans.push(Span {
            first: span.first,
            releases: between(span.first, span.last),
            value: brief(&span.entry.value, info.inventory),
            changes,
            excerpt: &span.entry.excerpt,
            belies_belief: info.belief.as_ref().is_some_and(|belief| belief.value != span.entry.value),
        });
    }
    let on_pins =
        Vec::from_iter(record.pins.releases.keys().map(|pin| Some(record.entry(pin, info)?.value.as_str())));
    let mut gaps = BTreeMap::<_, Vec<_>>::new();
    for (release, file) in record.releases.iter().filter(|(_, file)| file.entry(info).is_none()) {
        gaps.entry(file.unmeasured.get(&*info.id)).or_default().push(release);
    }
    gaps.retain(|reason, releases| reason.is_some() || releases.len() < record.releases.len());
    Ok(Check {
        info,
        link: format!("[`{}`](#{})", info.id, info.id.replace('.', "")),
        pins_differ: Vec::from_iter(on_pins.iter().flatten()).windows(2).any(|pair| pair[0] != pair[1]),
        was_broken: info.kind != Kind::Fact && spans.iter().any(|span| span.value == BROKEN),
        spans,
        on_pins,
        gaps: gaps.into_iter().collect(),
    })
}

fn step(step: &RecipeStep) -> String {
    match step {
        RecipeStep::Keys(keys) => {
            format!("send {}", code(&keys.escape_default().to_string().replace("\\u{1b}", "\\e")))
        }
        RecipeStep::PauseMs(pause) => format!("pause {pause} ms"),
        RecipeStep::UntilShown(text) => format!("wait for {} on the screen", code(text)),
        RecipeStep::UntilGone(text) => format!("wait until {} is off the screen", code(text)),
    }
}
