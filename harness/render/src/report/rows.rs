//! One check's row, in the form that `data.js` describes.

use pinspike_lab::{ItemKind, Kind};
use pinspike_records::{CheckInfo, Effect, Finding, FindingOrder, History, Record};
use semver::Version;
use serde::Serialize;

use super::recordings::Recordings;
use super::texts::Texts;
use crate::phrases::brief;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Row<'a> {
    id: &'a str,
    kind: Kind,
    question: &'a str,
    why: &'a str,
    belief: Option<[&'a str; 2]>,
    relied_on: &'a [String],
    /// Each in full, and in brief.
    values: Vec<(&'a str, String)>,
    stretches: Vec<Stretch>,
    steps: Vec<([usize; 2], Vec<PackedFinding>)>,
    /// Owner, kind, name and detail, and the releases at which it came and went.
    items: Vec<([usize; 4], &'a [usize])>,
    /// A release, and the run on it.
    runs: Vec<[usize; 2]>,
}

/// The first and last of some neighbouring releases that agree, their value, and their excerpt.
type Stretch = (usize, usize, Option<usize>, usize);

/// Place, effect, whether it breaks, kind, name, owners, what it is reached by, from and to.
type PackedFinding =
    (usize, Effect, bool, Option<ItemKind>, usize, Vec<usize>, Vec<usize>, Option<usize>, Option<usize>);

/// What the rows of one CLI are made with.
pub struct Rows<'a, 'page, 'folder> {
    pub record: &'a Record,
    pub releases: &'a [Version],
    pub order: FindingOrder<'a>,
    pub texts: &'page mut Texts,
    pub recordings: &'page mut Recordings<'folder>,
}

impl<'a> Rows<'a, '_, '_> {
    pub fn row(&mut self, check: &'a CheckInfo, history: &'a History) -> Row<'a> {
        let stretches = self.stretches(check, history);
        let values = history.values.iter().map(|entry| (&*entry.value, brief(&entry.value, check.inventory)));
        let items = history.items.iter().map(|(item, turns)| {
            let parts = [&item.owner, &item.kind.to_string(), &item.name, &item.detail];
            (parts.map(|part| self.texts.number(part)), &turns[..])
        });
        let items = items.collect();
        let steps = history
            .steps
            .iter()
            .map(|(pair, findings)| (*pair, findings.iter().map(|finding| self.packed(finding)).collect()));
        Row {
            id: &check.id,
            kind: check.kind,
            question: &check.question,
            why: &check.why,
            belief: check.belief.as_ref().map(|belief| [&*belief.value, &*belief.text]),
            relied_on: &check.relied_on,
            values: values.collect(),
            steps: steps.collect(),
            items,
            runs: self.runs(check),
            stretches,
        }
    }

    fn stretches(&mut self, check: &CheckInfo, history: &History) -> Vec<Stretch> {
        let mut stretches: Vec<Stretch> = Vec::new();
        for (index, release) in self.releases.iter().enumerate() {
            let entry = self.record.entry(release, check);
            let value =
                entry.and_then(|entry| history.values.iter().position(|one| one.value == entry.value));
            let reason = || self.record.releases.get(release)?.unmeasured.get(&*check.id).cloned();
            let Some(excerpt) = entry.map(|entry| entry.excerpt.join("\n")).or_else(reason) else { continue };
            let excerpt = self.texts.number(&excerpt);
            match stretches.last_mut() {
                Some(last) if (last.1 + 1, last.2, last.3) == (index, value, excerpt) => last.1 = index,
                _ => stretches.push((index, index, value, excerpt)),
            }
        }
        stretches
    }

    fn packed(&mut self, finding: &Finding) -> PackedFinding {
        let mut number = |text: &String| self.texts.number(text);
        (
            self.order.place(finding),
            finding.effect,
            finding.breaking,
            finding.kind,
            number(&finding.name),
            finding.owners.iter().map(&mut number).collect(),
            finding.reached_by.iter().map(&mut number).collect(),
            finding.from.as_ref().map(&mut number),
            finding.to.as_ref().map(&mut number),
        )
    }

    /// Every run would swamp the page, so each value keeps its newest and, after a change, its oldest.
    /// An inventory has its items to show, and keeps one run.
    fn runs(&mut self, check: &CheckInfo) -> Vec<[usize; 2]> {
        let (record, releases) = (self.record, self.releases);
        let value = |index: usize| Some((index, &*record.entry(&releases[index], check)?.value));
        let measured = Vec::from_iter((0..releases.len()).filter_map(value));
        let mut run = |&(index, value): &(usize, &str)| {
            Some([index, self.recordings.of(record.id(), &releases[index], (&check.id, value), self.texts)?])
        };
        let mut runs = Vec::new();
        for (number, span) in
            measured.chunk_by(|left, right| check.inventory || left.1 == right.1).enumerate()
        {
            runs.extend(span.iter().filter(|_| number > 0).find_map(&mut run));
            runs.extend(span.iter().rev().find_map(&mut run));
        }
        runs.dedup();
        runs
    }
}
