//! One difference between two releases, and the rules for whether it can break a host.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;
use std::path::PathBuf;

use pinspike_lab::spike_file::{FAILS, PASSES};
use pinspike_lab::{Inventory, Item, ItemKind};
use semver::Version;
use serde::Serialize;

use crate::{BROKEN, CheckInfo, Entry, HOLDS, NOT_APPLICABLE};

/// What happened, worst first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Effect {
    /// It is gone, or refused.
    Removed,
    /// A host must now give it.
    Required,
    /// A behaviour, a default or a type is different.
    Changed,
    /// The CLI may now send it, and a host that lists the cases does not know it.
    #[serde(rename = "now sent")]
    Sent,
    Added,
    /// Something works that did not, or is no longer required.
    Eased,
}

impl Effect {
    pub fn can_break(self) -> bool {
        self < Self::Added
    }

    /// The effect of an item that was of one kind, and is now of another.
    fn of(before: Option<ItemKind>, after: Option<ItemKind>) -> Self {
        use ItemKind::*;
        match (before, after) {
            (_, None) => Self::Removed,
            (_, Some(RequiredField | NeededFile)) => Self::Required,
            (Some(SentField), Some(OptionalSentField)) => Self::Changed,
            (Some(_), Some(_)) => Self::Eased,
            (None, Some(SentValue | Message)) => Self::Sent,
            (None, Some(_)) => Self::Added,
        }
    }
}

impl fmt::Display for Effect {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(formatter)
    }
}

#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Finding {
    pub effect: Effect,
    pub breaking: bool,
    pub check: String,
    /// Absent for a behaviour.
    pub kind: Option<ItemKind>,
    /// The item in the CLI's own spelling or, for a behaviour, the question.
    pub name: String,
    /// What has the item: a command, a message or a type.
    pub owners: Vec<String>,
    /// The names by which those are reached, such as a method and a field.
    pub reached_by: BTreeSet<String>,
    pub from: Option<String>,
    pub to: Option<String>,
    /// What a behaviour's new value rests on.
    pub excerpt: Vec<String>,
    /// The last release on record without the change, and the first with it.
    pub between: Option<[Version; 2]>,
    /// The release that brought it, if none lies between those.
    pub since: Option<Version>,
    /// Where the source that was scanned uses it.
    pub uses: Vec<Use>,
}

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct Use {
    pub path: PathBuf,
    pub line: usize,
    pub text: String,
}

impl Finding {
    fn new(effect: Effect, check: &str, kind: Option<ItemKind>, name: &str) -> Self {
        Self {
            effect,
            breaking: effect.can_break(),
            check: check.to_owned(),
            kind,
            name: name.to_owned(),
            owners: Vec::new(),
            reached_by: BTreeSet::new(),
            from: None,
            to: None,
            excerpt: Vec::new(),
            between: None,
            since: None,
            uses: Vec::new(),
        }
    }

    /// A check whose value is different.
    pub fn behaviour(check: &CheckInfo, from: &Entry, to: &Entry) -> Self {
        let effect = match (&*from.value, &*to.value) {
            (NOT_APPLICABLE | BROKEN, HOLDS) | ("rejected", "accepted") | (FAILS, PASSES) => Effect::Eased,
            _ => Effect::Changed,
        };
        Self {
            from: Some(from.value.clone()),
            to: Some(to.value.clone()),
            excerpt: to.excerpt.clone(),
            ..Self::new(effect, &check.id, None, &check.question)
        }
    }

    /// What came, went and changed. It follows the links from the owners that nothing links to, so a
    /// thing that came or went whole is one finding, and a type that was only renamed is none.
    pub fn in_inventory(check: &str, before: &Inventory, after: &Inventory) -> Vec<Self> {
        let both = || before.0.iter().chain(&after.0);
        let linked = BTreeSet::from_iter(both().map(|item| &*item.detail));
        let roots =
            BTreeSet::from_iter(both().map(|item| &*item.owner).filter(|owner| !linked.contains(owner)));
        let mut pending = Vec::from_iter(roots.into_iter().map(|root| ([root, root], Vec::new())));
        let mut seen = BTreeSet::from_iter(pending.iter().map(|(owners, _)| *owners));
        let (mut findings, mut next) = (Vec::new(), 0);
        // Breadth first, so that each owner is reached by its shortest way.
        while let Some((owners, way)) = pending.get(next).cloned() {
            next += 1;
            let mut pairs = BTreeMap::<_, [Option<&Item>; 2]>::new();
            for (side, inventory) in [before, after].into_iter().enumerate() {
                for item in inventory.of(owners[side]) {
                    pairs.entry((plain(item.kind), &*item.name)).or_default()[side] = Some(item);
                }
            }
            for ((_, name), [old, new]) in pairs {
                let mut add = |effect, change: Option<[String; 2]>| {
                    let (from, to) = change.map(<(_, _)>::from).unzip();
                    findings.push(Self {
                        owners: vec![owners[1].to_owned()],
                        reached_by: way.iter().map(|name: &&str| (*name).to_owned()).collect(),
                        from,
                        to,
                        ..Self::new(effect, check, new.or(old).map(|item| plain(item.kind)), name)
                    });
                };
                let kinds = [old, new].map(|item| item.map(|item| item.kind));
                match (old, new) {
                    (Some(old), Some(new)) if old.kind != new.kind => {
                        add(
                            Effect::of(kinds[0], kinds[1]),
                            Some([old.kind.to_string(), new.kind.to_string()]),
                        );
                    }
                    (Some(_), Some(_)) => {}
                    _ => add(Effect::of(kinds[0], kinds[1]), None),
                }
                let Some(details) = old.zip(new).map(|(old, new)| [&*old.detail, &*new.detail]) else {
                    continue;
                };
                let [had_items, has_items] = [before.has_owner(details[0]), after.has_owner(details[1])];
                // Values that became free text are not gone, nor are the keys of a map that is now empty.
                let is_value = |item: &Item| matches!(item.kind, ItemKind::Value | ItemKind::SentValue);
                let lost_nothing =
                    had_items && (details[1] == "object" || before.of(details[0]).all(is_value));
                match [had_items, has_items] {
                    [true, true] if seen.insert(details) => {
                        pending.push((details, [&way[..], &[name]].concat()))
                    }
                    [_, false] if details[0] != details[1] && !details.contains(&"") && !lost_nothing => {
                        add(Effect::Changed, Some(details.map(str::to_owned)))
                    }
                    _ => {}
                }
            }
        }
        Self::merged(findings)
    }

