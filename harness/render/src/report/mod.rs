//! `report`: the records as one HTML page that needs no network.
//!
//! The page holds the records as JSON, and its script makes only text nodes of them, so text from a
//! screen or a transcript stays text.

mod recordings;
mod rows;
mod texts;

use std::path::Path;

use minijinja::value::Serde;
use pinspike_contract::Result;
use pinspike_records::{CheckInfo, FindingOrder, History, Record};
use semver::Version;
use serde::Serialize;

use self::recordings::{Recording, Recordings};
use self::rows::{Row, Rows};
use self::texts::Texts;

/// The script's modules, each after those that it imports. They share one scope in the page.
const MODULES: [&str; 9] = [
    include_str!("page/dom.js"),
    include_str!("page/data.js"),
    include_str!("page/address.js"),
    include_str!("page/compose.js"),
    include_str!("page/comparison.js"),
    include_str!("page/grid.js"),
    include_str!("page/player.js"),
    include_str!("page/evidence.js"),
    include_str!("page/report.js"),
];

/// A provider's record, with the checks and releases to show of it.
pub struct Sheet {
    pub record: Record,
    pub checks: Vec<CheckInfo>,
    pub releases: Vec<Version>,
}

#[derive(Serialize)]
struct Page<'a> {
    data: Data<'a>,
    style: &'static str,
    script: String,
}

#[derive(Serialize)]
struct Data<'a> {
    clis: Vec<Cli<'a>>,
    runs: Vec<Vec<Recording>>,
    texts: Vec<String>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Cli<'a> {
    id: &'a str,
    title: &'a str,
    releases: Vec<Release<'a>>,
    rows: Vec<Row<'a>>,
    not_measured: &'a [String],
}

#[derive(Serialize)]
struct Release<'a> {
    name: &'a Version,
    pinned: bool,
    /// Whether no release was published between the one before it on the page and this one.
    follows: bool,
}

/// It fails if an inventory's file is damaged or missing.
pub fn report(sheets: &[Sheet], artifacts: &Path) -> Result<String> {
    let mut histories = Vec::new();
    for Sheet { record, checks, releases } in sheets {
        let of_checks = checks.iter().map(|check| History::new(record, check, releases));
        histories.push(of_checks.collect::<Result<Vec<_>>>()?);
    }
    let (mut clis, mut texts, mut recordings) = (Vec::new(), Texts::default(), Recordings::new(artifacts));
    for (Sheet { record, checks, releases }, histories) in sheets.iter().zip(&histories) {
        let order = FindingOrder::new(histories);
        let mut rows = Rows { record, releases, order, texts: &mut texts, recordings: &mut recordings };
        clis.push(Cli {
            id: record.id(),
            title: &record.about.title,
            releases: columns(record, releases),
            rows: checks.iter().zip(histories).map(|(check, history)| rows.row(check, history)).collect(),
            not_measured: &record.about.not_measured,
        });
    }
    let lines = MODULES.iter().flat_map(|module| module.split_inclusive('\n'));
    let page = Page {
        data: Data { clis, runs: recordings.runs, texts: texts.into_list() },
        style: include_str!("page/report.css"),
        script: lines.filter(|line| !line.starts_with("import ")).collect(),
    };
    Ok(minijinja::Environment::new()
        .render_named_str("report.html", include_str!("page/report.html"), Serde(&page))
        .expect("the template is valid"))
}

fn columns<'a>(record: &Record, releases: &'a [Version]) -> Vec<Release<'a>> {
    let column = |(index, name): (usize, &'a Version)| {
        let follows = releases[..index].last().is_some_and(|last| {
            let published = record.published_between([last, name]);
            published.is_some_and(|published| published.available.range(last..name).count() == 1)
        });
        Release { name, pinned: record.pins.has(name), follows }
    };
    releases.iter().enumerate().map(column).collect()
}
