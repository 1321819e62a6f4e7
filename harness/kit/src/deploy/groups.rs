//! Merges a profile's hooks into a file of the shape `{"hooks": {EVENT: [GROUP, …]}}`.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use serde_json::{Value, json};

use super::draft::Draft;
use crate::edit::Step::{Index, Key};
use crate::edit::json::JsonFile;
use pinspike_contract::{Hook, Result};

/// How a CLI remembers that the user approved a hook.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Approval {
    /// By its group's index. A group that is removed above others leaves an empty one in its place.
    ByPosition,
    /// It asks for none.
    NotAsked,
}

/// One place in an event's list.
#[derive(Debug, Clone, PartialEq)]
enum Slot {
    Foreign,
    /// Ours, and holding a declared group.
    Taken(Value),
    /// Ours, and no longer wanted.
    Free,
}

impl Draft<'_> {
    /// Whether an earlier deploy left hooks in the home.
    pub fn has_deployed_hooks(&self) -> bool {
        !self.deployed.hooks.is_empty() || self.deployed.pending.is_some()
    }

    /// The profile's hooks that need nothing beyond what the CLI `offers`. The others are noted.
    pub fn deployable_hooks(&mut self, offers: &[&str]) -> Vec<Hook> {
        self.profile
            .hooks
            .iter()
            .filter_map(|hook| unmet_need(hook, offers))
            .for_each(|note| self.note(note));
        self.profile.hooks.iter().filter(|hook| unmet_need(hook, offers).is_none()).cloned().collect()
    }

    /// Makes `hooks` our groups in `file`, and returns whether any of them is new or changed.
    pub fn hooks(&mut self, file: &mut JsonFile, hooks: &[Hook], approval: Approval) -> Result<bool> {
        let mut pending = self.deployed.pending.as_ref().map(|ledger| ledger.hooks.clone());
        let known = self.deployed.hooks.keys().chain(pending.iter().flat_map(BTreeMap::keys));
        let mut listed = BTreeSet::new();
        let mut events: Vec<_> = hooks.iter().map(|hook| &hook.event).chain(known).cloned().collect();
        events.retain(|event| listed.insert(event.clone()));
        let (all, mut renewed) = (file.get(&[Key("hooks")])?.unwrap_or_default(), false);
        for event in events {
            let present = all[&event].as_array().cloned().unwrap_or_default();
            let declared = hooks.iter().filter(|hook| hook.event == event).map(group).collect();
            // A deploy that was killed may or may not have written the file, which tells which.
            let fit = |groups: &BTreeMap<usize, Value>| {
                (groups.values().filter(|group| present.contains(group)).count(), Reverse(groups.len()))
            };
            let mut deployed = self.deployed.hooks.get(&event).cloned().unwrap_or_default();
            if let Some(written) = pending.as_mut().map(|hooks| hooks.remove(&event).unwrap_or_default())
                && fit(&written) > fit(&deployed)
            {
                self.deployed.hooks.insert(event.clone(), written.clone());
                deployed = written;
            }
            let (mut slots, lost) = recognise(&present, deployed);
            if lost {
                self.note(format!("a deployed {event} hook has since been edited or removed; an edited one is yours now, and stays"));
            }
            renewed |= assign(&mut slots, &present, declared);
            let ours = write(file, &event, slots, approval)?;
            if !ours.is_empty() {
                self.ledger.hooks.insert(event, ours);
            }
        }
        Ok(renewed)
    }
}

/// Why `hook` is not deployed to a CLI that `offers` these things, if it is not.
pub fn unmet_need(hook: &Hook, offers: &[&str]) -> Option<String> {
    let need = hook.needs.iter().find(|need| !offers.contains(&need.as_str()))?;
    Some(format!(
        "a {} hook is not deployed: it needs {need:?}, and this CLI offers only {offers:?}",
        hook.event
    ))
}

fn group(hook: &Hook) -> Value {
    let mut handler = json!({ "type": "command", "command": hook.command });
    if let Some(timeout) = hook.timeout {
        handler["timeout"] = timeout.into();
    }
    match &hook.matcher {
        Some(matcher) => json!({ "matcher": matcher, "hooks": [handler] }),
        None => json!({ "hooks": [handler] }),
    }
}

/// Frees the slots that still hold what we wrote: where we left it, or else the nearest to which it
/// has moved. Also says whether a hook of ours is gone.
fn recognise(present: &[Value], mut deployed: BTreeMap<usize, Value>) -> (Vec<Slot>, bool) {
    let mut slots = vec![Slot::Foreign; present.len()];
    for (index, _) in deployed.extract_if(.., |index, group| present.get(*index) == Some(group)) {
        slots[index] = Slot::Free;
    }
    let mut lost = false;
    for (left_at, group) in deployed {
        let copies =
            (0..present.len()).filter(|&index| slots[index] == Slot::Foreign && present[index] == group);
        match copies.min_by_key(|index| index.abs_diff(left_at)) {
            Some(index) => slots[index] = Slot::Free,
            None => lost |= group != placeholder(),
        }
    }
    (slots, lost)
}

/// Gives each declared group a slot: the one that it has, so that its approval lasts, or else a free
/// one or a new one. Returns whether any is new to its slot.
fn assign(slots: &mut Vec<Slot>, present: &[Value], declared: Vec<Value>) -> bool {
    let mut unplaced = Vec::new();
    for group in declared {
        match (0..present.len()).find(|&index| slots[index] == Slot::Free && present[index] == group) {
            Some(index) => slots[index] = Slot::Taken(group),
            // The user's own copy, or an earlier declaration, already runs it.
            None if present.contains(&group) || unplaced.contains(&group) => {}
            None => unplaced.push(group),
        }
    }
    let renewed = !unplaced.is_empty();
    for group in unplaced {
        match slots.iter_mut().find(|slot| **slot == Slot::Free) {
            Some(slot) => *slot = Slot::Taken(group),
            None => slots.push(Slot::Taken(group)),
        }
    }
    renewed
}

/// Writes the slots, and returns what the ledger should hold for them.
fn write(
    file: &mut JsonFile,
    event: &str,
    slots: Vec<Slot>,
    approval: Approval,
) -> Result<BTreeMap<usize, Value>> {
    let in_use = slots.iter().rposition(|slot| *slot != Slot::Free).map_or(0, |last| last + 1);
    if in_use == 0 && !slots.is_empty() {
        return file.update(&[Key("hooks")], &[(Key(event), None)]).map(|()| BTreeMap::new());
    }
    let (mut ours, mut changes, mut removed) = (BTreeMap::new(), Vec::new(), 0);
    for (index, slot) in slots.into_iter().enumerate() {
        let group = match slot {
            Slot::Foreign => continue,
            Slot::Taken(group) => Some(group),
            Slot::Free => (approval == Approval::ByPosition && index < in_use).then(placeholder),
        };
        ours.extend(group.clone().map(|group| (index - removed, group)));
        removed += usize::from(group.is_none());
        changes.push((Index(index), group));
    }
    let changes = Vec::from_iter(changes.iter().map(|(index, group)| (*index, group.as_ref())));
    file.update(&[Key("hooks"), Key(event)], &changes).map(|()| ours)
}

fn placeholder() -> Value {
    json!({ "hooks": [] })
}