    /// Worst first, with one finding for a thing that several owners or checks have.
    pub fn merged(mut findings: Vec<Self>) -> Vec<Self> {
        findings.sort_by(|left, right| left.key().cmp(&right.key()));
        findings.dedup_by(|other, kept| {
            let is_same = other.key() == kept.key();
            if is_same {
                kept.owners.append(&mut other.owners);
                kept.reached_by.append(&mut other.reached_by);
                if kept.since.is_none() && other.since.is_some() {
                    (kept.since, kept.between) = (other.since.take(), other.between.take());
                }
            }
            is_same
        });
        for finding in &mut findings {
            finding.owners.sort();
            finding.owners.dedup();
        }
        findings
    }

    /// What makes two findings the same change. It puts first what is likeliest to stop a host.
    pub(crate) fn key(&self) -> impl Ord + use<'_> {
        use ItemKind::*;
        let rank = match (self.effect, self.kind) {
            (Effect::Removed, Some(Method | Subcommand | Flag | Value | Field | Tool))
            | (Effect::Required, _) => 0,
            (Effect::Changed, None) => 1,
            _ => 2,
        };
        (rank, self.effect, self.kind, self.kind.is_none().then_some(&self.check), &self.name, &self.to)
    }
}

/// The kind, whether or not it is required.
fn plain(kind: ItemKind) -> ItemKind {
    match kind {
        ItemKind::RequiredField => ItemKind::Field,
        ItemKind::OptionalSentField => ItemKind::SentField,
        ItemKind::NeededFile => ItemKind::File,
        other => other,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Items are written with `|` for tabs and `;` between them.
    fn found(before: &str, after: &str) -> Vec<String> {
        let read = |text: &str| Inventory::try_from(text.replace('|', "\t").replace("; ", "\n")).unwrap();
        let findings = Finding::in_inventory("a", &read(before), &read(after));
        findings.iter().map(|one| format!("{} {} {}", one.effect, one.owners.join("+"), one.name)).collect()
    }

    #[test]
    fn each_kind_of_change_has_its_effect() {
        for (before, after, effect) in [
            ("a|flag|x", "", "removed"),
            ("", "a|flag|x", "added"),
            ("", "a|value|x", "added"),
            ("", "a|sent field|x", "added"),
            ("", "a|sent value|x", "now sent"),
            ("", "a|message|x", "now sent"),
            ("", "a|required field|x", "required"),
            ("a|field|x", "a|required field|x", "required"),
            ("a|required field|x", "a|field|x", "eased"),
            ("a|file|x", "a|needed file|x", "required"),
            ("a|sent field|x", "a|optional sent field|x", "changed"),
            ("a|optional sent field|x", "a|sent field|x", "eased"),
            ("a|default|x|1", "a|default|x|2", "changed"),
        ] {
            assert_eq!(found(before, after), [format!("{effect} a x")]);
        }
        assert!(Effect::Sent.can_break() && !Effect::Added.can_break());
    }

    #[test]
    fn what_comes_or_goes_whole_is_one_finding() {
        let (with, without) = ("a|method|m|P; a|method|n; P|required field|x", "a|method|n");
        assert_eq!(
            (found(with, without), found(without, with)),
            (vec!["removed a m".into()], vec!["added a m".into()])
        );
    }

    #[test]
    fn a_renamed_type_is_still_compared_and_may_hold_itself() {
        let before = "a|method|m|P; P|field|x; P|field|y; P|field|inner|P";
        assert_eq!(found(before, "a|method|m|Q; Q|field|x; Q|field|inner|Q"), ["removed Q y"]);
    }

    #[test]
    fn values_that_became_free_text_are_not_gone_but_fields_are() {
        assert_eq!(found("a|field|x|T; T|field|one", "a|field|x|string"), ["changed a x"]);
        assert_eq!(found("a|field|x|E; E|value|one", "a|field|x|string"), [""; 0]);
    }

    #[test]
    fn a_flag_that_left_several_commands_is_one_finding() {
        assert_eq!(found("a|flag|x; b|flag|x", ""), ["removed a+b x"]);
    }
}
