//! A check's values over many releases, with enough findings between them to compare any two.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use pinspike_contract::Result;
use pinspike_lab::{Inventory, Item};
use semver::Version;

use crate::{CheckInfo, Entry, Finding, Record};

/// Inventories are costly to compare, so only this many of the newest pins are each compared with each.
const COMPARED_PINS: usize = 4;

pub struct History<'a> {
    /// One entry for each distinct value, oldest first.
    pub values: Vec<&'a Entry>,
    /// The findings from one of `values` to another: for neighbours, for pins and, unless the check is
    /// an inventory, for any older and newer one.
    pub steps: BTreeMap<[usize; 2], Vec<Finding>>,
    /// Each item that an inventory ever had, with the index of each release at which it came or went.
    pub items: BTreeMap<Arc<Item>, Vec<usize>>,
}

impl<'a> History<'a> {
    pub fn new(record: &'a Record, check: &CheckInfo, releases: &[Version]) -> Result<Self> {
        let (mut values, mut items) = (Vec::<&Entry>::new(), BTreeMap::<_, Vec<_>>::new());
        let (mut sequence, mut pinned, mut before) = (Vec::new(), Vec::new(), Inventory::default());
        for (index, release) in releases.iter().enumerate() {
            let Some(entry) = record.entry(release, check) else { continue };
            let value = values.iter().position(|known| known.value == entry.value).unwrap_or_else(|| {
                values.push(entry);
                values.len() - 1
            });
            pinned.extend(record.pins.has(release).then_some(value));
            if sequence.last() != Some(&value) {
                sequence.push(value);
                let now = record.inventory(check, entry)?.unwrap_or_default();
                for item in now.0.symmetric_difference(&before.0) {
                    items.entry(Arc::clone(item)).or_default().push(index);
                }
                before = now;
            }
        }
        let each_with_each =
            if items.is_empty() { &sequence } else { &pinned[pinned.len().saturating_sub(COMPARED_PINS)..] };
        let mut pairs = BTreeSet::from_iter(sequence.windows(2).map(|pair| [pair[0], pair[1]]));
        for (index, from) in each_with_each.iter().enumerate() {
            pairs.extend(each_with_each[index..].iter().filter(|to| *to != from).map(|to| [*from, *to]));
        }
        let step =
            |[from, to]: [usize; 2]| Ok(([from, to], record.findings(check, values[from], values[to])?));
        let steps = pairs.into_iter().map(step).collect::<Result<_>>()?;
        Ok(Self { values, steps, items })
    }
}

/// The order in which `diff` tells the findings of some histories.
pub struct FindingOrder<'a>(Vec<&'a Finding>);

impl<'a> FindingOrder<'a> {
    pub fn new(histories: &'a [History]) -> Self {
        let mut all = Vec::from_iter(histories.iter().flat_map(|history| history.steps.values().flatten()));
        all.sort_by(|left, right| left.key().cmp(&right.key()));
        Self(all)
    }

    /// Findings that are the same change have the same place.
    pub fn place(&self, finding: &Finding) -> usize {
        self.0.partition_point(|other| other.key() < finding.key())
    }
}
