//! `report`: the records as one HTML page that needs no network.
//!
//! The template escapes all that it prints, and the script sets only `textContent`, so text from a
//! screen or a transcript stays text.

mod replays;

use std::path::Path;

use minijinja::value::Serde;
use pinspike_lab::Kind;
use semver::Version;
use serde::Serialize;

use self::replays::{Replay, Replays};
use crate::findings::lines;
use crate::phrases::{between, brief, rerun};
use pinspike_records::{BROKEN, CheckInfo, Entry, NOT_APPLICABLE, Record};

/// A provider's record, with the checks and releases to show of it.
pub struct Sheet {
    pub record: Record,
    pub checks: Vec<CheckInfo>,
    pub releases: Vec<Version>,
}

#[derive(Serialize)]
struct Page<'a> {
    providers: Vec<Grid<'a>>,
    /// What the script shows for each cell, by the cell's number.
    details: Vec<Detail<'a>>,
    /// The distinct lines of all the replays.
    lines: Vec<String>,
    style: &'static str,
    script: &'static str,
}

#[derive(Serialize)]
struct Grid<'a> {
    title: &'a str,
    columns: Vec<Column<'a>>,
    rows: Vec<Row>,
    changing: usize,
    not_measured: &'a [String],
}

#[derive(Serialize)]
struct Column<'a> {
    release: &'a Version,
    pinned: bool,
}

#[derive(Serialize)]
struct Row {
    id: String,
    kind: Kind,
    question: String,
    changes: bool,
    inventory: bool,
    cells: Vec<Cell>,
}

/// Neighbouring releases with one value.
#[derive(Serialize)]
struct Cell {
    width: usize,
    label: String,
    tone: String,
    detail: usize,
}

#[derive(Serialize)]
struct Detail<'a> {
    check: String,
    question: String,
    why: String,
    releases: String,
    value: Option<&'a str>,
    /// Label and text.
    facts: Vec<(String, String)>,
    replays: Vec<Replay>,
}

pub fn report(sheets: &[Sheet], artifacts: &Path) -> String {
    let (mut details, mut replays) = (Vec::new(), Replays::new(artifacts));
    let providers = sheets.iter().map(|sheet| grid(sheet, &mut details, &mut replays)).collect();
    let page = Page {
        providers,
        details,
        lines: replays.into_lines(),
        style: include_str!("report.css"),
        script: include_str!("report.js"),
    };
    minijinja::Environment::new()
        .render_named_str("report.html", include_str!("report.html"), Serde(&page))
        .expect("the template is valid")
}

fn grid<'a>(sheet: &'a Sheet, details: &mut Vec<Detail<'a>>, replays: &mut Replays) -> Grid<'a> {
    let Sheet { record, checks, releases } = sheet;
    let mut rows: Vec<_> = checks.iter().map(|check| row(sheet, check, details, replays)).collect();
    rows.sort_by_key(|row| (!row.changes, row.inventory));
    Grid {
        title: &record.about.title,
        columns: releases
            .iter()
            .map(|release| Column { release, pinned: record.pins.has(release) })
            .collect(),
        changing: rows.iter().filter(|row| row.changes).count(),
        rows,
        not_measured: &record.about.not_measured,
    }
}

fn row<'a>(sheet: &'a Sheet, check: &CheckInfo, details: &mut Vec<Detail<'a>>, replays: &mut Replays) -> Row {
    let record = &sheet.record;
    let value = |release: &Version| record.entry(release, check).map(|entry| entry.value.as_str());
    let spans: Vec<_> = sheet.releases.chunk_by(|left, right| value(left) == value(right)).collect();
    let (mut distinct, mut cells, mut previous) = (Vec::new(), Vec::new(), None);
    for (index, span) in spans.iter().enumerate() {
        let (first, last) = (&span[0], &span[span.len() - 1]);
        let shown = value(first);
        if let Some(new) = shown.filter(|value| !distinct.contains(value)) {
            distinct.push(new);
        }
        let tone = match shown {
            None | Some(NOT_APPLICABLE) => "none".to_owned(),
            Some(BROKEN) if check.kind != Kind::Fact => "broken".to_owned(),
            _ if spans.len() == 1 => "steady".to_owned(),
            Some(value) => {
                format!("tone-{}", distinct.iter().position(|known| *known == value).unwrap_or(0) % 5)
            }
        };
        let label = shown.map_or("not measured".to_owned(), |value| brief(value, check.inventory));
        cells.push(Cell { width: span.len(), label, tone, detail: details.len() });

        // A whole history's recordings would swamp the page, so it keeps the pins' and each boundary's.
        let at_boundary = |release: &Version| {
            (release == first && index > 0) || (release == last && index + 1 < spans.len())
        };
        let worth_replaying =
            span.iter().filter(|release| record.pins.has(release) || at_boundary(release) || span.len() == 1);
        details.push(Detail {
            check: check.id.to_string(),
            question: check.question.clone(),
            why: check.why.clone(),
            releases: between(first, last),
            value: shown,
            facts: facts(record, check, span, previous),
            replays: worth_replaying
                .flat_map(|release| replays.of(record.id(), release, &check.id, shown.unwrap_or_default()))
                .collect(),
        });
        previous = record.entry(first, check).or(previous);
    }
    Row {
        id: check.id.to_string(),
        kind: check.kind,
        question: check.question.clone(),
        changes: distinct.len() > 1,
        inventory: check.inventory,
        cells,
    }
}

fn facts(
    record: &Record,
    check: &CheckInfo,
    span: &[Version],
    previous: Option<&Entry>,
) -> Vec<(String, String)> {
    let witness = span.iter().rfind(|release| record.pins.has(release)).unwrap_or(&span[0]);
    let entry = record.entry(witness, check);
    let mut facts = Vec::new();
    let mut add = |label: &str, text: String| facts.push((label.to_owned(), text));
    match previous.zip(entry) {
        Some((previous, entry)) if check.inventory => {
            let findings = record.findings(check, previous, entry).unwrap_or_default();
            lines(&findings, true).0.iter().for_each(|line| add("change", line.plain()));
        }
        Some((previous, _)) => add("before", previous.value.clone()),
        None => {}
    }
    let gap = record.releases.get(witness).and_then(|file| file.unmeasured.get(&*check.id));
    for line in entry.iter().flat_map(|entry| &entry.excerpt).chain(gap) {
        let (label, text) = line.split_once(": ").unwrap_or(("seen", line));
        add(label, text.to_owned());
    }
    if let Some(belief) =
        check.belief.as_ref().filter(|belief| entry.is_some_and(|entry| entry.value != belief.value))
    {
        add("commonly believed", belief.text.to_owned());
    }
    check.relied_on.iter().for_each(|source| add("relied on by", source.to_owned()));
    add("run it", rerun(record.id(), Some(witness), &check.id));
    facts
}
